// Each kind of pooling, feeding its own gradient.
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main(%line: tensor<5x101xf16>,
                %image: tensor<2x3x20x17xf32>,
                %volume: tensor<1x2x8x9x10xf32>)
    -> (tensor<2x3x11x17xf32>, tensor<2x3x11x17xi64>, tensor<2x3x20x17xf32>,
        tensor<1x2x4x4x5xf32>, tensor<1x2x8x9x10xf32>, tensor<5x7xf16>,
        tensor<5x101xf16>, tensor<2x3x1x1xf32>) {
  %max, %where = tuff.max_pool2d_with_indices %image kernel_size = [3, 2] stride = [2, 1] padding = 1 dilation = [1, 2] ceil_mode = true
      : (tensor<2x3x20x17xf32>) -> (tensor<2x3x11x17xf32>, tensor<2x3x11x17xi64>)
  %dmax = tuff.max_pool2d_with_indices_backward %max, %image, %where kernel_size = [3, 2] stride = [2, 1] padding = 1 dilation = [1, 2] ceil_mode = true
      : (tensor<2x3x11x17xf32>, tensor<2x3x20x17xf32>, tensor<2x3x11x17xi64>) -> tensor<2x3x20x17xf32>
  %mean = tuff.avg_pool3d %volume kernel_size = 3 stride = 2 padding = 1 padding_end = 0 count_include_pad = false
      : (tensor<1x2x8x9x10xf32>) -> tensor<1x2x4x4x5xf32>
  %dmean = tuff.avg_pool3d_backward %mean, %volume kernel_size = 3 stride = 2 padding = 1 padding_end = 0 count_include_pad = false
      : (tensor<1x2x4x4x5xf32>, tensor<1x2x8x9x10xf32>) -> tensor<1x2x8x9x10xf32>
  %fit = tuff.adaptive_avg_pool1d %line output_size = 7 : (tensor<5x101xf16>) -> tensor<5x7xf16>
  %dfit = tuff.adaptive_avg_pool1d_backward %fit, %line
      : (tensor<5x7xf16>, tensor<5x101xf16>) -> tensor<5x101xf16>
  %peak = tuff.max_pool2d %image kernel_size = [20, 17] {tuff.schedule = #tuff.schedule<row>}
      : (tensor<2x3x20x17xf32>) -> tensor<2x3x1x1xf32>
  return %max, %where, %dmax, %mean, %dmean, %fit, %dfit, %peak
      : tensor<2x3x11x17xf32>, tensor<2x3x11x17xi64>, tensor<2x3x20x17xf32>,
        tensor<1x2x4x4x5xf32>, tensor<1x2x8x9x10xf32>, tensor<5x7xf16>,
        tensor<5x101xf16>, tensor<2x3x1x1xf32>
}
