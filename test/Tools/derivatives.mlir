// --grad and --vjp add a function, which tuff-run then runs.

// RUN: tuff-run %s --grad=main:1 --with-results --check | FileCheck %s --check-prefix=GRAD
// GRAD: result 0: {{.*}}f32
// GRAD: result 1: {{.*}}3xf32

// RUN: tuff-compile %s --vjp=scale --grad=main -o %t.tuff
// RUN: tuff-run %t.tuff --function=scale_vjp | FileCheck %s --check-prefix=BOTH
// RUN: tuff-run %t.tuff --function=main_grad | FileCheck %s --check-prefix=BOTH
// RUN: tuff-run %s --vjp=scale --device=reference | FileCheck %s --check-prefix=BOTH
// BOTH: result 0: {{.*}}2x3xf32
// BOTH: result 1: {{.*}}3xf32

// RUN: %exits 1 tuff-run %s --grad=nothing 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: error: there is no function @nothing to differentiate
// RUN: %exits 1 tuff-run %s --grad=main:2 2>&1 | FileCheck %s --check-prefix=POSITION
// POSITION: error: 'tuff.grad' op expects wrt in [0, 2) for @main, but got 2
// RUN: %exits 1 tuff-run %s --grad=scale 2>&1 | FileCheck %s --check-prefix=TENSOR
// TENSOR: expects the first result of @scale to be one float
// RUN: %exits 1 tuff-run %s --grad=main --grad=main:0 2>&1 | FileCheck %s --check-prefix=TAKEN
// TAKEN: error: cannot add @main_grad: the name is taken
// RUN: %exits 2 tuff-run %s --grad=main:x 2>&1 | FileCheck %s --check-prefix=FORM
// FORM: expected --grad=FUNCTION, or FUNCTION:0,2 with the positions of its arguments, but got 'main:x'
// RUN: %exits 2 tuff-run %s --with-results 2>&1 | FileCheck %s --check-prefix=ALONE
// ALONE: --with-results needs --grad or --vjp
// RUN: %exits 2 tuff-run %t.tuff --grad=main 2>&1 | FileCheck %s --check-prefix=MODULE
// MODULE: --grad or --vjp needs the .mlir source

!m = tensor<2x3xf32>
!v = tensor<3xf32>

func.func private @scale(%x: !m, %w: !v) -> !m {
  %y = tuff.mul %x, %w : (!m, !v) -> !m
  return %y : !m
}

func.func @main(%x: !m, %w: !v) -> tensor<f32> {
  %y = call @scale(%x, %w) : (!m, !v) -> !m
  %s = tuff.sum %y : (!m) -> tensor<f32>
  return %s : tensor<f32>
}
