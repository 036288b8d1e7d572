// Each algorithm on a depthwise, a dense and a grouped transposed convolution.
//
// RUN: sed s/ALGORITHM/direct/ %s > %t.direct.mlir
// RUN: tuff-run %t.direct.mlir --check --target=portable
// RUN: tuff-run %t.direct.mlir --check --target=native
//
// RUN: sed s/ALGORITHM/col2im/ %s > %t.col2im.mlir
// RUN: tuff-run %t.col2im.mlir --check --target=portable
// RUN: tuff-run %t.col2im.mlir --check --target=native
//
// RUN: sed s/ALGORITHM/phases/ %s > %t.phases.mlir
// RUN: tuff-run %t.phases.mlir --check --target=portable
// RUN: tuff-run %t.phases.mlir --check --target=native

func.func @main(%line: tensor<6x37xf16>,
                %w1: tensor<6x1x5xf16>,
                %image: tensor<2x40x9x12xf32>,
                %w2: tensor<40x72x4x4xf32>,
                %bias: tensor<72xf32>,
                %volume: tensor<1x6x3x4x5xf32>,
                %w3: tensor<6x5x2x3x3xf32>)
    -> (tensor<6x113xf16>, tensor<2x72x18x24xf32>, tensor<1x10x9x11x6xf32>) {
  %0 = tuff.conv_transpose1d %line, %w1 stride = 3 groups = 6
      {tuff.schedule = #tuff.schedule<ALGORITHM>}
      : (tensor<6x37xf16>, tensor<6x1x5xf16>) -> tensor<6x113xf16>
  %1 = tuff.conv_transpose2d %image, %w2, %bias stride = 2 padding = 1
      {tuff.schedule = #tuff.schedule<ALGORITHM>}
      : (tensor<2x40x9x12xf32>, tensor<40x72x4x4xf32>, tensor<72xf32>) -> tensor<2x72x18x24xf32>
  %2 = tuff.conv_transpose3d %volume, %w3 stride = [3, 2, 1] dilation = [1, 2, 2] groups = 2
      padding = [0, 1, 2] padding_end = [1, 0, 2] output_padding = [2, 1, 1]
      {tuff.schedule = #tuff.schedule<ALGORITHM>}
      : (tensor<1x6x3x4x5xf32>, tensor<6x5x2x3x3xf32>) -> tensor<1x10x9x11x6xf32>
  return %0, %1, %2
      : tensor<6x113xf16>, tensor<2x72x18x24xf32>, tensor<1x10x9x11x6xf32>
}
