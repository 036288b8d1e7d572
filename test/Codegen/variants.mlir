// RUN: tuff-opt %s -split-input-file --tuff-to-gpu=target=%S/../Inputs/h200.json | tuff-opt -split-input-file | FileCheck %s

// Without a broadcast, one kernel has whole vectors at every size, and takes
// no coordinates apart.
// CHECK-LABEL: func @flat
// CHECK: dispatch @relu_loop(%arg0)
// CHECK-NOT: dispatch
// CHECK: gpu.module @relu_loop
// CHECK-NOT: arith.divui
// CHECK-NOT: arith.mului_extended
// CHECK: tuff_kernel.load {{.*}} -> f32, f32, f32, f32
func.func @flat(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = tuff.relu %x : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// -----

// With one, rows of whole vectors get a kernel of their own. It divides by a
// reciprocal from the host, and clamps no load.
// CHECK-LABEL: func @bias
// CHECK: dispatch @[[ALIGNED:[a-z_0-9]+]]({{.*}} when [{{.*}}-1 * (w mod 4)]
// CHECK: dispatch {{.*}} when [{{.*}}w mod 4 - 1]
// CHECK: tuff_kernel.either
// CHECK: gpu.module @[[ALIGNED]]
// CHECK-NOT: arith.remui
// CHECK-NOT: arith.minui
// CHECK: tuff_kernel.store {{.*}}, f32, f32, f32, f32
!rows = tensor<?x?xf32, #tuff.extents<n, w>>
func.func @bias(%x: !rows, %b: tensor<?xf32>) -> tensor<?x?xf32> {
  %y = tuff.add %x, %b : (!rows, tensor<?xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// -----

// A dynamic batch of static rows forks by the number of rows alone, and each
// variant reads a row once.
// CHECK-LABEL: func @batch
// CHECK: dispatch {{.*}} when [n - 1, {{.*}} + 256]
// CHECK-NEXT: dispatch {{.*}} when [n - 1, {{.*}} - 257]
// CHECK-NOT: dispatch
// CHECK: gpu.module
// CHECK-NOT: scf.for
!batch = tensor<?x512xf32, #tuff.extents<n>>
func.func @batch(%x: !batch) -> !batch {
  %y = tuff.softmax %x dim = 1 : !batch
  return %y : !batch
}
