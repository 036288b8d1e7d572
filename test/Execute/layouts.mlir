// A ConvNeXt block runs channels first throughout.
// RUN: tuff-opt %s --tuff-assign-layouts | FileCheck %s --implicit-check-not=tuff.permute
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

// CHECK-LABEL: func @main(
// CHECK-COUNT-2: tuff.conv1d
func.func @main(%x: tensor<2x6x12x11xf32>, %k: tensor<6x1x3x3xf32>, %g: tensor<6xf32>, %w: tensor<24x6xf32>, %c: tensor<24xf32>, %v: tensor<6x24xf32>) -> tensor<2x6x12x11xf32> {
  %a = tuff.conv2d %x, %k padding = 1 groups = 6
      : (tensor<2x6x12x11xf32>, tensor<6x1x3x3xf32>) -> tensor<2x6x12x11xf32>
  %b = tuff.permute %a dims = [0, 2, 3, 1] : (tensor<2x6x12x11xf32>) -> tensor<2x12x11x6xf32>
  %d = tuff.layer_norm %b, %g, %g normalized_shape = [6]
      : (tensor<2x12x11x6xf32>, tensor<6xf32>, tensor<6xf32>) -> tensor<2x12x11x6xf32>
  %e = tuff.linear %d, %w, %c
      : (tensor<2x12x11x6xf32>, tensor<24x6xf32>, tensor<24xf32>) -> tensor<2x12x11x24xf32>
  %f = tuff.gelu %e : tensor<2x12x11x24xf32>
  %h = tuff.linear %f, %v : (tensor<2x12x11x24xf32>, tensor<6x24xf32>) -> tensor<2x12x11x6xf32>
  %i = tuff.mul %h, %g : (tensor<2x12x11x6xf32>, tensor<6xf32>) -> tensor<2x12x11x6xf32>
  %j = tuff.permute %i dims = [0, 3, 1, 2] : (tensor<2x12x11x6xf32>) -> tensor<2x6x12x11xf32>
  %r = tuff.add %x, %j : tensor<2x6x12x11xf32>
  return %r : tensor<2x6x12x11xf32>
}
