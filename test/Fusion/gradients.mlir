// The kernels of gradients that the compiler derives.
// RUN: tuff-opt %s --tuff-to-gpu=target=%S/../Inputs/h200.json | FileCheck %s

!x = tensor<8192x1024xf32>
!row = tensor<8192x1xf32>
!w = tensor<1024xf32>
!m = tensor<1024x1024xf32>

func.func private @softmax(%x: !x) -> !x {
  %top = tuff.amax %x dim = [1] keepdim = true : (!x) -> !row
  %shifted = tuff.sub %x, %top : (!x, !row) -> !x
  %e = tuff.exp %shifted : !x
  %total = tuff.sum %e dim = [1] keepdim = true : (!x) -> !row
  %y = tuff.div %e, %total : (!x, !row) -> !x
  return %y : !x
}

// CHECK-LABEL: func @softmax_backward(
// CHECK-NEXT: dispatch @{{.*}}_row
// CHECK-NOT: dispatch
// CHECK: return
func.func @softmax_backward(%x: !x, %dy: !x) -> !x {
  %dx = tuff.vjp @softmax(%x) grad_outputs(%dy) : (!x, !x) -> !x
  return %dx : !x
}

func.func private @layer_norm(%x: !x, %w: !w, %b: !w) -> !x {
  %eps = tuff.constant dense<1.0e-5> : tensor<f32>
  %mean = tuff.mean %x dim = [1] keepdim = true : (!x) -> !row
  %centred = tuff.sub %x, %mean : (!x, !row) -> !x
  %squares = tuff.mul %centred, %centred : !x
  %variance = tuff.mean %squares dim = [1] keepdim = true : (!x) -> !row
  %safe = tuff.add %variance, %eps : (!row, tensor<f32>) -> !row
  %scale = tuff.rsqrt %safe : !row
  %unit = tuff.mul %centred, %scale : (!x, !row) -> !x
  %scaled = tuff.mul %unit, %w : (!x, !w) -> !x
  %y = tuff.add %scaled, %b : (!x, !w) -> !x
  return %y : !x
}

// Only partial sums pass from the first kernel to the second.
// CHECK-LABEL: func @layer_norm_backward(
// CHECK-NEXT: dispatch @{{.*}}_row{{.*}} -> (tensor<8192x1024xf32>, tensor<540672xf32>, tensor<540672xf32>)
// CHECK-NEXT: dispatch @{{.*}}_column
// CHECK-NOT: dispatch
// CHECK: return
func.func @layer_norm_backward(%x: !x, %w: !w, %b: !w, %dy: !x) -> (!x, !w, !w) {
  %d:3 = tuff.vjp @layer_norm(%x, %w, %b) grad_outputs(%dy) : (!x, !w, !w, !x) -> (!x, !w, !w)
  return %d#0, %d#1, %d#2 : !x, !w, !w
}

func.func private @composite(%x: !x, %w: !w, %b: !w) -> !x {
  %y = tuff.layer_norm %x, %w, %b normalized_shape = [1024] : (!x, !w, !w) -> !x
  return %y : !x
}

// CHECK-LABEL: func @composite_backward(
// CHECK-COUNT-2: dispatch
// CHECK-NOT: dispatch
// CHECK: return
func.func @composite_backward(%x: !x, %w: !w, %b: !w, %dy: !x) -> (!x, !w, !w) {
  %d:3 = tuff.vjp @composite(%x, %w, %b) grad_outputs(%dy) : (!x, !w, !w, !x) -> (!x, !w, !w)
  return %d#0, %d#1, %d#2 : !x, !w, !w
}

func.func private @block(%x: !x, %w: !m, %b: !w) -> !x {
  %product = tuff.matmul %x, %w : (!x, !m) -> !x
  %z = tuff.add %product, %b : (!x, !w) -> !x
  %a = tuff.gelu %z : !x
  %y = tuff.add %a, %x : !x
  return %y : !x
}

// Three products with their epilogues, and the bias's sum in two launches. One
// product turns its weight first, and one adds up a split depth.
// CHECK-LABEL: func @block_backward(
// CHECK-COUNT-7: dispatch
// CHECK-NOT: dispatch
// CHECK: return
func.func @block_backward(%x: !x, %w: !m, %b: !w, %dy: !x) -> (!x, !m, !w) {
  %d:3 = tuff.vjp @block(%x, %w, %b) grad_outputs(%dy) : (!x, !m, !w, !x) -> (!x, !m, !w)
  return %d#0, %d#1, %d#2 : !x, !m, !w
}
