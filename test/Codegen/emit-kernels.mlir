// RUN: tuff-opt %s -split-input-file --tuff-to-gpu="target=%S/../Inputs/h200.json fuse=false" | tuff-opt -split-input-file | FileCheck %s

// Equal fusions share a kernel. Whole vectors need no guard, and the last three
// elements have code of their own.
// CHECK-LABEL: func @tail
// CHECK: dispatch @relu_loop(%arg0) grid [2, 1, 1]
// CHECK: dispatch @relu_loop(
// CHECK: gpu.module @relu_loop
// CHECK: scf.if
// CHECK:   tuff_kernel.load {{.*}} -> f32, f32, f32, f32
// CHECK:   tuff_kernel.store {{.*}}, f32, f32, f32, f32
// CHECK: scf.if
// CHECK:   tuff_kernel.store {{.*}}memref<1003xf32>, f32, f32{{$}}
// CHECK:   tuff_kernel.store {{.*}}memref<1003xf32>, f32{{$}}
// CHECK-NOT: gpu.module
func.func @tail(%x: tensor<17x59xf32>, %w: tensor<17x59xf32>) -> (tensor<17x59xf32>, tensor<17x59xf32>) {
  %y = tuff.relu %x : tensor<17x59xf32>
  %z = tuff.relu %w : tensor<17x59xf32>
  return %y, %z : tensor<17x59xf32>, tensor<17x59xf32>
}

// -----

// A row is read once, and reduced by shuffles, then through workgroup memory.
// CHECK-LABEL: gpu.module @softmax_row
// CHECK-SAME: {
// CHECK-NEXT: workgroup(
// CHECK-SAME: tuff_kernel.subgroup_size = 32
// CHECK-COUNT-2: tuff_kernel.load %arg0{{.*}} -> f32, f32, f32, f32
// CHECK-NOT: tuff_kernel.load %arg0
// CHECK: gpu.shuffle xor
// CHECK-NOT: tuff_kernel.load %arg0
// CHECK: gpu.barrier
// CHECK-NOT: tuff_kernel.load %arg0
// CHECK: gpu.return
func.func @row(%x: tensor<64x512xf32>) -> tensor<64x512xf32> {
  %y = tuff.softmax %x dim = 1 {tuff.schedule = #tuff.schedule<row, team = 64>} : tensor<64x512xf32>
  return %y : tensor<64x512xf32>
}

// -----

// The backward op never binds the input, whose shape alone it needs.
// CHECK-LABEL: func @gather
// CHECK: dispatch @max_pool1d_with_indices_backward_loop(%arg0, %arg2)
func.func @gather(%g: tensor<1x2x4xf32>, %x: tensor<1x2x8xf32>, %i: tensor<1x2x4xi64>) -> tensor<1x2x8xf32> {
  %dx = tuff.max_pool1d_with_indices_backward %g, %x, %i kernel_size = 2
      : (tensor<1x2x4xf32>, tensor<1x2x8xf32>, tensor<1x2x4xi64>) -> tensor<1x2x8xf32>
  return %dx : tensor<1x2x8xf32>
}

// -----

// CHECK-LABEL: func @algorithms
// CHECK-NEXT: dispatch @conv_transpose1d_direct(%arg0, %arg1)
// CHECK-NEXT: %[[PRODUCTS:.*]] = tuff_kernel.dispatch @conv_transpose1d_product(%arg0, %arg1) {{.*}} -> tensor<1x4x3x8xf32>
// CHECK-NEXT: %[[PACKED:.*]] = tuff_kernel.dispatch @conv_transpose1d_pack(%arg1)
// CHECK-NEXT: dispatch @conv_transpose1d_col2im(%[[PRODUCTS]])
// CHECK-NEXT: dispatch @conv_transpose1d_phases(%arg0, %[[PACKED]])
!x = tensor<1x4x8xf32>
!w = tensor<4x4x3xf32>
!y = tensor<1x4x17xf32>
func.func @algorithms(%x: !x, %w: !w) -> (!y, !y, !y) {
  %0 = tuff.conv_transpose1d %x, %w stride = 2 {tuff.schedule = #tuff.schedule<direct>} : (!x, !w) -> !y
  %1 = tuff.conv_transpose1d %x, %w stride = 2 {tuff.schedule = #tuff.schedule<col2im>} : (!x, !w) -> !y
  %2 = tuff.conv_transpose1d %x, %w stride = 2 {tuff.schedule = #tuff.schedule<phases, pack = [0, 1]>} : (!x, !w) -> !y
  return %0, %1, %2 : !y, !y, !y
}

// -----

// A cast in the middle of a fusion still rounds.
// CHECK-LABEL: gpu.module @fusion_loop
// CHECK: %[[ROUNDED:.*]] = tuff_kernel.round {{.*}} to f16
// CHECK: tuff_kernel.store {{.*}}, %[[ROUNDED]] :
func.func @cast(%x: tensor<f32>) -> tensor<f32> {
  %y = tuff_kernel.fusion(%x) : (tensor<f32>) -> tensor<f32> {
  ^bb0(%in: tensor<f32>):
    %half = tuff.cast %in : (tensor<f32>) -> tensor<f16>
    %back = tuff.cast %half : (tensor<f16>) -> tensor<f32>
    tuff_kernel.yield %back : tensor<f32>
  }
  return %y : tensor<f32>
}
