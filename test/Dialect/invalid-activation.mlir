// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @unknown_approximation(%x: tensor<4xf32>) {
  // expected-error @below {{expects approximate to be "none" or "tanh", but got "erf"}}
  %0 = tuff.gelu %x approximate = "erf" : tensor<4xf32>
  return
}

// -----

func.func @weight_of_rank_2(%x: tensor<1x1xf32>, %w: tensor<1x1xf32>) {
  // expected-error @below {{expects weight of rank 0 or 1}}
  %0 = tuff.prelu %x, %w : tensor<1x1xf32>
  return
}

// -----

func.func @slope_count(%x: tensor<2x3xf32>, %w: tensor<2xf32>) {
  // expected-error @below {{expects weight to hold 1 slope or one per channel (3), but got 2}}
  %0 = tuff.prelu %x, %w : (tensor<2x3xf32>, tensor<2xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @slope_type(%x: tensor<3xf32>, %w: tensor<f16>) {
  // expected-error @below {{expects operands of one element type}}
  %0 = tuff.prelu %x, %w : (tensor<3xf32>, tensor<f16>) -> tensor<3xf32>
  return
}

// -----

func.func @dim_past_rank(%x: tensor<8x10xf32>) {
  // expected-error @below {{expects dim in [-2, 2) for 'tensor<8x10xf32>', but got 2}}
  %0 = tuff.softmax %x dim = 2 : tensor<8x10xf32>
  return
}

// -----

func.func @dim_of_a_scalar(%x: tensor<f32>) {
  // expected-error @below {{expects dim in [-1, 1) for 'tensor<f32>', but got -2}}
  %0 = tuff.softmin %x dim = -2 : tensor<f32>
  return
}

// -----

func.func @crossed_bounds(%x: tensor<4xf32>) {
  // expected-error @below {{expects min_val <= max_val, but got 2.0 and 1.0}}
  %0 = tuff.hardtanh %x min_val = 2 : tensor<4xf32>
  return
}

// -----

func.func @zero_alpha(%x: tensor<4xf32>) {
  // expected-error @below {{expects alpha other than 0}}
  %0 = tuff.celu %x alpha = 0 : tensor<4xf32>
  return
}

// -----

func.func @negative_lambd(%x: tensor<4xf32>) {
  // expected-error @below {{expects lambd of at least 0, but got -1.0}}
  %0 = tuff.softshrink %x lambd = -1 : tensor<4xf32>
  return
}

// -----

func.func @odd_halves(%x: tensor<5xf32>) {
  // expected-error @below {{expects an even extent along dim -1, but got 'tensor<5xf32>'}}
  %0 = tuff.glu %x : (tensor<5xf32>) -> tensor<2xf32>
  return
}
