// Convolutions along 1, 2 and 3 axes, and the gradients of one.
//
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main(%line: tensor<6x37xf16>,
                %w1: tensor<6x1x5xf16>,
                %image: tensor<2x8x9x12xf32>,
                %w2: tensor<20x8x3x3xf32>,
                %bias: tensor<20xf32>,
                %volume: tensor<1x6x4x5x6xf32>,
                %w3: tensor<4x3x2x3x3xf32>)
    -> (tensor<6x11xf16>, tensor<2x20x5x6xf32>, tensor<1x4x4x1x6xf32>, tensor<2x8x9x12xf32>,
        tensor<20x8x3x3xf32>, tensor<20xf32>) {
  %a = tuff.conv1d %line, %w1 stride = 3 groups = 6
      : (tensor<6x37xf16>, tensor<6x1x5xf16>)
      -> tensor<6x11xf16>
  %b = tuff.conv2d %image, %w2, %bias stride = 2 padding = 1
      : (tensor<2x8x9x12xf32>, tensor<20x8x3x3xf32>, tensor<20xf32>)
      -> tensor<2x20x5x6xf32>
  %c = tuff.conv3d %volume, %w3 dilation = [1, 2, 1] padding_end = [1, 0, 2] groups = 2
      : (tensor<1x6x4x5x6xf32>, tensor<4x3x2x3x3xf32>)
      -> tensor<1x4x4x1x6xf32>
  %dx, %dw, %db = tuff.convolution_backward %b, %image, %w2 stride = 2 padding = 1
      : (tensor<2x20x5x6xf32>, tensor<2x8x9x12xf32>, tensor<20x8x3x3xf32>)
      -> (tensor<2x8x9x12xf32>, tensor<20x8x3x3xf32>, tensor<20xf32>)
  return %a, %b, %c, %dx, %dw, %db
      : tensor<6x11xf16>, tensor<2x20x5x6xf32>, tensor<1x4x4x1x6xf32>, tensor<2x8x9x12xf32>,
        tensor<20x8x3x3xf32>, tensor<20xf32>
}
