// Mistakes in matrix products.
// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @scalar_operand(%a: tensor<f32>, %b: tensor<2xf32>) {
  // expected-error @below {{expects input of rank 1 to 8, but got 'tensor<f32>'}}
  %0 = tuff.matmul %a, %b : (tensor<f32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @inner_extents_differ(%a: tensor<2x3xf32>, %b: tensor<4x5xf32>) {
  // expected-error @below {{expects equal inner extents, but got 3 in 'tensor<2x3xf32>' and 4 in 'tensor<4x5xf32>'}}
  %0 = tuff.matmul %a, %b : (tensor<2x3xf32>, tensor<4x5xf32>) -> tensor<2x5xf32>
  return
}

// -----

func.func @batches_differ(%a: tensor<2x1x1xf32>, %b: tensor<3x1x1xf32>) {
  // expected-error @below {{cannot broadcast extents 2 and 3}}
  %0 = tuff.matmul %a, %b : (tensor<2x1x1xf32>, tensor<3x1x1xf32>) -> tensor<3x1x1xf32>
  return
}

// -----

func.func @bmm_broadcasts(%a: tensor<1x2x2xf32>, %b: tensor<3x2x2xf32>) {
  // expected-error @below {{expects batches of one size}}
  %0 = tuff.bmm %a, %b : (tensor<1x2x2xf32>, tensor<3x2x2xf32>) -> tensor<3x2x2xf32>
  return
}

// -----

func.func @bias_of_other_length(%a: tensor<2x3xf32>, %b: tensor<4x3xf32>, %c: tensor<3xf32>) {
  // expected-error @below {{expects bias that broadcasts to [2, 4], but got 'tensor<3xf32>'}}
  %0 = tuff.linear %a, %b, %c : (tensor<2x3xf32>, tensor<4x3xf32>, tensor<3xf32>) -> tensor<2x4xf32>
  return
}

// -----

func.func @rows_differ(%a: tensor<2x4xf32>, %b: tensor<5x3xf32>) {
  // expected-error @below {{expects grad_output of shape [5, 4], but got 'tensor<2x4xf32>'}}
  %0 = tuff.linear_backward_weight %a, %b : (tensor<2x4xf32>, tensor<5x3xf32>) -> tensor<4x3xf32>
  return
}
