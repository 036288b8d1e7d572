// Updates of donated arguments are kept where they can be done in place.
// RUN: tuff-opt %s --tuff-to-gpu=target=%S/../Inputs/h200.json \
// RUN:   | FileCheck %s --implicit-check-not=tuff_kernel.dispatch
// RUN: tuff-run %s --check --target=native --function=running_totals
// RUN: tuff-run %s --check --target=native --function=count_of_steps
// RUN: tuff-run %s --check --target=native --function=between_layers

!x = tensor<512x64xf32>
!c = tensor<64xf32>
!s = tensor<f32>

// Not in the reductions' kernels, but in one launch after both.
// CHECK-LABEL: func @running_totals(
// CHECK-SAME: {kind = "result", {{[^}]*}}overwrites = 0
// CHECK-SAME: {kind = "result", {{[^}]*}}overwrites = 1
// CHECK-COUNT-2: tuff_kernel.dispatch @amax{{.*}}_row
// CHECK: tuff_kernel.dispatch @add_batch
func.func @running_totals(%a: !c {tuff.donate}, %b: tensor<32xf32> {tuff.donate},
                        %x: tensor<64x512xf32>, %y: tensor<32x512xf32>) -> (!c, tensor<32xf32>) {
  %s = tuff.amax %x dim = [1] : (tensor<64x512xf32>) -> !c
  %c = tuff.add %a, %s : !c
  %t = tuff.amax %y dim = [1] : (tensor<32x512xf32>) -> tensor<32xf32>
  %d = tuff.add %b, %t : tensor<32xf32>
  return %c, %d : !c, tensor<32xf32>
}

// Every thread of the update reads the count.
// CHECK-LABEL: func @count_of_steps(
// CHECK-SAME: {kind = "result", {{[^}]*}}overwrites = 0
// CHECK-SAME: {kind = "result", {{[^}]*}}overwrites = 1
// CHECK: tuff_kernel.dispatch @div_loop
// CHECK: tuff_kernel.dispatch @add_loop
func.func @count_of_steps(%w: !x {tuff.donate}, %n: !s {tuff.donate}) -> (!x, !s) {
  %v = tuff.div %w, %n : (!x, !s) -> !x
  %one = tuff.constant dense<1.0> : !s
  %m = tuff.add %n, %one : !s
  return %v, %m : !x, !s
}

// The work on a weight between two updates does not keep them apart.
// CHECK-LABEL: func @between_layers(
// CHECK: tuff_kernel.dispatch @exp_sin_batch
// CHECK-COUNT-2: tuff_kernel.dispatch @matmul
// CHECK: tuff_kernel.dispatch @add_batch
// CHECK: tuff_kernel.dispatch @matmul
func.func @between_layers(%a: !c {tuff.donate}, %b: !c {tuff.donate}, %x: !x,
    %u: tensor<64x64xf32>, %v: tensor<64x64xf32>, %w: tensor<64x64xf32>) -> (!c, !c, !x) {
  %u0 = tuff.exp %u : tensor<64x64xf32>
  %u1 = tuff.sin %u0 : tensor<64x64xf32>
  %x1 = tuff.matmul %x, %u1 : (!x, tensor<64x64xf32>) -> !x
  %r1 = tuff.slice %x1 end = [1] : (!x) -> tensor<1x64xf32>
  %s1 = tuff.reshape %r1 : (tensor<1x64xf32>) -> !c
  %c = tuff.add %a, %s1 : !c
  %v0 = tuff.exp %v : tensor<64x64xf32>
  %v1 = tuff.sin %v0 : tensor<64x64xf32>
  %x2 = tuff.matmul %x1, %v1 : (!x, tensor<64x64xf32>) -> !x
  %r2 = tuff.slice %x2 end = [1] : (!x) -> tensor<1x64xf32>
  %s2 = tuff.reshape %r2 : (tensor<1x64xf32>) -> !c
  %d = tuff.add %b, %s2 : !c
  %w0 = tuff.exp %w : tensor<64x64xf32>
  %w1 = tuff.sin %w0 : tensor<64x64xf32>
  %x3 = tuff.matmul %x2, %w1 : (!x, tensor<64x64xf32>) -> !x
  return %c, %d, %x3 : !c, !c, !x
}
