// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @no_spatial_axis(%x: tensor<2x3xf32>) {
  // expected-error @below {{expects input of rank 3, 4 or 5, but got 'tensor<2x3xf32>'}}
  %0 = tuff.interpolate %x size = 4 : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @rank_of_mode(%x: tensor<1x2x3xf32>) {
  // expected-error @below {{expects input of rank 4 for mode "bilinear"}}
  %0 = tuff.interpolate %x size = 4 mode = "bilinear" : (tensor<1x2x3xf32>) -> tensor<1x2x3xf32>
  return
}

// -----

func.func @blending_integers(%x: tensor<1x2x3xi32>) {
  // expected-error @below {{expects a float input for mode "linear"}}
  %0 = tuff.interpolate %x size = 4 mode = "linear" : (tensor<1x2x3xi32>) -> tensor<1x2x3xi32>
  return
}

// -----

func.func @aligned_nearest(%x: tensor<1x2x3xf32>) {
  // expected-error @below {{takes no align_corners with mode "nearest"}}
  %0 = tuff.interpolate %x size = 4 align_corners = true : (tensor<1x2x3xf32>) -> tensor<1x2x3xf32>
  return
}

// -----

func.func @antialiased_nearest(%x: tensor<1x2x3xf32>) {
  // expected-error @below {{takes no antialias with mode "nearest"}}
  %0 = tuff.interpolate %x size = 4 antialias = true : (tensor<1x2x3xf32>) -> tensor<1x2x3xf32>
  return
}

// -----

func.func @aliased_lanczos(%x: tensor<1x2x3x3xf32>) {
  // expected-error @below {{needs antialias with mode "lanczos"}}
  %0 = tuff.interpolate %x size = 4 mode = "lanczos" : (tensor<1x2x3x3xf32>) -> tensor<1x2x3x3xf32>
  return
}

// -----

func.func @count_of_factors(%x: tensor<1x2x3xf32>) {
  // expected-error @below {{expects scale_factor to have one entry per spatial axis (1), but got 2}}
  %0 = tuff.interpolate %x scale_factor = [2, 2] : (tensor<1x2x3xf32>) -> tensor<1x2x3xf32>
  return
}

// -----

func.func @scaled_to_nothing(%x: tensor<1x2x3xf32>) {
  // expected-error @below {{expects scale_factor to take the extent 3 into [1, 16777216], but got 0.25}}
  %0 = tuff.interpolate %x scale_factor = 0.25 : (tensor<1x2x3xf32>) -> tensor<1x2x3xf32>
  return
}

// -----

func.func @size_and_factor(%x: tensor<1x2x3xf32>) {
  // expected-error @below {{expects size or scale_factor, but got both}}
  %0 = tuff.interpolate %x size = 6 scale_factor = 2 : (tensor<1x2x3xf32>) -> tensor<1x2x3xf32>
  return
}

// -----

func.func @no_size(%x: tensor<1x2x3xf32>) {
  // expected-error @below {{expects size or scale_factor, but got neither}}
  %0 = tuff.interpolate %x : (tensor<1x2x3xf32>) -> tensor<1x2x3xf32>
  return
}

// -----

func.func @nothing_to_recompute(%x: tensor<1x2x3xf32>) {
  // expected-error @below {{takes recompute_scale_factor only with a scale_factor}}
  %0 = tuff.interpolate %x size = 6 recompute_scale_factor = true : (tensor<1x2x3xf32>) -> tensor<1x2x3xf32>
  return
}

// -----

func.func @too_long(%x: tensor<1x2x3xf32>) {
  // expected-error @below {{expects spatial extents in [1, 16777216], but got 16777217}}
  %0 = tuff.interpolate %x size = 16777217 : (tensor<1x2x3xf32>) -> tensor<1x2x3xf32>
  return
}

// -----

func.func @gradient_shape(%x: tensor<1x2x7xf32>, %y: tensor<1x2x3xf32>) {
  // expected-error @below {{expects grad_output of shape [1, 2, 6]}}
  %0 = tuff.interpolate_backward %x, %y scale_factor = 2 : (tensor<1x2x7xf32>, tensor<1x2x3xf32>) -> tensor<1x2x7xf32>
  return
}

// -----

func.func @sampling_a_line(%x: tensor<1x2x3xf32>, %y: tensor<1x4x1xf32>) {
  // expected-error @below {{expects input of rank 4 or 5}}
  %0 = tuff.grid_sample %x, %y : (tensor<1x2x3xf32>, tensor<1x4x1xf32>) -> tensor<1x2x3xf32>
  return
}

// -----

func.func @bicubic_volume(%x: tensor<1x2x3x3x3xf32>, %y: tensor<1x4x4x4x3xf32>) {
  // expected-error @below {{expects input of rank 4 for mode "bicubic"}}
  %0 = tuff.grid_sample %x, %y mode = "bicubic" : (tensor<1x2x3x3x3xf32>, tensor<1x4x4x4x3xf32>) -> tensor<1x2x3x3x3xf32>
  return
}

// -----

func.func @grid_shape(%x: tensor<1x2x3x3xf32>, %y: tensor<1x4x4x3xf32>) {
  // expected-error @below {{expects grid of shape [1, ?, ?, 2]}}
  %0 = tuff.grid_sample %x, %y : (tensor<1x2x3x3xf32>, tensor<1x4x4x3xf32>) -> tensor<1x2x3x3xf32>
  return
}

// -----

func.func @size_without_channels(%x: tensor<1x2x3xf32>) {
  // expected-error @below {{expects size to have 4 or 5 entries, but got 2}}
  %0 = tuff.affine_grid %x size = [4, 4] : (tensor<1x2x3xf32>) -> tensor<1x2x3xf32>
  return
}

// -----

func.func @theta_shape(%x: tensor<1x3x3xf32>) {
  // expected-error @below {{expects theta of shape [1, 2, 3]}}
  %0 = tuff.affine_grid %x size = [1, 1, 4, 4] : (tensor<1x3x3xf32>) -> tensor<1x3x3xf32>
  return
}
