// RUN: tuff-opt %s --tuff-inline -split-input-file -verify-diagnostics | FileCheck %s

// CHECK-NOT: func.func private
// CHECK-LABEL: func.func @twice
// CHECK-NEXT: %0 = tuff.exp %arg0
// CHECK-NEXT: %1 = tuff.exp %0
// CHECK-NEXT: return %1, %arg0
// CHECK-LABEL: func.func @main
// CHECK-NEXT: %0 = tuff.exp %arg0
// CHECK-NEXT: %1 = tuff.exp %0
// CHECK-NEXT: return %1
!t = tensor<4xf32>
func.func private @once(%x: !t) -> !t {
  %y = tuff.exp %x : !t
  return %y : !t
}
func.func @twice(%x: !t) -> (!t, !t) {
  %a = call @once(%x) : (!t) -> !t
  %b = call @once(%a) : (!t) -> !t
  return %b, %x : !t, !t
}
func.func @main(%x: !t) -> !t {
  %y:2 = call @twice(%x) : (!t) -> (!t, !t)
  return %y#0 : !t
}

// -----

// CHECK-LABEL: func.func @derivatives
// CHECK-NEXT: %[[W:.*]] = tuff.watch %arg0
// CHECK-NEXT: %[[Y:.*]] = tuff.mul %arg0, %[[W]]
// CHECK-NEXT: %[[ONE:.*]] = tuff.constant dense<1.0
// CHECK-NEXT: %[[DW:.*]] = tuff.pullback %[[Y]], %[[ONE]], %[[W]]
// CHECK-NEXT: %[[A:.*]] = tuff.watch %arg0
// CHECK-NEXT: %[[B:.*]] = tuff.watch %arg1
// CHECK-NEXT: %[[Z:.*]] = tuff.mul %[[A]], %[[B]]
// CHECK-NEXT: %[[D:.*]]:2 = tuff.pullback %[[Z]], %[[DW]], %[[A]], %[[B]]
// CHECK-NEXT: return %[[Y]], %[[D]]#1
!t = tensor<f32>
func.func private @product(%x: !t, %w: !t) -> !t {
  %y = tuff.mul %x, %w : !t
  return %y : !t
}
func.func @derivatives(%x: !t, %w: !t) -> (!t, !t) {
  %y, %dw = tuff.grad @product(%x, %x) with_results = true wrt = [1] : (!t, !t) -> (!t, !t)
  %d:2 = tuff.vjp @product(%x, %w) grad_outputs(%dw) : (!t, !t, !t) -> (!t, !t)
  return %y, %d#1 : !t, !t
}

// -----

func.func @even(%x: tensor<f32>) -> tensor<f32> {
  %y = call @odd(%x) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
func.func private @odd(%x: tensor<f32>) -> tensor<f32> {
  // expected-error @below {{cannot inline @even: it is recursive}}
  %y = tuff.grad @even(%x) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}

// -----

func.func private @declared()
func.func @no_body() {
  // expected-error @below {{cannot inline @declared: it must be a function with a body of one block}}
  call @declared() : () -> ()
  return
}
