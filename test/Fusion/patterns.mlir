// Common patterns, written from primitives, and the kernels of their gradients.
// RUN: tuff-opt %s --tuff-to-gpu=target=%S/../Inputs/h200.json | FileCheck %s

!x = tensor<8192x1024xf32>
!row = tensor<8192x1xf32>
!w = tensor<1024xf32>
!s = tensor<f32>

// CHECK-LABEL: func @softmax(
// CHECK-NEXT: dispatch @{{.*}}_row(%arg0)
// CHECK-NEXT: return
func.func @softmax(%x: !x) -> !x {
  %top = tuff.amax %x dim = [1] keepdim = true : (!x) -> !row
  %shifted = tuff.sub %x, %top : (!x, !row) -> !x
  %e = tuff.exp %shifted : !x
  %total = tuff.sum %e dim = [1] : (!x) -> tensor<8192xf32>
  %column = tuff.reshape %total : (tensor<8192xf32>) -> !row
  %y = tuff.div %e, %column : (!x, !row) -> !x
  return %y : !x
}

// The statistics come from the same kernel.
// CHECK-LABEL: func @layer_norm(
// CHECK-NEXT: :3 = tuff_kernel.dispatch @{{.*}}_row(%arg0, %arg1, %arg2)
// CHECK-NEXT: return
func.func @layer_norm(%x: !x, %w: !w, %b: !w) -> (!x, !row, !row) {
  %eps = tuff.constant dense<1.0e-5> : !s
  %mean = tuff.mean %x dim = [1] keepdim = true : (!x) -> !row
  %centred = tuff.sub %x, %mean : (!x, !row) -> !x
  %squares = tuff.mul %centred, %centred : !x
  %variance = tuff.mean %squares dim = [1] keepdim = true : (!x) -> !row
  %safe = tuff.add %variance, %eps : (!row, !s) -> !row
  %scale = tuff.rsqrt %safe : !row
  %unit = tuff.mul %centred, %scale : (!x, !row) -> !x
  %scaled = tuff.mul %unit, %w : (!x, !w) -> !x
  %y = tuff.add %scaled, %b : (!x, !w) -> !x
  return %y, %mean, %scale : !x, !row, !row
}

// CHECK-LABEL: func @bias_gelu_residual(
// CHECK-NEXT: dispatch @matmul_add_gelu_tiled
// CHECK-NEXT: return
func.func @bias_gelu_residual(%x: !x, %w: tensor<1024x1024xf32>, %b: !w) -> !x {
  %product = tuff.matmul %x, %w : (!x, tensor<1024x1024xf32>) -> !x
  %z = tuff.add %product, %b : (!x, !w) -> !x
  %a = tuff.gelu %z : !x
  %y = tuff.add %a, %x : !x
  return %y : !x
}

// CHECK-LABEL: func @conv_norm_relu(
// CHECK-NEXT: dispatch @conv2d_{{.*}}_tiled
// CHECK-NEXT: return
!image = tensor<32x64x56x56xf32>
!c = tensor<64x1x1xf32>
func.func @conv_norm_relu(%x: !image, %w: tensor<64x64x3x3xf32>, %mean: !c, %variance: !c, %gain: !c, %bias: !c) -> !image {
  %eps = tuff.constant dense<1.0e-5> : !s
  %z = tuff.conv2d %x, %w padding = [1, 1] : (!image, tensor<64x64x3x3xf32>) -> !image
  %centred = tuff.sub %z, %mean : (!image, !c) -> !image
  %safe = tuff.add %variance, %eps : (!c, !s) -> !c
  %deviation = tuff.sqrt %safe : !c
  %unit = tuff.div %centred, %deviation : (!image, !c) -> !image
  %scaled = tuff.mul %unit, %gain : (!image, !c) -> !image
  %shifted = tuff.add %scaled, %bias : (!image, !c) -> !image
  %y = tuff.relu %shifted : !image
  return %y : !image
}

// CHECK-LABEL: func @adam(
// CHECK-NEXT: :4 = tuff_kernel.dispatch
// CHECK-NEXT: return
func.func @adam(%p: !x, %g: !x, %m: !x, %v: !x, %steps: !s) -> (!x, !x, !x, !s) {
  %one = tuff.constant dense<1.0> : !s
  %b1 = tuff.constant dense<0.9> : !s
  %b2 = tuff.constant dense<0.999> : !s
  %r1 = tuff.constant dense<0.1> : !s
  %r2 = tuff.constant dense<0.001> : !s
  %eps = tuff.constant dense<1.0e-8> : !s
  %t = tuff.add %steps, %one : !s
  %0 = tuff.mul %m, %b1 : (!x, !s) -> !x
  %1 = tuff.mul %g, %r1 : (!x, !s) -> !x
  %m1 = tuff.add %0, %1 : !x
  %2 = tuff.mul %v, %b2 : (!x, !s) -> !x
  %3 = tuff.mul %g, %g : !x
  %4 = tuff.mul %3, %r2 : (!x, !s) -> !x
  %v1 = tuff.add %2, %4 : !x
  %5 = tuff.pow %b1, %t : !s
  %c1 = tuff.sub %one, %5 : !s
  %6 = tuff.pow %b2, %t : !s
  %c2 = tuff.sub %one, %6 : !s
  %7 = tuff.div %m1, %c1 : (!x, !s) -> !x
  %8 = tuff.div %v1, %c2 : (!x, !s) -> !x
  %9 = tuff.sqrt %8 : !x
  %10 = tuff.add %9, %eps : (!x, !s) -> !x
  %11 = tuff.div %7, %10 : !x
  %12 = tuff.mul %11, %r2 : (!x, !s) -> !x
  %p1 = tuff.sub %p, %12 : !x
  return %p1, %m1, %v1, %t : !x, !x, !x, !s
}

// CHECK-LABEL: func @softmax_backward(
// CHECK-NEXT: dispatch @{{.*}}_row
// CHECK-NEXT: return
func.func @softmax_backward(%dy: !x, %y: !x) -> !x {
  %0 = tuff.mul %dy, %y : !x
  %1 = tuff.sum %0 dim = [1] keepdim = true : (!x) -> !row
  %2 = tuff.mul %y, %1 : (!x, !row) -> !x
  %dx = tuff.sub %0, %2 : !x
  return %dx : !x
}

// One pass along the rows gives the input's gradient, and partial sums for
// those of the weight and the bias.
// CHECK-LABEL: func @layer_norm_backward(
// CHECK-NEXT: :3 = tuff_kernel.dispatch @{{.*}}_row
// CHECK-NEXT: :2 = tuff_kernel.dispatch @{{.*}}_column
// CHECK-NEXT: return
func.func @layer_norm_backward(%dy: !x, %x: !x, %w: !w, %mean: !row, %scale: !row) -> (!x, !w, !w) {
  %centred = tuff.sub %x, %mean : (!x, !row) -> !x
  %unit = tuff.mul %centred, %scale : (!x, !row) -> !x
  %g = tuff.mul %dy, %w : (!x, !w) -> !x
  %0 = tuff.mean %g dim = [1] keepdim = true : (!x) -> !row
  %1 = tuff.mul %g, %unit : !x
  %2 = tuff.mean %1 dim = [1] keepdim = true : (!x) -> !row
  %3 = tuff.mul %unit, %2 : (!x, !row) -> !x
  %4 = tuff.sub %g, %0 : (!x, !row) -> !x
  %5 = tuff.sub %4, %3 : !x
  %dx = tuff.mul %5, %scale : (!x, !row) -> !x
  %6 = tuff.mul %dy, %unit : !x
  %dw = tuff.sum %6 dim = [0] : (!x) -> !w
  %db = tuff.sum %dy dim = [0] : (!x) -> !w
  return %dx, %dw, %db : !x, !w, !w
}

// The gradient before gelu is written by the launch that sums it.
// CHECK-LABEL: func @bias_gelu_backward(
// CHECK-NEXT: :2 = tuff_kernel.dispatch @{{.*}}_partial(%arg0, %arg1)
// CHECK-NEXT: dispatch @matmul_pack(%arg3)
// CHECK-NEXT: dispatch @{{.*}}_column(%{{[^,]*}})
// CHECK-COUNT-2: dispatch @matmul_tiled
// CHECK-NEXT: dispatch @matmul_total
// CHECK-NEXT: return
!m = tensor<1024x1024xf32>
func.func @bias_gelu_backward(%dy: !x, %z: !x, %x: !x, %w: !m) -> (!w, !x, !m) {
  %dz = tuff.gelu_backward %dy, %z : !x
  %db = tuff.sum %dz dim = [0] : (!x) -> !w
  %wt = tuff.permute %w dims = [1, 0] : !m
  %dx = tuff.matmul %dz, %wt : (!x, !m) -> !x
  %xt = tuff.permute %x dims = [1, 0] : (!x) -> tensor<1024x8192xf32>
  %dw = tuff.matmul %xt, %dz : (tensor<1024x8192xf32>, !x) -> !m
  return %db, %dx, %dw : !w, !x, !m
}
