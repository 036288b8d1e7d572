// RUN: tuff-opt %s --tuff-form-fusions | tuff-opt | FileCheck %s

// A splat moves into the fusion; other constants stay inputs.
// CHECK-LABEL: func @constants
// CHECK:      %[[TABLE:.*]] = tuff.constant dense<[1.0
// CHECK-NEXT: %[[SUM:.*]] = tuff_kernel.fusion(%arg0, %[[TABLE]]) {label = "add"}
// CHECK:      tuff_kernel.fusion(%[[SUM]]) {label = "mul"}
// CHECK:        tuff.constant dense<2.0
// CHECK-NOT:  tuff_kernel.fusion
func.func @constants(%x: tensor<2xf32>) -> tensor<2xf32> {
  %table = tuff.constant dense<[1.0, 3.0]> : tensor<2xf32>
  %two = tuff.constant dense<2.0> : tensor<2xf32>
  %sum = tuff.add %x, %table : tensor<2xf32>
  %y = tuff.mul %sum, %two : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: func @unused
// CHECK-NOT:  tuff.relu
// CHECK:      tuff_kernel.fusion(%arg0) {label = "max_pool1d_with_indices", schedule = #tuff.schedule<row>}
// CHECK-SAME:   -> tensor<1x1x2xf32> {
func.func @unused(%x: tensor<1x1x4xf32>) -> tensor<1x1x2xf32> {
  %dead = tuff.relu %x : tensor<1x1x4xf32>
  %y, %i = tuff.max_pool1d_with_indices %x kernel_size = [2] {tuff.schedule = #tuff.schedule<row>}
      : (tensor<1x1x4xf32>) -> (tensor<1x1x2xf32>, tensor<1x1x2xi32>)
  return %y : tensor<1x1x2xf32>
}

// The plan makes the copies that results need.
// CHECK-LABEL: func @shared_results
// CHECK: %[[Y:.*]] = tuff_kernel.fusion(%arg0) {label = "relu"}
// CHECK-NOT: tuff_kernel.fusion
// CHECK: return %arg0, %[[Y]], %[[Y]]
func.func @shared_results(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %y = tuff.relu %x : tensor<2xf32>
  return %x, %y, %y : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

// CHECK-LABEL: func @empty
// CHECK-NEXT: tuff.constant dense<> : tensor<0x3xf32>
// CHECK-NEXT: return
func.func @empty(%x: tensor<0x3xf32>) -> tensor<0x3xf32> {
  %y = tuff.gelu %x : tensor<0x3xf32>
  return %y : tensor<0x3xf32>
}

// A splat that must be in memory is filled in.
// CHECK-LABEL: func @splat
// CHECK-NEXT: tuff_kernel.fusion() {label = "constant"}
func.func @splat() -> tensor<64x64xf32> {
  %y = tuff.constant dense<1.0> : tensor<64x64xf32>
  return %y : tensor<64x64xf32>
}

// Each pass of a loop counts toward the function's work.
// CHECK-LABEL: func @loop
// CHECK-SAME: tuff_kernel.flops = 384
// CHECK: scf.for
// CHECK-NEXT: tuff_kernel.fusion
func.func @loop(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %end = arith.constant 3 : index
  %y = scf.for %i = %zero to %end step %one iter_args(%h = %x) -> (tensor<4x4xf32>) {
    %0 = tuff.matmul %h, %x : tensor<4x4xf32>
    scf.yield %0 : tensor<4x4xf32>
  }
  return %y : tensor<4x4xf32>
}
