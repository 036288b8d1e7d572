// Extents that are always equal fuse as static ones do, and others stay apart.
// RUN: tuff-opt %s --tuff-bind-extents --tuff-form-fusions --tuff-decompose --tuff-fuse | FileCheck %s

!x = tensor<?x?xf32>
!row = tensor<?x1xf32>

// The mean divides by an extent, which takes no buffer.
// CHECK-LABEL: func @centre(
// CHECK-NEXT: tuff_kernel.fusion(%arg0) {label = "mean_sub"
// CHECK: tuff.extent
// CHECK-NOT: tuff_kernel.fusion
func.func @centre(%x: !x) -> !x {
  %mean = tuff.mean %x dim = [1] keepdim = true : (!x) -> !row
  %y = tuff.sub %x, %mean : (!x, !row) -> !x
  return %y : !x
}

// CHECK-LABEL: func @unrelated(
// CHECK-COUNT-2: tuff_kernel.fusion
func.func @unrelated(%x: !x, %y: !x) -> (!x, !x) {
  %0 = tuff.exp %x : !x
  %1 = tuff.exp %y : !x
  return %0, %1 : !x, !x
}
