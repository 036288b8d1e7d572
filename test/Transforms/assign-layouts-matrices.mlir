// RUN: tuff-opt %s --tuff-assign-layouts=target=%S/../Inputs/h200.json | tuff-opt | FileCheck %s
// Without matrix units, convolutions want channels first.
// RUN: tuff-opt %s --tuff-assign-layouts | FileCheck %s --check-prefix=PLAIN
// PLAIN-NOT: dims = [0, 2, 3, 1]

!x = tensor<2x16x8x6xf16>
!w = tensor<16x16x3x3xf16>

// The argument and the result stay as they are.
// CHECK-LABEL: func @chain(
// CHECK-NEXT: %[[A:.*]] = tuff.conv2d %arg0
// CHECK-NEXT: %[[B:.*]] = tuff.permute %[[A]] dims = [0, 2, 3, 1]
// CHECK-NEXT: %[[C:.*]] = tuff.relu %[[B]] : tensor<2x8x6x16xf16>
// CHECK-NEXT: %[[D:.*]] = tuff.permute %[[C]] dims = [0, 3, 1, 2]
// CHECK-NEXT: tuff.conv2d %[[D]]
// CHECK-NEXT: tuff.relu {{.*}} : tensor<2x16x8x6xf16>
// CHECK-NEXT: return
func.func @chain(%x: !x, %w: !w) -> !x {
  %a = tuff.conv2d %x, %w padding = 1 : (!x, !w) -> !x
  %b = tuff.relu %a : !x
  %c = tuff.conv2d %b, %w padding = 1 : (!x, !w) -> !x
  %d = tuff.relu %c : !x
  return %d : !x
}

// With no op between them, a permute and its opposite remain.
// CHECK-LABEL: func @neighbours(
// CHECK-NEXT: tuff.conv2d
// CHECK-NEXT: tuff.permute {{.*}} dims = [0, 2, 3, 1]
// CHECK-NEXT: tuff.permute {{.*}} dims = [0, 3, 1, 2]
// CHECK-NEXT: tuff.max_pool2d
// CHECK-NEXT: tuff.permute {{.*}} dims = [0, 2, 3, 1]
// CHECK-NEXT: tuff.permute {{.*}} dims = [0, 3, 1, 2]
// CHECK-NEXT: tuff.conv2d
// CHECK-NEXT: return
func.func @neighbours(%x: !x, %w: !w) -> !x {
  %a = tuff.conv2d %x, %w padding = 1 : (!x, !w) -> !x
  %b = tuff.max_pool2d %a kernel_size = 3 stride = 1 padding = 1 : (!x) -> !x
  %c = tuff.conv2d %b, %w padding = 1 : (!x, !w) -> !x
  return %c : !x
}

// Pooling an argument into channels last would cost what it saves.
// CHECK-LABEL: func @pooled_argument(
// CHECK-NOT: tuff.permute
// CHECK: return
func.func @pooled_argument(%x: !x, %w: !w) -> !x {
  %a = tuff.max_pool2d %x kernel_size = 3 stride = 1 padding = 1 : (!x) -> !x
  %b = tuff.conv2d %a, %w padding = 1 : (!x, !w) -> !x
  return %b : !x
}

// CHECK-LABEL: func @true_f32(
// CHECK-NOT: tuff.permute
// CHECK: return
func.func @true_f32(%x: tensor<2x16x8x6xf32>, %w: tensor<16x16x1x1xf32>) -> tensor<2x16x8x6xf32> {
  %a = tuff.conv2d %x, %w : (tensor<2x16x8x6xf32>, tensor<16x16x1x1xf32>) -> tensor<2x16x8x6xf32>
  %b = tuff.conv2d %a, %w : (tensor<2x16x8x6xf32>, tensor<16x16x1x1xf32>) -> tensor<2x16x8x6xf32>
  return %b : tensor<2x16x8x6xf32>
}

// The gradient of a depthwise convolution holds its operands channels first.
// CHECK-LABEL: func @depthwise_gradient(
// CHECK-NOT: tuff.permute
// CHECK: return
func.func @depthwise_gradient(%x: !x, %w: !w, %k: tensor<16x1x3x3xf16>) -> (!x, tensor<16x1x3x3xf16>) {
  %a = tuff.conv2d %x, %w padding = 1 : (!x, !w) -> !x
  %b = tuff.conv2d %a, %w padding = 1 : (!x, !w) -> !x
  %g:3 = tuff.convolution_backward %x, %a, %k padding = 1 groups = 16
      : (!x, !x, tensor<16x1x3x3xf16>) -> (!x, tensor<16x1x3x3xf16>, tensor<16xf16>)
  return %b, %g#1 : !x, tensor<16x1x3x3xf16>
}

// CHECK-LABEL: func @bias_gradient(
// CHECK: %[[SUM:.*]] = tuff.sum {{.*}} dim = [0, 1, 2] : (tensor<2x8x6x16xf16>)
// CHECK: return {{.*}}, %[[SUM]]
func.func @bias_gradient(%x: !x, %w: !w) -> (!w, tensor<16xf16>) {
  %a = tuff.conv2d %x, %w padding = 1 : (!x, !w) -> !x
  %g:3 = tuff.convolution_backward %a, %x, %w padding = 1 : (!x, !x, !w) -> (!x, !w, tensor<16xf16>)
  return %g#1, %g#2 : !w, tensor<16xf16>
}

// CHECK-LABEL: func @tokens(
// CHECK-NEXT: tuff.conv2d
// CHECK-NEXT: tuff.permute {{.*}} -> tensor<2x8x6x16xf16>
// CHECK-NEXT: tuff.reshape
// CHECK-NEXT: return
func.func @tokens(%x: !x, %w: !w) -> tensor<2x48x16xf16> {
  %a = tuff.conv2d %x, %w padding = 1 : (!x, !w) -> !x
  %b = tuff.reshape %a : (!x) -> tensor<2x16x48xf16>
  %c = tuff.permute %b dims = [0, 2, 1] : (tensor<2x16x48xf16>) -> tensor<2x48x16xf16>
  return %c : tensor<2x48x16xf16>
}
