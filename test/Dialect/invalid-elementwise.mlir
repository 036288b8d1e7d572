// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @unknown_rounding_mode(%x: tensor<4xf32>) {
  // expected-error @below {{one of trunc, floor}}
  %0 = tuff.div %x, %x rounding_mode = "up" : tensor<4xf32>
  return
}

// -----

func.func @function_of_integers(%x: tensor<4xi32>) {
  // expected-error @below {{must be a ranked tensor of f32, f16, bf16 or f64}}
  %0 = tuff.sin %x : tensor<4xi32>
  return
}

// -----

func.func @comparison_of_two_types(%x: tensor<4xf32>, %i: tensor<4xi32>) {
  // expected-error @below {{expects operands of one element type, but got 'f32' and 'i32'}}
  %0 = tuff.lt %x, %i : (tensor<4xf32>, tensor<4xi32>) -> tensor<4xi1>
  return
}

// -----

func.func @choices_of_two_types(%c: tensor<4xi1>, %x: tensor<4xf32>, %i: tensor<4xi32>) {
  // expected-error @below {{expects operands of one element type, but got 'f32' and 'i32'}}
  %0 = tuff.where %c, %x, %i : (tensor<4xi1>, tensor<4xf32>, tensor<4xi32>) -> tensor<4xf32>
  return
}

// -----

func.func @mask_does_not_broadcast(%x: tensor<4xf32>, %m: tensor<3xi1>) {
  // expected-error @below {{cannot broadcast extents 4 and 3}}
  %0 = tuff.masked_fill %x, %m, %x : (tensor<4xf32>, tensor<3xi1>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @negative_tolerance(%x: tensor<4xf32>) {
  // expected-error @below {{expects rtol and atol of at least 0, but got 0.5 and -1.0}}
  %0 = tuff.isclose %x, %x rtol = 0.5 atol = -1 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  return
}
