// Pooling, its gradient, gelu and a transposed convolution in one program.
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main(%x: tensor<32x32x32x32xf32>, %w: tensor<32x8x4x4xf32>, %b: tensor<8xf32>)
    -> (tensor<32x8x32x32xf32>, tensor<32x32x32x32xf32>) {
  %y, %i = tuff.max_pool2d_with_indices %x kernel_size = [3, 3] stride = [2, 2] padding = [1, 1]
      : (tensor<32x32x32x32xf32>) -> (tensor<32x32x16x16xf32>, tensor<32x32x16x16xi32>)
  %a = tuff.gelu %y : tensor<32x32x16x16xf32>
  %up = tuff.conv_transpose2d %a, %w, %b stride = [2, 2] padding = [1, 1]
      : (tensor<32x32x16x16xf32>, tensor<32x8x4x4xf32>, tensor<8xf32>) -> tensor<32x8x32x32xf32>
  %dx = tuff.max_pool2d_with_indices_backward %a, %x, %i kernel_size = [3, 3] stride = [2, 2] padding = [1, 1]
      : (tensor<32x32x16x16xf32>, tensor<32x32x32x32xf32>, tensor<32x32x16x16xi32>) -> tensor<32x32x32x32xf32>
  return %up, %dx : tensor<32x8x32x32xf32>, tensor<32x32x32x32xf32>
}
