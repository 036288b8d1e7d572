// RUN: tuff-opt %s --tuff-autodiff -split-input-file -verify-diagnostics | tuff-opt -split-input-file | FileCheck %s

// A broadcast operand's gradient is summed, and an unused input's is zero.
// CHECK-LABEL: func.func @broadcast
// CHECK-NEXT: %[[DB:.*]] = tuff.sum %arg3 dim = [0]
// CHECK-NEXT: %[[ZEROS:.*]] = tuff.constant dense<0.0
// CHECK-NEXT: return %arg3, %[[DB]], %[[ZEROS]]
!m = tensor<2x3xf32>
!v = tensor<3xf32>
func.func private @shift(%x: !m, %b: !v, %unused: !v) -> !m {
  %y = tuff.add %x, %b : (!m, !v) -> !m
  return %y : !m
}
func.func @broadcast(%x: !m, %b: !v, %c: !v, %dy: !m) -> (!m, !v, !v) {
  %d:3 = tuff.vjp @shift(%x, %b, %c) grad_outputs(%dy) : (!m, !v, !v, !m) -> (!m, !v, !v)
  return %d#0, %d#1, %d#2 : !m, !v, !v
}

// -----

// Nothing flows through detach, integers, or other uses of what is watched.
// CHECK-LABEL: func.func @constants
// CHECK-NEXT: return %arg1
!t = tensor<4xf16>
func.func @constants(%x: !t, %dy: !t) -> !t {
  %a = tuff.watch %x : !t
  %held = tuff.detach %a : !t
  %whole = tuff.cast %a : (!t) -> tensor<4xi32>
  %back = tuff.cast %whole : (tensor<4xi32>) -> !t
  %bits = tuff.bitcast %held : (!t) -> tensor<4xbf16>
  %odd = tuff.cast %bits : (tensor<4xbf16>) -> !t
  %0 = tuff.mul %odd, %back : !t
  %1 = tuff.mul %0, %x : !t
  %y = tuff.add %1, %a : !t
  %dx = tuff.pullback %y, %dy, %a : !t
  return %dx : !t
}

// -----

// The input of gelu is saved, and its result is computed again.
// CHECK-LABEL: func.func @recomputed
// CHECK: %[[A:.*]] = tuff.add
// CHECK-NEXT: %[[Y:.*]] = tuff.gelu %[[A]] :
// CHECK-NEXT: tuff.matmul %[[Y]]
// CHECK-NOT: %[[Y]]{{[ ,]}}
// CHECK: tuff.gelu %[[A]] {tuff.recomputed = 1
// CHECK-NOT: %[[Y]]{{[ ,]}}
// CHECK: tuff.gelu_backward %{{.*}}, %[[A]]
!t = tensor<8x8xf32>
func.func @recomputed(%x: !t, %w: !t, %dz: !t) -> (!t, !t) {
  %h = tuff.matmul %x, %w : !t
  %a = tuff.add %h, %x : !t
  %y = tuff.gelu %a : !t
  %z = tuff.matmul %y, %w : !t
  %dw = tuff.pullback %z, %dz, %w : !t
  return %z, %dw : !t, !t
}

// -----

// Dropout's mask comes from its key again.
// CHECK-LABEL: func.func @mask
// CHECK-NEXT: tuff.dropout
// CHECK: tuff.random_bits %arg1
!t = tensor<64xf32>
func.func @mask(%x: !t, %key: tensor<2xui32>, %dy: !t) -> (!t, !t) {
  %y = tuff.dropout %x, %key p = 0.5 : (!t, tensor<2xui32>) -> !t
  %dx = tuff.pullback %y, %dy, %x : !t
  return %y, %dx : !t, !t
}

// -----

func.func @no_gradient(%x: tensor<4xf16>, %dy: tensor<4xbf16>) -> tensor<4xf16> {
  // expected-error @below {{'tuff.bitcast' op has no gradient}}
  %y = tuff.bitcast %x : (tensor<4xf16>) -> tensor<4xbf16>
  // expected-note @below {{the gradient is asked for here}}
  %dx = tuff.pullback %y, %dy, %x : (tensor<4xbf16>, tensor<4xbf16>, tensor<4xf16>) -> tensor<4xf16>
  return %dx : tensor<4xf16>
}

// -----

!t = tensor<4xf32>
func.func @input_from_outside(%x: !t, %c: i1) {
  scf.if %c {
    // expected-error @below {{expects input 0 to be defined in the op's own block; put a 'tuff.watch' there}}
    %dx = tuff.pullback %x, %x, %x : !t
  }
  return
}
