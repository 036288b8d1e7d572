// Mistakes in gathers and scatters.
// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @narrow_index(%a: tensor<4xf32>, %b: tensor<2xi16>) {
  // expected-error @below {{must be a ranked tensor of i32 or i64, but got 'tensor<2xi16>'}}
  %0 = tuff.gather %a, %b dim = 0 : (tensor<4xf32>, tensor<2xi16>) -> tensor<2xf32>
  return
}

// -----

func.func @index_of_other_rank(%a: tensor<4x2xf32>, %b: tensor<2xi32>) {
  // expected-error @below {{expects index to have the rank of input, but got 'tensor<2xi32>' and 'tensor<4x2xf32>'}}
  %0 = tuff.gather %a, %b dim = 0 : (tensor<4x2xf32>, tensor<2xi32>) -> tensor<2xf32>
  return
}

// -----

func.func @index_past_input(%a: tensor<4x2xf32>, %b: tensor<1x3xi32>) {
  // expected-error @below {{expects index to be no larger than input along axis 1}}
  %0 = tuff.gather %a, %b dim = 0 : (tensor<4x2xf32>, tensor<1x3xi32>) -> tensor<1x3xf32>
  return
}

// -----

func.func @index_past_src(%a: tensor<4xf32>, %b: tensor<3xi32>, %c: tensor<2xf32>) {
  // expected-error @below {{expects index to be no larger than src along axis 0}}
  %0 = tuff.scatter %a, %b, %c dim = 0 : (tensor<4xf32>, tensor<3xi32>, tensor<2xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @matrix_of_indices(%a: tensor<4xf32>, %b: tensor<2x2xi32>) {
  // expected-error @below {{expects index of rank 0 or 1, but got 'tensor<2x2xi32>'}}
  %0 = tuff.index_select %a, %b dim = 0 : (tensor<4xf32>, tensor<2x2xi32>) -> tensor<4xf32>
  return
}

// -----

func.func @two_from_scalar(%a: tensor<f32>, %b: tensor<2xi32>) {
  // expected-error @below {{expects one index into a scalar, but got 'tensor<2xi32>'}}
  %0 = tuff.index_select %a, %b dim = 0 : (tensor<f32>, tensor<2xi32>) -> tensor<2xf32>
  return
}

// -----

func.func @source_of_other_shape(%a: tensor<4x2xf32>, %b: tensor<3xi32>, %c: tensor<3x1xf32>) {
  // expected-error @below {{expects source of shape [3, 2], but got 'tensor<3x1xf32>'}}
  %0 = tuff.index_add %a, %b, %c dim = 0 : (tensor<4x2xf32>, tensor<3xi32>, tensor<3x1xf32>) -> tensor<4x2xf32>
  return
}

// -----

func.func @negative_alpha(%a: tensor<4xui8>, %b: tensor<3xi32>, %c: tensor<3xui8>) {
  // expected-error @below {{expects alpha to fit 'ui8', but got -1}}
  %0 = tuff.index_add %a, %b, %c dim = 0 alpha = -1 : (tensor<4xui8>, tensor<3xi32>, tensor<3xui8>) -> tensor<4xui8>
  return
}

// -----

func.func @too_many_coordinates(%a: tensor<4xf32>, %b: tensor<3x2xi32>) {
  // expected-error @below {{expects the last extent of indices in [1, 1] for 'tensor<4xf32>', but got 'tensor<3x2xi32>'}}
  %0 = tuff.gather_nd %a, %b : (tensor<4xf32>, tensor<3x2xi32>) -> tensor<3xf32>
  return
}

// -----

func.func @values_of_other_shape(%a: tensor<4x5xf32>, %b: tensor<3x1xi32>, %c: tensor<3xf32>) {
  // expected-error @below {{expects values of shape [3, 5], but got 'tensor<3xf32>'}}
  %0 = tuff.scatter_nd %a, %b, %c : (tensor<4x5xf32>, tensor<3x1xi32>, tensor<3xf32>) -> tensor<4x5xf32>
  return
}

// -----

func.func @table_is_vector(%a: tensor<3xi32>, %b: tensor<4xf32>) {
  // expected-error @below {{expects weight of rank 2, but got 'tensor<4xf32>'}}
  %0 = tuff.embedding %a, %b : (tensor<3xi32>, tensor<4xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @padding_past_table(%a: tensor<3x2xf32>, %b: tensor<3xi32>) {
  // expected-error @below {{expects padding_idx in [-1, 4), but got 4}}
  %0 = tuff.embedding_backward %a, %b num_weights = 4 padding_idx = 4 : (tensor<3x2xf32>, tensor<3xi32>) -> tensor<4x2xf32>
  return
}
