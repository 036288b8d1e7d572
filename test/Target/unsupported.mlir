// RUN: tuff-opt %s --tuff-to-spirv -split-input-file -verify-diagnostics

func.func @double(%x: tensor<4xf64>) -> tensor<4xf64> {
  // expected-error @below {{this op needs f64, which target 'portable' lacks}}
  %y = tuff.neg %x : tensor<4xf64>
  return %y : tensor<4xf64>
}

// -----

func.func @huge(%x: tensor<262145x8192xi8>, %i: tensor<3xi32>) -> tensor<3x8192xi8> {
  // expected-error @below {{needs device addresses, which target 'portable' lacks: its limit is 2^31 elements and 4 GiB}}
  %y = tuff.index_select %x, %i dim = 0 : (tensor<262145x8192xi8>, tensor<3xi32>) -> tensor<3x8192xi8>
  return %y : tensor<3x8192xi8>
}
