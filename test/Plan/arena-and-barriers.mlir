// RUN: tuff-opt %s --tuff-plan-memory | tuff-opt --tuff-place-barriers \
// RUN:   | FileCheck %s

// Buffers are numbered from the arguments, through the results, to the arena.

!t = tensor<100xf32>
!big = tensor<1000000xf32>
!one = tensor<1xf32>

// A chain alternates between the result and one range of the arena.
// CHECK-LABEL: func @chain
// CHECK-SAME: tuff_kernel.arena_size = 512
// CHECK-NEXT: 1] {tuff_kernel.buffers = array<i64: 2>}
// CHECK-NEXT: barrier {tuff_kernel.buffers = array<i64: 1>}
// CHECK-NEXT: barrier {tuff_kernel.buffers = array<i64: 3>}
// CHECK-NEXT: barrier {tuff_kernel.buffers = array<i64: 1>}
func.func @chain(%x: !t) -> !t {
  %0 = tuff_kernel.dispatch @k(%x) grid [1, 1, 1] : (!t) -> !t
  %1 = tuff_kernel.dispatch @k(%0) grid [1, 1, 1] : (!t) -> !t
  %2 = tuff_kernel.dispatch @k(%1) grid [1, 1, 1] : (!t) -> !t
  %3 = tuff_kernel.dispatch @k(%2) grid [1, 1, 1] : (!t) -> !t
  return %3 : !t
}

// CHECK-LABEL: func @independent
// CHECK-NEXT: @a(%arg0) grid [1, 1, 1] {
// CHECK-NEXT: @c(%arg0) grid [1, 1, 1] {
// CHECK-NEXT: @b({{.*}} barrier
// CHECK-NEXT: @d({{.*}} grid [1, 1, 1] {
func.func @independent(%x: !t) -> (!t, !t) {
  %0 = tuff_kernel.dispatch @a(%x) grid [1, 1, 1] : (!t) -> !t
  %1 = tuff_kernel.dispatch @b(%0) grid [1, 1, 1] : (!t) -> !t
  %2 = tuff_kernel.dispatch @c(%x) grid [1, 1, 1] : (!t) -> !t
  %3 = tuff_kernel.dispatch @d(%2) grid [1, 1, 1] : (!t) -> !t
  return %1, %3 : !t, !t
}

// Sharing barriers would double the arena. @c depends on nothing, but writes
// over what @b reads.
// CHECK-LABEL: func @too_large_to_overlap
// CHECK-SAME: tuff_kernel.arena_size = 4000000
// CHECK-NEXT: @a(%arg0) grid [1, 1, 1] {
// CHECK-NEXT: @b({{.*}} barrier
// CHECK-NEXT: @c({{.*}} barrier
// CHECK-NEXT: @d({{.*}} barrier
func.func @too_large_to_overlap(%x: !one) -> (!one, !one) {
  %0 = tuff_kernel.dispatch @a(%x) grid [1, 1, 1] : (!one) -> !big
  %1 = tuff_kernel.dispatch @b(%0) grid [1, 1, 1] : (!big) -> !one
  %2 = tuff_kernel.dispatch @c(%x) grid [1, 1, 1] : (!one) -> !big
  %3 = tuff_kernel.dispatch @d(%2) grid [1, 1, 1] : (!big) -> !one
  return %1, %3 : !one, !one
}

// First fit in order would leave the first 256 bytes idle, and need 2560.
// CHECK-LABEL: func @by_size
// CHECK-SAME: tuff_kernel.arena_size = 2304
func.func @by_size(%x: !one) -> !one {
  %0 = tuff_kernel.dispatch @k(%x) grid [1, 1, 1] : (!one) -> tensor<64xf32>
  %1 = tuff_kernel.dispatch @k(%0) grid [1, 1, 1] : (tensor<64xf32>) -> tensor<64xf32>
  %2 = tuff_kernel.dispatch @k(%1) grid [1, 1, 1] : (tensor<64xf32>) -> tensor<512xf32>
  %3 = tuff_kernel.dispatch @k(%2) grid [1, 1, 1] : (tensor<512xf32>) -> !one
  return %3 : !one
}

// The runtime spreads an arena that is too large for every device.
// CHECK-LABEL: func @huge
// CHECK-NOT: arena_size
// CHECK-NOT: offset
// CHECK: return
func.func @huge(%x: !one) -> !one {
  %0 = tuff_kernel.dispatch @k(%x) grid [1, 1, 1] : (!one) -> tensor<200000000xf32>
  %1 = tuff_kernel.dispatch @k(%0) grid [1, 1, 1] : (tensor<200000000xf32>) -> tensor<200000000xf32>
  %2 = tuff_kernel.dispatch @k(%1) grid [1, 1, 1] : (tensor<200000000xf32>) -> !one
  return %2 : !one
}
