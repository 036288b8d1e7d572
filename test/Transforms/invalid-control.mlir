// RUN: tuff-opt %s --tuff-form-fusions -split-input-file -verify-diagnostics

func.func @float_scalar(%x: tensor<f32>) {
  // expected-error @below {{expects scalars to be index, i1 or i8 to i64, but got 'f32'; compute with tuff ops}}
  %v = tensor.extract %x[] : tensor<f32>
  return
}

// -----

func.func @element_of_a_vector(%x: tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  // expected-error @below {{expects a tensor of rank 0, but got 'tensor<4xi32>'}}
  %v = tensor.extract %x[%c0] : tensor<4xi32>
  return
}

// -----

func.func @carried_scalar() {
  %c1 = arith.constant 1 : index
  // expected-error @below {{expects only tensors as results, but got 'index'}}
  %r = scf.for %i = %c1 to %c1 step %c1 iter_args(%a = %c1) -> index {
    scf.yield %a : index
  }
  return
}

// -----

func.func @step_of_zero() {
  %c0 = arith.constant 0 : index
  // expected-error @below {{expects a positive step, but got 0}}
  scf.for %i = %c0 to %c0 step %c0 {
  }
  return
}

// -----

func.func @unsigned_order() {
  %c0 = arith.constant 0 : index
  // expected-error @below {{expects one of eq, ne, slt, sle, sgt and sge}}
  %less = arith.cmpi ult, %c0, %c0 : index
  return
}

// -----

func.func @bits() {
  %c0 = arith.constant 0 : i32
  // expected-error @below {{expects i1 operands, but got 'i32'}}
  %both = arith.andi %c0, %c0 : i32
  return
}

// -----

func.func @computed_axis(%x: tensor<4xi32>, %k: tensor<i32>) {
  %v = tensor.extract %k[] : tensor<i32>
  %axis = arith.index_cast %v : i32 to index
  // expected-error @below {{expects a constant axis of 'tensor<4xi32>'}}
  %n = tensor.dim %x, %axis : tensor<4xi32>
  return
}

// -----

func.func @while(%k: tensor<i1>) {
  %go = tensor.extract %k[] : tensor<i1>
  scf.if %go {
    // expected-error @below {{'scf.while' op cannot be compiled}}
    scf.while : () -> () {
      scf.condition(%go)
    } do {
      scf.yield
    }
  }
  return
}
