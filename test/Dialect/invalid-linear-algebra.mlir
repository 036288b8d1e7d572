// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @dot_of_matrix(%a: tensor<2x3xf32>, %b: tensor<3xf32>) {
  // expected-error @below {{expects input of rank 1, but got 'tensor<2x3xf32>'}}
  %0 = tuff.dot %a, %b : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @short_vector(%a: tensor<2x3xf32>, %b: tensor<2xf32>) {
  // expected-error @below {{expects vec of shape [3] for 'tensor<2x3xf32>', but got [2]}}
  %0 = tuff.mv %a, %b : (tensor<2x3xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @cross_in_a_plane(%a: tensor<4x2xf32>, %b: tensor<4x2xf32>) {
  // expected-error @below {{expects extent 3 along dim, but got 'tensor<4x2xf32>' and 'tensor<4x2xf32>'}}
  %0 = tuff.cross %a, %b : (tensor<4x2xf32>, tensor<4x2xf32>) -> tensor<4x2xf32>
  return
}

// -----

func.func @one_axis_twice(%a: tensor<3x3xf32>) {
  // expected-error @below {{expects dim1 and dim2 to name two axes, but got -1 and 1}}
  %0 = tuff.diagonal %a dim1 = -1 : (tensor<3x3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @diag_of_batch(%a: tensor<2x3x3xf32>) {
  // expected-error @below {{expects input of rank 1 to 2, but got 'tensor<2x3x3xf32>'}}
  %0 = tuff.diag %a : (tensor<2x3x3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @nan_order(%a: tensor<3xf32>) {
  // expected-error @below {{expects ord not to be NaN}}
  %0 = tuff.vector_norm %a ord = nan : (tensor<3xf32>) -> tensor<f32>
  return
}

// -----

func.func @maximum_of_nothing(%a: tensor<0xf32>) {
  // expected-error @below {{has no norm of order inf along the empty axis 0 of 'tensor<0xf32>'}}
  %0 = tuff.vector_norm %a ord = inf : (tensor<0xf32>) -> tensor<f32>
  return
}

// -----

func.func @too_few_weights(%a: tensor<2x5xf32>, %b: tensor<4xi32>) {
  // expected-error @below {{expects weights of shape [5], but got [4]}}
  %0 = tuff.cov %a, %b : (tensor<2x5xf32>, tensor<4xi32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @det_of_vector(%a: tensor<3xf32>) {
  // expected-error @below {{expects input of rank 2 or more, but got 'tensor<3xf32>'}}
  %0 = tuff.det %a : (tensor<3xf32>) -> tensor<f32>
  return
}

// -----

func.func @det_of_rectangle(%a: tensor<3x2xf32>) {
  // expected-error @below {{expects square matrices, but got 'tensor<3x2xf32>'}}
  %0 = tuff.det %a : (tensor<3x2xf32>) -> tensor<f32>
  return
}

// -----

func.func @too_many_steps(%a: tensor<257x257xf32>) {
  // expected-error @below {{expects at most 256 rows or columns, but got 'tensor<257x257xf32>'}}
  %0 = tuff.det %a : (tensor<257x257xf32>) -> tensor<f32>
  return
}
