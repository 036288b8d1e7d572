// An image as columns and back, and a deformable convolution with its gradients.
//
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main(%x: tensor<2x4x6x7xf32>,
                %offset: tensor<2x16x5x6xf32>,
                %w: tensor<6x2x2x2xf32>,
                %mask: tensor<2x8x5x6xf32>)
    -> (tensor<2x36x12xf32>, tensor<2x4x6x7xf32>, tensor<2x6x5x6xf32>, tensor<2x4x6x7xf32>,
        tensor<2x16x5x6xf32>, tensor<6x2x2x2xf32>, tensor<6xf32>, tensor<2x8x5x6xf32>) {
  %columns = tuff.unfold %x kernel_size = 3 padding = 1 stride = 2
      : (tensor<2x4x6x7xf32>)
      -> tensor<2x36x12xf32>
  %image = tuff.fold %columns output_size = [6, 7] kernel_size = 3 padding = 1 stride = 2
      : (tensor<2x36x12xf32>)
      -> tensor<2x4x6x7xf32>
  %y = tuff.deform_conv2d %x, %offset, %w, none, %mask
      : (tensor<2x4x6x7xf32>, tensor<2x16x5x6xf32>, tensor<6x2x2x2xf32>, tensor<2x8x5x6xf32>)
      -> tensor<2x6x5x6xf32>
  %dx, %doffset, %dw, %db, %dmask = tuff.deform_conv2d_backward %y, %x, %offset, %w, %mask
      : (tensor<2x6x5x6xf32>, tensor<2x4x6x7xf32>, tensor<2x16x5x6xf32>, tensor<6x2x2x2xf32>, tensor<2x8x5x6xf32>)
      -> (tensor<2x4x6x7xf32>, tensor<2x16x5x6xf32>, tensor<6x2x2x2xf32>, tensor<6xf32>, tensor<2x8x5x6xf32>)
  return %columns, %image, %y, %dx, %doffset, %dw, %db, %dmask
      : tensor<2x36x12xf32>, tensor<2x4x6x7xf32>, tensor<2x6x5x6xf32>, tensor<2x4x6x7xf32>,
        tensor<2x16x5x6xf32>, tensor<6x2x2x2xf32>, tensor<6xf32>, tensor<2x8x5x6xf32>
}
