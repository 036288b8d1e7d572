// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @fill_too_large() {
  // expected-error @below {{fill_value}}
  %0 = tuff.full fill_value = 300 : tensor<2xi8>
  return
}

// -----

func.func @endless_range() {
  // expected-error @below {{expects finite numbers, but got start 0, end inf and step 1}}
  %0 = tuff.arange end = inf : tensor<4xf32>
  return
}

// -----

func.func @fractional_integers() {
  // expected-error @below {{expects integers for an integer result, but got start 0, end 2 and step 0.5}}
  %0 = tuff.arange end = 2 step = 0.5 : tensor<4xi32>
  return
}

// -----

func.func @step_leads_away() {
  // expected-error @below {{expects a step that leads from start toward end, but got start 0, end 4 and step -1}}
  %0 = tuff.arange end = 4 step = -1 : tensor<4xf32>
  return
}

// -----

func.func @zero_step() {
  // expected-error @below {{expects a step that leads from start toward end, but got start 0, end 4 and step 0}}
  %0 = tuff.arange end = 4 step = 0 : tensor<4xf32>
  return
}

// -----

func.func @too_many_steps() {
  // expected-error @below {{expects at most 2^53 steps}}
  %0 = tuff.arange end = 1.0e30 : tensor<4xf32>
  return
}

// -----

func.func @identity_vector() {
  // expected-error @below {{expects a result of rank 2, but got 'tensor<4xf32>'}}
  %0 = tuff.eye : tensor<4xf32>
  return
}

// -----

func.func @no_classes(%i: tensor<3xi32>) {
  // expected-error @below {{expects num_classes in [1, 2147483647], but got 0}}
  %0 = tuff.one_hot %i num_classes = 0 : (tensor<3xi32>) -> tensor<3x0xi32>
  return
}

// -----

func.func @classes_past_rank(%i: tensor<3xi32>) {
  // expected-error @below {{expects dim in [-2, 2), but got 2}}
  %0 = tuff.one_hot_fill %i num_classes = 2 dim = 2 : (tensor<3xi32>) -> tensor<3x2xi32>
  return
}

// -----

func.func @grid_miscounts_axes() {
  // expected-error @below {{expects a result whose last extent counts the axes before it, but got 'tensor<4x5x3xi32>'}}
  %0 = tuff.cartesian_grid : tensor<4x5x3xi32>
  return
}

// -----

func.func @too_few_grids(%x: tensor<4xf32>) {
  // expected-error @below {{expects 1 to 8 operands and as many results, but got 2 and 1}}
  %0 = tuff.meshgrid %x, %x : (tensor<4xf32>, tensor<4xf32>) -> tensor<4x4xf32>
  return
}

// -----

func.func @grid_of_a_matrix(%x: tensor<2x2xf32>) {
  // expected-error @below {{expects operands of rank 0 or 1, but got 'tensor<2x2xf32>'}}
  %0 = tuff.meshgrid %x : tensor<2x2xf32>
  return
}
