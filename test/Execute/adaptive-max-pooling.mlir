// Adaptive max pooling, its gradient, and unpooling.
//
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main(%x: tensor<2x3x8x10xf32>)
    -> (tensor<2x3x3x4xf32>, tensor<2x3x3x4xi32>, tensor<2x3x8x10xf32>, tensor<2x3x8x10xf32>) {
  %y, %i = tuff.adaptive_max_pool2d_with_indices %x output_size = [3, 4]
      : (tensor<2x3x8x10xf32>)
      -> (tensor<2x3x3x4xf32>, tensor<2x3x3x4xi32>)
  %dx = tuff.adaptive_max_pool2d_backward %y, %x, %i
      : (tensor<2x3x3x4xf32>, tensor<2x3x8x10xf32>, tensor<2x3x3x4xi32>)
      -> tensor<2x3x8x10xf32>
  %u = tuff.max_unpool2d %y, %i kernel_size = 3 output_size = [8, 10]
      : (tensor<2x3x3x4xf32>, tensor<2x3x3x4xi32>)
      -> tensor<2x3x8x10xf32>
  return %y, %i, %dx, %u
      : tensor<2x3x3x4xf32>, tensor<2x3x3x4xi32>, tensor<2x3x8x10xf32>, tensor<2x3x8x10xf32>
}
