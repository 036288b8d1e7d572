// RUN: tuff-run %s --check --target=portable | FileCheck %s --check-prefix=FIBONACCI
// RUN: tuff-run %s --check --function=collatz | FileCheck %s --check-prefix=COLLATZ
// RUN: tuff-run %s --check --function=scalars | FileCheck %s --check-prefix=SCALARS
// RUN: tuff-run %s --check --function=guarded | FileCheck %s --check-prefix=GUARDED
// RUN: tuff-run %s --check --function=recurrence
// RUN: tuff-run %s --function=recurrence --report | FileCheck %s --check-prefix=REPORT
// RUN: %exits 1 tuff-run %s --function=no_step 2>&1 | FileCheck %s --check-prefix=STEP
// RUN: %exits 1 tuff-run %s --function=no_step --device=reference 2>&1 | FileCheck %s --check-prefix=STEP

!int = tensor<i32>

// FIBONACCI: result 0: {{.*}} [55]
// FIBONACCI: result 1: {{.*}} [89]
func.func @main() -> (!int, !int) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %zero = tuff.constant dense<0> : !int
  %one = tuff.constant dense<1> : !int
  %r:2 = scf.for %i = %c0 to %c10 step %c1 iter_args(%a = %zero, %b = %one) -> (!int, !int) {
    %sum = tuff.add %a, %b : !int
    scf.yield %b, %sum : !int, !int
  }
  return %r#0, %r#1 : !int, !int
}

// From 6: 3, 10, 5, 16, 8, 4, 2.
// COLLATZ: result 0: {{.*}} [2]
func.func @collatz() -> !int {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c7 = arith.constant 7 : i32
  %six = tuff.constant dense<6> : !int
  %one = tuff.constant dense<1> : !int
  %three = tuff.constant dense<3> : !int
  %r = scf.for %i = %c0 to %c7 step %c1 iter_args(%n = %six) -> !int : i32 {
    %value = tensor.extract %n[] : !int
    %rest = arith.remsi %value, %c2 : i32
    %even = arith.cmpi eq, %rest, %c0 : i32
    %next = scf.if %even -> !int {
      %half = tuff.bitwise_right_shift %n, %one : !int
      scf.yield %half : !int
    } else {
      %triple = tuff.mul %n, %three : !int
      %odd = tuff.add %triple, %one : !int
      scf.yield %odd : !int
    }
    scf.yield %next : !int
  }
  return %r : !int
}

// SCALARS: result 0: {{.*}} [-3]
// SCALARS: result 1: {{.*}} [-4]
// SCALARS: result 2: {{.*}} [-3]
// SCALARS: result 3: {{.*}} [105]
// SCALARS: result 4: {{.*}} [249]
// SCALARS: result 5: {{.*}} [-7]
// SCALARS: result 6: {{.*}} [1]
func.func @scalars() -> (tensor<i8>, tensor<i8>, tensor<i8>, tensor<i8>, !int, tensor<i64>, tensor<i1>) {
  %parts = tuff.constant dense<[-3, -4]> : tensor<2xi8>
  %sum = tuff.sum %parts : (tensor<2xi8>) -> tensor<i8>
  %x = tensor.extract %sum[] : tensor<i8>
  %two = arith.constant 2 : i8
  %truncated = arith.divsi %x, %two : i8
  %floor = arith.floordivsi %x, %two : i8
  %ceiling = arith.ceildivsi %x, %two : i8
  %square = arith.muli %x, %x : i8
  %cube = arith.muli %square, %x : i8
  %less = arith.subi %cube, %square : i8
  %low = arith.minsi %x, %two : i8
  %wrapped = arith.addi %less, %low : i8
  %high = arith.maxsi %wrapped, %two : i8
  %eight = arith.constant 8 : i8
  %hundred = arith.subi %high, %eight : i8
  %unsigned = arith.extui %x : i8 to i32
  %negative = arith.cmpi slt, %x, %two : i8
  %positive = arith.cmpi sge, %x, %two : i8
  %either = arith.ori %negative, %positive : i1
  %both = arith.andi %negative, %positive : i1
  %one = arith.xori %either, %both : i1
  %picked = arith.select %both, %two, %x : i8
  %wide = arith.extsi %picked : i8 to i64
  %0 = tensor.from_elements %truncated : tensor<i8>
  %1 = tensor.from_elements %floor : tensor<i8>
  %2 = tensor.from_elements %ceiling : tensor<i8>
  %3 = tensor.from_elements %hundred : tensor<i8>
  %4 = tensor.from_elements %unsigned : !int
  %5 = tensor.from_elements %wide : tensor<i64>
  %6 = tensor.from_elements %one : tensor<i1>
  return %0, %1, %2, %3, %4, %5, %6
      : tensor<i8>, tensor<i8>, tensor<i8>, tensor<i8>, !int, tensor<i64>, tensor<i1>
}

// The branch that is not taken has an index out of range.
// GUARDED: check: passed
func.func @guarded(%x: tensor<1xf32>, %k: tensor<1xi32>) -> tensor<1xf32> {
  %far = tuff.constant dense<100> : tensor<1xi32>
  %index = tuff.add %k, %far : tensor<1xi32>
  %inside = tuff.lt %index, %k : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi1>
  %flag = tuff.reshape %inside : (tensor<1xi1>) -> tensor<i1>
  %take = tensor.extract %flag[] : tensor<i1>
  %r = scf.if %take -> tensor<1xf32> {
    %y = tuff.index_select %x, %index dim = 0 : (tensor<1xf32>, tensor<1xi32>) -> tensor<1xf32>
    scf.yield %y : tensor<1xf32>
  } else {
    scf.yield %x : tensor<1xf32>
  }
  return %r : tensor<1xf32>
}

// The only transfers write the counter: the state is never copied.
// REPORT: report: {{.*}} 5 transfers
!state = tensor<1x16xf32>
func.func @recurrence(%steps: tensor<5x16xf32>, %w: tensor<16x16xf32>, %start: !state) -> !state {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %length = tensor.dim %steps, %c0 : tensor<5x16xf32>
  %r = scf.for %t = %c0 to %length step %c1 iter_args(%h = %start) -> !state {
    %word = arith.index_cast %t : index to i32
    %scalar = tensor.from_elements %word : !int
    %index = tuff.reshape %scalar : (!int) -> tensor<1xi32>
    %x = tuff.index_select %steps, %index dim = 0 : (tensor<5x16xf32>, tensor<1xi32>) -> !state
    %mixed = tuff.matmul %h, %w : (!state, tensor<16x16xf32>) -> !state
    %sum = tuff.add %mixed, %x : !state
    %next = tuff.sigmoid %sum : !state
    scf.yield %next : !state
  }
  return %r : !state
}

func.func @no_step(%k: !int) -> !int {
  %none = tuff.sub %k, %k : !int
  %step = tensor.extract %none[] : !int
  %end = arith.constant 3 : i32
  // STEP: control-flow.mlir:[[#@LINE+1]]:8: {{.*}}expects a positive step
  %r = scf.for %i = %step to %end step %step iter_args(%a = %k) -> !int : i32 {
    %b = tuff.neg %a : !int
    scf.yield %b : !int
  }
  return %r : !int
}
