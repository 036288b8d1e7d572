// Halves a colour image by max pooling, then brings it back to size in two ways.
// pool_and_upsample.py runs it on a photograph.

func.func @main(%image: tensor<1x3x512x512xf32>, %bilinear: tensor<3x1x4x4xf32>)
    -> (tensor<1x3x256x256xf32>, tensor<1x3x512x512xf32>, tensor<1x3x512x512xf32>) {
  %pooled, %indices = tuff.max_pool2d_with_indices %image kernel_size = [2, 2] stride = [2, 2]
      : (tensor<1x3x512x512xf32>) -> (tensor<1x3x256x256xf32>, tensor<1x3x256x256xi32>)

  // The gradient of max pooling is unpooling: each value goes back to where it
  // was found, and the rest is zero.
  %unpooled = tuff.max_pool2d_with_indices_backward %pooled, %image, %indices
      kernel_size = [2, 2] stride = [2, 2]
      : (tensor<1x3x256x256xf32>, tensor<1x3x512x512xf32>, tensor<1x3x256x256xi32>)
      -> tensor<1x3x512x512xf32>

  // With three groups, each colour is interpolated alone.
  %upsampled = tuff.conv_transpose2d %pooled, %bilinear stride = [2, 2] padding = [1, 1] groups = 3
      : (tensor<1x3x256x256xf32>, tensor<3x1x4x4xf32>) -> tensor<1x3x512x512xf32>

  return %pooled, %unpooled, %upsampled
      : tensor<1x3x256x256xf32>, tensor<1x3x512x512xf32>, tensor<1x3x512x512xf32>
}
