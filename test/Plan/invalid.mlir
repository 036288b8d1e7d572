// RUN: tuff-opt %s --tuff-plan-memory -split-input-file -verify-diagnostics
// RUN: not tuff-opt %s --tuff-place-barriers -split-input-file 2>&1 | FileCheck %s
// CHECK: has no memory plan; run --tuff-plan-memory first

// expected-error @below {{has a tensor of unknown size: 'tensor<?xf32>'}}
func.func @unbound(%x: tensor<?xf32>) {
  return
}

// -----

func.func @variant_of_nothing(%x: tensor<2xf32>) {
  // expected-error @below {{expects results of launches that only it uses}}
  %y = tuff_kernel.either %x : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @pair_out_of_range(%x: tensor<2xf32>) {
  // expected-error @below {{expects (operand, result) pairs in 'in_place'}}
  %y = tuff_kernel.dispatch @k(%x) grid [1, 1, 1] {in_place = array<i64: 0, 1>}
      : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @not_yet_a_launch(%x: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error @below {{cannot be planned; run --tuff-emit-kernels first}}
  %y = tuff.relu %x : tensor<2xf32>
  return %y : tensor<2xf32>
}
