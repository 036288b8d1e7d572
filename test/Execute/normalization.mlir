// Each normalization layer.
//
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main(%x: tensor<4x6x40xf32>,
                %w: tensor<40xf32>,
                %c: tensor<6xf32>,
                %mean: tensor<6xf32>,
                %rows: tensor<5x300xf16>)
    -> (tensor<4x6x40xf32>, tensor<5x300xf16>, tensor<4x6x40xf32>, tensor<4x6x40xf32>,
        tensor<4x6x40xf32>, tensor<6xf32>, tensor<6xf32>) {
  %layer = tuff.layer_norm %x, %w, %w normalized_shape = [40]
      : (tensor<4x6x40xf32>, tensor<40xf32>, tensor<40xf32>)
      -> tensor<4x6x40xf32>
  %rms = tuff.rms_norm %rows normalized_shape = [300]
      : (tensor<5x300xf16>)
      -> tensor<5x300xf16>
  %group = tuff.group_norm %x, %c, %c num_groups = 2
      : (tensor<4x6x40xf32>, tensor<6xf32>, tensor<6xf32>)
      -> tensor<4x6x40xf32>
  %instance = tuff.instance_norm %x, none, none, %c
      : (tensor<4x6x40xf32>, tensor<6xf32>)
      -> tensor<4x6x40xf32>
  %batch, %new_mean, %new_var = tuff.batch_norm_with_update %x, %mean, %c
      : (tensor<4x6x40xf32>, tensor<6xf32>, tensor<6xf32>)
      -> (tensor<4x6x40xf32>, tensor<6xf32>, tensor<6xf32>)
  return %layer, %rms, %group, %instance, %batch, %new_mean, %new_var
      : tensor<4x6x40xf32>, tensor<5x300xf16>, tensor<4x6x40xf32>, tensor<4x6x40xf32>,
        tensor<4x6x40xf32>, tensor<6xf32>, tensor<6xf32>
}
