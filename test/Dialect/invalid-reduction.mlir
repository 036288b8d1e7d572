// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @dim_past_rank(%x: tensor<2x3xf32>) {
  // expected-error @below {{expects dim in [-2, 2) for 'tensor<2x3xf32>', but got -3}}
  %0 = tuff.sum %x dim = [0, -3] : (tensor<2x3xf32>) -> tensor<f32>
  return
}

// -----

func.func @axis_named_twice(%x: tensor<2x3xf32>) {
  // expected-error @below {{expects dim to name each axis once, but got [1, -1]}}
  %0 = tuff.sum %x dim = [1, -1] : (tensor<2x3xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @axis_kept_without_keepdim(%x: tensor<2x3xf32>) {
  // expected-error @below {{expects result type 'tensor<2xf32>'}}
  %0 = tuff.sum %x dim = 1 : (tensor<2x3xf32>) -> tensor<2x1xf32>
  return
}

// -----

func.func @maximum_of_nothing(%x: tensor<2x0xf32>) {
  // expected-error @below {{has no maximum along the empty axis 1 of 'tensor<2x0xf32>'}}
  %0 = tuff.amax %x dim = 1 : (tensor<2x0xf32>) -> tensor<2xf32>
  return
}
