// RUN: tuff-opt %s --tuff-to-gpu | FileCheck %s --check-prefix=FUSED
// RUN: tuff-opt %s --tuff-to-gpu=fuse=false | FileCheck %s --check-prefix=APART
// RUN: tuff-compile %s -o %t.tuff --target=portable --target=%S/../Inputs/h200.json --remarks 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: tuff-compile %s -o %t.tuff --target=portable 2>&1 | FileCheck %s --check-prefix=QUIET --allow-empty
// RUN: tuff-run %s --profile --no-fuse | FileCheck %s --check-prefix=PROFILE
// RUN: %exits 2 tuff-run %t.tuff --no-fuse
// RUN: %exits 1 tuff-run %s --function=bad_index 2>&1 | FileCheck %s --check-prefix=INDEX

// QUIET-NOT: remark

// FUSED: dispatch @matmul_relu_tiled
// APART: dispatch @matmul_tiled
// APART-NEXT: dispatch @relu_loop
// PROFILE: relu_loop
!m = tensor<16x16xf32>
func.func @main(%x: !m) -> !m {
  %0 = tuff.matmul %x, %x : !m
  %1 = tuff.relu %0 : !m
  // REMARK: tools.mlir:[[@LINE+3]]:8: remark: 'cumsum' is not fused with 'relu': each has
  // REMARK: tools.mlir:[[@LINE-2]]:8: note: 'relu' is here
  // REMARK-NOT: remark:
  %2 = tuff.cumsum %1 dim = 0 : !m
  return %2 : !m
}

// The error names the op that checks, wherever it is in its kernel.
// FUSED-LABEL: func @bad_index
// FUSED: dispatch @index_select_sum_{{.*}} checked
// FUSED-NEXT: return
func.func @bad_index(%x: !m) -> tensor<2xf32> {
  %i = tuff.constant dense<[3, 16]> : tensor<2xi32>
  %0 = tuff.exp %x : !m
  // INDEX: tools.mlir:[[@LINE+1]]:8: an index is out of range
  %1 = tuff.index_select %0, %i dim = 0 : (!m, tensor<2xi32>) -> tensor<2x16xf32>
  %2 = tuff.sum %1 dim = [1] : (tensor<2x16xf32>) -> tensor<2xf32>
  return %2 : tensor<2xf32>
}
