// Mistakes in sorts, and in reductions that pick an element.
// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @k_past_extent(%a: tensor<4xf32>) {
  // expected-error @below {{expects k in [0, 4] for 'tensor<4xf32>', but got 5}}
  %0:2 = tuff.topk %a k = 5 : (tensor<4xf32>) -> (tensor<5xf32>, tensor<5xi32>)
  return
}

// -----

func.func @indices_too_narrow(%a: tensor<65536x65536xi8>) {
  // expected-error @below {{expects i64 indices to reach 4294967296, but got i32}}
  %0 = tuff.argmax %a : (tensor<65536x65536xi8>) -> tensor<i32>
  return
}

// -----

func.func @minimum_of_nothing(%a: tensor<0xf32>) {
  // expected-error @below {{has no minimum along the empty axis 0 of 'tensor<0xf32>'}}
  %0:2 = tuff.min_with_indices %a dim = 0 : (tensor<0xf32>) -> (tensor<f32>, tensor<i32>)
  return
}

// -----

func.func @median_of_no_integers(%a: tensor<0xi32>) {
  // expected-error @below {{has no integer median along the empty axis 0}}
  %0 = tuff.median %a : (tensor<0xi32>) -> tensor<i32>
  return
}

// -----

func.func @mean_of_no_integers(%a: tensor<0xi32>) {
  // expected-error @below {{has no integer mean along the empty axis 0}}
  %0 = tuff.mean %a : (tensor<0xi32>) -> tensor<i32>
  return
}
