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

// CHECK-LABEL: func @shared_results
// CHECK: %[[Y:.*]] = tuff_kernel.fusion(%arg0) {label = "relu"}
// CHECK: %[[X:.*]] = tuff_kernel.fusion(%arg0) {label = "copy"}
// CHECK: %[[AGAIN:.*]] = tuff_kernel.fusion(%[[Y]]) {label = "copy"}
// CHECK: return %[[X]], %[[Y]], %[[AGAIN]]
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
