// Each pointwise activation, in f32 or f16.
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main(%x: tensor<3x5x77xf32>,
                %h: tensor<8x256xf16>,
                %slopes: tensor<5xf32>)
    -> (tensor<8x256xf16>, tensor<3x5x77xf32>, tensor<8x256xf16>,
        tensor<3x5x77xf32>, tensor<3x5x77xf32>, tensor<8x256xf16>,
        tensor<3x5x77xf32>, tensor<3x5x77xf32>) {
  %0 = tuff.relu %h : tensor<8x256xf16>
  %1 = tuff.gelu %x : tensor<3x5x77xf32>
  %2 = tuff.gelu %h approximate = "tanh" : tensor<8x256xf16>
  %3 = tuff.gelu_backward %1, %x : tensor<3x5x77xf32>
  %4 = tuff.gelu_backward %1, %x approximate = "tanh" : tensor<3x5x77xf32>
  %5 = tuff.sigmoid %h : tensor<8x256xf16>
  %6 = tuff.log_sigmoid %x : tensor<3x5x77xf32>
  %7 = tuff.prelu %x, %slopes : (tensor<3x5x77xf32>, tensor<5xf32>) -> tensor<3x5x77xf32>
  return %0, %1, %2, %3, %4, %5, %6, %7
      : tensor<8x256xf16>, tensor<3x5x77xf32>, tensor<8x256xf16>,
        tensor<3x5x77xf32>, tensor<3x5x77xf32>, tensor<8x256xf16>,
        tensor<3x5x77xf32>, tensor<3x5x77xf32>
}
