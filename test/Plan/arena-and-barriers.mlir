// RUN: tuff-opt %s --tuff-plan-memory --tuff-place-barriers | FileCheck %s

!t = tensor<100xf32>

// A chain alternates between two ranges, each a multiple of 256 bytes.
// CHECK-LABEL: func @chain
// CHECK-SAME: tuff_kernel.arena_size = 1024
// CHECK-NEXT: arena [0] :
// CHECK-NEXT: arena [512] barrier
// CHECK-NEXT: arena [0] barrier
// CHECK-NEXT: arena [-1] barrier
func.func @chain(%x: !t) -> !t {
  %0 = tuff_kernel.dispatch @k(%x) grid [1, 1, 1] : (!t) -> !t
  %1 = tuff_kernel.dispatch @k(%0) grid [1, 1, 1] : (!t) -> !t
  %2 = tuff_kernel.dispatch @k(%1) grid [1, 1, 1] : (!t) -> !t
  %3 = tuff_kernel.dispatch @k(%2) grid [1, 1, 1] : (!t) -> !t
  return %3 : !t
}

// CHECK-LABEL: func @independent
// CHECK-NEXT: arena [0] :
// CHECK-NEXT: arena [512] :
// CHECK-NEXT: arena [-1] barrier
// CHECK-NEXT: arena [-1] :
func.func @independent(%x: !t) -> (!t, !t) {
  %0 = tuff_kernel.dispatch @k(%x) grid [1, 1, 1] : (!t) -> !t
  %1 = tuff_kernel.dispatch @k(%x) grid [1, 1, 1] : (!t) -> !t
  %2 = tuff_kernel.dispatch @k(%0) grid [1, 1, 1] : (!t) -> !t
  %3 = tuff_kernel.dispatch @k(%1) grid [1, 1, 1] : (!t) -> !t
  return %2, %3 : !t, !t
}

// The third launch depends on nothing, but writes over what the second reads.
// CHECK-LABEL: func @reuse
// CHECK-NEXT: arena [0] :
// CHECK-NEXT: arena [-1] barrier
// CHECK-NEXT: arena [0] barrier
func.func @reuse(%x: !t) -> (!t, !t) {
  %0 = tuff_kernel.dispatch @k(%x) grid [1, 1, 1] : (!t) -> !t
  %1 = tuff_kernel.dispatch @k(%0) grid [1, 1, 1] : (!t) -> !t
  %2 = tuff_kernel.dispatch @k(%x) grid [1, 1, 1] : (!t) -> !t
  %3 = tuff_kernel.dispatch @k(%2) grid [1, 1, 1] : (!t) -> !t
  return %1, %3 : !t, !t
}
