// The kernels of networks that matrix units keep channels last.
// RUN: tuff-opt %s --tuff-to-gpu=target=%S/../Inputs/h200.json \
// RUN:   | FileCheck %s --implicit-check-not=tuff_kernel.dispatch

!x = tensor<32x64x28x28xf16>
!half = tensor<32x64x14x14xf16>
!w = tensor<64x64x1x1xf16>
!c = tensor<64xf16>

// CHECK-LABEL: func @residual(
// CHECK: tuff_kernel.dispatch @conv2d_relu_tiled{{.*}} -> tensor<32x28x28x64xf16>
// CHECK: tuff_kernel.dispatch @max_pool2d_loop{{.*}} -> tensor<32x14x14x64xf16>
// CHECK: tuff_kernel.dispatch @conv2d_add_relu_tiled{{.*}} -> tensor<32x14x14x64xf16>
// CHECK: tuff_kernel.dispatch @conv2d_tiled{{.*}} -> tensor<32x64x14x14xf16>
func.func @residual(%x: !x, %w: !w) -> !half {
  %a = tuff.conv2d %x, %w : (!x, !w) -> !x
  %b = tuff.relu %a : !x
  %c = tuff.max_pool2d %b kernel_size = 2 : (!x) -> !half
  %d = tuff.conv2d %c, %w : (!half, !w) -> !half
  %e = tuff.add %d, %c : !half
  %f = tuff.relu %e : !half
  %g = tuff.conv2d %f, %w : (!half, !w) -> !half
  return %g : !half
}

// A constant depthwise weight gets its channels last too. The last convolution
// is thin, but only tiles would read its input side by side.
// CHECK-LABEL: func @depthwise(
// CHECK: tuff_kernel.dispatch @conv2d_tiled{{.*}} -> tensor<32x28x28x16xf16>
// CHECK: tuff_kernel.dispatch @conv2d_loop{{.*}} tensor<1x1x1x16xf16>) -> tensor<32x28x28x16xf16>
// CHECK: tuff_kernel.dispatch @conv2d_tiled{{.*}} -> tensor<32x2x28x28xf16>
func.func @depthwise(%x: !x, %w: tensor<16x64x1x1xf16>, %v: tensor<2x16x1x1xf16>) -> tensor<32x2x28x28xf16> {
  %k = tuff.constant dense<[[[[1.]]], [[[2.]]], [[[3.]]], [[[4.]]], [[[5.]]], [[[6.]]], [[[7.]]], [[[8.]]],
      [[[9.]]], [[[8.]]], [[[7.]]], [[[6.]]], [[[5.]]], [[[4.]]], [[[3.]]], [[[2.]]]]> : tensor<16x1x1x1xf16>
  %a = tuff.conv2d %x, %w : (!x, tensor<16x64x1x1xf16>) -> tensor<32x16x28x28xf16>
  %b = tuff.conv2d %a, %k groups = 16
      : (tensor<32x16x28x28xf16>, tensor<16x1x1x1xf16>) -> tensor<32x16x28x28xf16>
  %c = tuff.conv2d %b, %v : (tensor<32x16x28x28xf16>, tensor<2x16x1x1xf16>) -> tensor<32x2x28x28xf16>
  return %c : tensor<32x2x28x28xf16>
}

func.func private @layer(%x: !x, %w: !w, %c: !c) -> !half {
  %a = tuff.conv2d %x, %w : (!x, !w) -> !x
  %b:3 = tuff.batch_norm_with_update %a, %c, %c, %c, %c : (!x, !c, !c, !c, !c) -> (!x, !c, !c)
  %d = tuff.max_pool2d %b#0 kernel_size = 2 : (!x) -> !half
  %e = tuff.conv2d %d, %w : (!half, !w) -> !half
  %f = tuff.mul %e, %e : !half
  return %f : !half
}

// Batch norm finds its statistics in one pass, and its gradient reuses them.
// CHECK-LABEL: func @training(
// CHECK: tuff_kernel.dispatch @conv2d_tiled{{.*}} -> tensor<32x28x28x64xf16>
// CHECK: tuff_kernel.dispatch @sum_{{.*}}_partial
// CHECK: tuff_kernel.dispatch @sum_{{.*}}_column
// CHECK: tuff_kernel.dispatch @max_pool2d_with_indices{{.*}} -> (tensor<32x14x14x64xf16>, tensor<32x14x14x64xi32>)
// CHECK: tuff_kernel.dispatch @conv2d_{{.*}}_tiled
// CHECK: tuff_kernel.dispatch @convolution_backward_phases{{.*}} -> tensor<32x14x14x64xf16>
// CHECK: tuff_kernel.dispatch @max_pool2d_with_indices_backward{{.*}} -> tensor<32x28x28x64xf16>
// CHECK: tuff_kernel.dispatch @sum_{{.*}}_partial
// CHECK: tuff_kernel.dispatch @sum_{{.*}}_merge
// CHECK: tuff_kernel.dispatch @sum_{{.*}}_column
// CHECK: tuff_kernel.dispatch @convolution_backward_phases{{.*}} -> tensor<32x64x28x28xf16>
func.func @training(%x: !x, %w: !w, %c: !c, %dy: !half) -> !x {
  %d:3 = tuff.vjp @layer(%x, %w, %c) grad_outputs(%dy) : (!x, !w, !c, !half) -> (!x, !w, !c)
  return %d#0 : !x
}

// A stride leaves the last row unread, which must not become a second tap.
// CHECK-LABEL: func @strided_gradient(
// CHECK: tuff_kernel.dispatch @convolution_backward_tiled{{.*}} -> tensor<{{[0-9]+}}x1x64x64xf32>
// CHECK: tuff_kernel.dispatch @convolution_backward_total{{.*}} -> tensor<64x64x1x1xf16>
func.func @strided_gradient(%dy: tensor<32x14x14x64xf16>, %x: tensor<32x28x28x64xf16>, %w: !w) -> !w {
  %a = tuff.permute %dy dims = [0, 3, 1, 2] : (tensor<32x14x14x64xf16>) -> !half
  %b = tuff.permute %x dims = [0, 3, 1, 2] : (tensor<32x28x28x64xf16>) -> !x
  %g:3 = tuff.convolution_backward %a, %b, %w stride = 2 : (!half, !x, !w) -> (!x, !w, !c)
  return %g#1 : !w
}

// With three channels the gradient is thin, but `row` would read %dy across its
// channels.
// CHECK-LABEL: func @thin_gradient(
// CHECK: tuff_kernel.dispatch @convolution_backward_tiled
// CHECK: tuff_kernel.dispatch @convolution_backward_total
func.func @thin_gradient(%dy: tensor<32x28x28x64xf16>, %x: tensor<32x3x28x28xf16>, %w: tensor<64x3x1x1xf16>) -> tensor<64x3x1x1xf16> {
  %a = tuff.permute %dy dims = [0, 3, 1, 2] : (tensor<32x28x28x64xf16>) -> !x
  %g:3 = tuff.convolution_backward %a, %x, %w
      : (!x, tensor<32x3x28x28xf16>, tensor<64x3x1x1xf16>) -> (tensor<32x3x28x28xf16>, tensor<64x3x1x1xf16>, !c)
  return %g#1 : tensor<64x3x1x1xf16>
}

// The gradient of a strided 1x1 convolution is spread out where it is added.
// CHECK-LABEL: func @shortcut(
// CHECK: tuff_kernel.dispatch @{{.*}}_phases{{.*}} -> tensor<32x14x14x64xf16>
// CHECK: tuff_kernel.dispatch @{{.*}}_add_phases{{.*}} -> tensor<32x28x28x64xf16>
!last = tensor<32x28x28x64xf16>
func.func @shortcut(%small: tensor<32x14x14x64xf16>, %large: !last, %w: !w) -> !last {
  %a = tuff.permute %small dims = [0, 3, 1, 2] : (tensor<32x14x14x64xf16>) -> !half
  %b = tuff.permute %large dims = [0, 3, 1, 2] : (!last) -> !x
  %g:3 = tuff.convolution_backward %a, %b, %w stride = 2 : (!half, !x, !w) -> (!x, !w, !c)
  %h:3 = tuff.convolution_backward %b, %b, %w : (!x, !x, !w) -> (!x, !w, !c)
  %sum = tuff.add %g#0, %h#0 : !x
  %y = tuff.permute %sum dims = [0, 2, 3, 1] : (!x) -> !last
  return %y : !last
}

// A weight is narrowed as it is packed.
// CHECK-LABEL: func @autocast(
// CHECK: tuff_kernel.dispatch @conv2d_cast_pack(%arg1)
// CHECK: tuff_kernel.dispatch @conv2d_cast_tiled
func.func @autocast(%x: !last, %w: tensor<64x64x3x3xf32>) -> !x {
  %a = tuff.permute %x dims = [0, 3, 1, 2] : (!last) -> !x
  %v = tuff.cast %w : (tensor<64x64x3x3xf32>) -> tensor<64x64x3x3xf16>
  %y = tuff.conv2d %a, %v padding = 1 : (!x, tensor<64x64x3x3xf16>) -> !x
  return %y : !x
}
