// What products on matrix units choose, and how they load.
// RUN: tuff-opt %s --tuff-form-fusions --tuff-decompose --tuff-fuse=target=%S/../Inputs/h200.json \
// RUN:   --tuff-select-schedules=target=%S/../Inputs/h200.json | FileCheck %s
// RUN: tuff-opt %s --tuff-to-gpu=target=%S/../Inputs/h200.json | FileCheck %s --check-prefix=KERNEL

!last = tensor<8x64x64x128xf16>
!x = tensor<8x128x64x64xf16>
!w = tensor<128x128x3x3xf16>

// CHECK-LABEL: func @long_lines(
// CHECK: slide = 1
func.func @long_lines(%x: !last, %w: !w) -> !last {
  %a = tuff.permute %x dims = [0, 3, 1, 2] : (!last) -> !x
  %b = tuff.conv2d %a, %w padding = 1 : (!x, !w) -> !x
  %y = tuff.permute %b dims = [0, 2, 3, 1] : (!x) -> !last
  return %y : !last
}

// CHECK-LABEL: func @pinned_tile(
// CHECK: slide = 0
func.func @pinned_tile(%x: !last, %w: !w) -> !last {
  %a = tuff.permute %x dims = [0, 3, 1, 2] : (!last) -> !x
  %b = tuff.conv2d %a, %w padding = 1
      {tuff.schedule = #tuff.schedule<tiled, matrix = 1, tile = [128, 128, 64]>} : (!x, !w) -> !x
  %y = tuff.permute %b dims = [0, 2, 3, 1] : (!x) -> !last
  return %y : !last
}

// Left alone, this would have a tile of 96 x 128.
// CHECK-LABEL: func @pinned_block(
// CHECK: subgroup = [64, 64]
!rows = tensor<512x768xf16>
!out = tensor<512x3072xf16>
func.func @pinned_block(%x: !rows, %w: tensor<768x3072xf16>) -> !out {
  %y = tuff.matmul %x, %w {tuff.schedule = #tuff.schedule<tiled, subgroup = [64, 64]>}
      : (!rows, tensor<768x3072xf16>) -> !out
  return %y : !out
}

// CHECK-LABEL: func @residual(
// CHECK: ahead = 2
func.func @residual(%x: !rows, %w: tensor<768x3072xf16>, %r: !out) -> !out {
  %a = tuff.matmul %x, %w : (!rows, tensor<768x3072xf16>) -> !out
  %y = tuff.add %a, %r : !out
  return %y : !out
}

// Padded windows are loaded as whole vectors, and the taps are stored in order.
// KERNEL-LABEL: func @weight_gradient(
// KERNEL: dispatch @convolution_backward_tiled
// KERNEL: dispatch @convolution_backward_total
// KERNEL: gpu.module @convolution_backward_tiled
// KERNEL-NOT: %{{[0-9]+}} = tuff_kernel.load
// KERNEL: gpu.module @convolution_backward_total
func.func @weight_gradient(%dy: !last, %x: !last, %w: !w) -> !w {
  %a = tuff.permute %dy dims = [0, 3, 1, 2] : (!last) -> !x
  %b = tuff.permute %x dims = [0, 3, 1, 2] : (!last) -> !x
  %g:3 = tuff.convolution_backward %a, %b, %w padding = 1 : (!x, !x, !w) -> (!x, !w, tensor<128xf16>)
  return %g#1 : !w
}
