// RUN: tuff-opt %s --tuff-plan-memory --tuff-place-barriers | FileCheck %s

!t = tensor<100xf32>
!square = tensor<10x10xf32>
!n = tensor<?xf32, #tuff.extents<n>>

// The argument is never overwritten, and all else happens in the result.
// CHECK-LABEL: func @in_place
// CHECK-SAME: arena_size = 0
// CHECK-COUNT-3: buffers = array<i64: 1>
func.func @in_place(%x: !t) -> !square {
  %0 = tuff_kernel.dispatch @k(%x) grid [1, 1, 1] {in_place = array<i64: 0, 0>} : (!t) -> !t
  %1 = tuff.reshape %0 : (!t) -> !square
  %2 = tuff_kernel.dispatch @k(%1) grid [1, 1, 1] {in_place = array<i64: 0, 0>} : (!square) -> !square
  %3 = tuff_kernel.dispatch @k(%2) grid [1, 1, 1] {in_place = array<i64: 0, 0>} : (!square) -> !t
  %4 = tuff.reshape %3 : (!t) -> !square
  return %4 : !square
}

// The launch reads the same bytes a second time, and not element by element.
// CHECK-LABEL: func @read_twice
// CHECK-SAME: arena_size = 512
func.func @read_twice(%x: !t) -> !t {
  %0 = tuff_kernel.dispatch @k(%x) grid [1, 1, 1] : (!t) -> !t
  %1 = tuff.reshape %0 : (!t) -> !square
  %2 = tuff_kernel.dispatch @k(%0, %1) grid [1, 1, 1] {in_place = array<i64: 0, 0>} : (!t, !square) -> !t
  return %2 : !t
}

// CHECK-LABEL: func @copies
// CHECK-DAG: tuff.reshape %arg0 {tuff_kernel.buffers = array<i64: 1>}
// CHECK-DAG: @k(%arg0) {{.*}}buffers = array<i64: 2>}
// CHECK: tuff.reshape {{.*}} {tuff_kernel.barrier, tuff_kernel.buffers = array<i64: 3>}
func.func @copies(%x: !t) -> (!t, !t, !t) {
  %0 = tuff_kernel.dispatch @k(%x) grid [1, 1, 1] : (!t) -> !t
  return %x, %0, %0 : !t, !t, !t
}

// The update waits for the other reader of the argument that it may overwrite.
// CHECK-LABEL: func @donated
// CHECK-SAME: {kind = "result", overwrites = 0 : i64}, {kind = "result"}
// CHECK-NEXT: @reader
// CHECK-NEXT: @update{{.*}} barrier
func.func @donated(%x: !t {tuff.donate}) -> (!t, !square) {
  %0 = tuff_kernel.dispatch @update(%x) grid [1, 1, 1] {in_place = array<i64: 0, 0>} : (!t) -> !t
  %1 = tuff_kernel.dispatch @reader(%x) grid [1, 1, 1] : (!t) -> !square
  return %0, %1 : !t, !square
}

// CHECK-LABEL: func @donated_but_shifted
// CHECK-NOT: overwrites
// CHECK: return
func.func @donated_but_shifted(%x: !t {tuff.donate}) -> !t {
  %0 = tuff_kernel.dispatch @shift(%x) grid [1, 1, 1] : (!t) -> !t
  return %0 : !t
}

// Variants share their result with no barrier, and scratch has a condition.
// CHECK-LABEL: func @variants
// CHECK-SAME: size = #tuff.extents<4000>, when = #tuff.extents<n - 9>}
// CHECK-NEXT: @small{{.*}}] {tuff_kernel.buffers = array<i64: 1>}
// CHECK-NEXT: @medium{{.*}}] {tuff_kernel.buffers = array<i64: 1>}
// CHECK-NEXT: @large{{.*}}] {tuff_kernel.buffers = array<i64: 2>}
// CHECK-NEXT: @merge{{.*}} barrier {tuff_kernel.buffers = array<i64: 1>}
func.func @variants(%x: !n) -> !n {
  %0 = tuff_kernel.dispatch @small(%x) grid [1, 1, 1] when [4 - n] : (!n) -> !n
  %1 = tuff_kernel.dispatch @medium(%x) grid [1, 1, 1] when [n - 5, 8 - n] : (!n) -> !n
  %2 = tuff_kernel.dispatch @large(%x) grid [1, 1, 1] when [n - 9] : (!n) -> tensor<1000xf32>
  %3 = tuff_kernel.dispatch @merge(%2) grid [1, 1, 1] when [n - 9] : (tensor<1000xf32>) -> !n
  %4 = tuff_kernel.either %0, %1, %3 : (!n, !n, !n) -> !n
  return %4 : !n
}

// The first carried value is updated in place, and the second has a spare.
// CHECK-LABEL: func @loop
// CHECK-SAME: arena_size = 512
// CHECK-NOT: tuff.reshape
// CHECK: } {in_place = array<i64: 3, 0>, tuff_kernel.buffers = array<i64: 1, 2, 3, 5, 4, 6, -1, 7>}
func.func @loop(%x: !t) -> (!t, !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %r:2 = scf.for %i = %c0 to %c9 step %c1 iter_args(%a = %x, %b = %x) -> (!t, !t) {
    %0 = tuff_kernel.dispatch @k(%a) grid [1, 1, 1] {in_place = array<i64: 0, 0>} : (!t) -> !t
    %1 = tuff_kernel.dispatch @shift(%b) grid [1, 1, 1] : (!t) -> !t
    scf.yield %0, %1 : !t, !t
  }
  return %r#0, %r#1 : !t, !t
}
