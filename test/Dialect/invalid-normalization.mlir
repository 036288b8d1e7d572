// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @not_the_last_axes(%x: tensor<4x8xf32>) {
  // expected-error @below {{expects normalized_shape to be one or more last extents of 'tensor<4x8xf32>', but got [4]}}
  %0 = tuff.layer_norm %x normalized_shape = [4] : (tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}

// -----

func.func @bias_shape(%x: tensor<4x8xf32>, %y: tensor<4xf32>) {
  // expected-error @below {{expects bias of shape [8], but got 'tensor<4xf32>'}}
  %0 = tuff.layer_norm %x, none, %y normalized_shape = [8] : (tensor<4x8xf32>, tensor<4xf32>) -> tensor<4x8xf32>
  return
}

// -----

func.func @no_channels(%x: tensor<4xf32>) {
  // expected-error @below {{expects input with a batch and a channel axis}}
  %0 = tuff.group_norm %x num_groups = 1 : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @uneven_groups(%x: tensor<4x6xf32>) {
  // expected-error @below {{expects num_groups to divide the 6 channels, but got 4}}
  %0 = tuff.group_norm %x num_groups = 4 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  return
}

// -----

func.func @no_statistics(%x: tensor<4x6xf32>) {
  // expected-error @below {{needs running_mean and running_var, unless it uses the input's statistics}}
  %0 = tuff.batch_norm %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  return
}

// -----

func.func @unused_statistics(%x: tensor<4x6xf32>, %y: tensor<6xf32>, %z: tensor<6xf32>) {
  // expected-error @below {{'tuff.batch_norm_with_update' takes and updates them}}
  %0 = tuff.batch_norm %x, %y, %z training = true : (tensor<4x6xf32>, tensor<6xf32>, tensor<6xf32>) -> tensor<4x6xf32>
  return
}

// -----

func.func @one_element(%x: tensor<4x6x1xf32>) {
  // expected-error @below {{expects more than one element to take statistics from, but got 'tensor<4x6x1xf32>'}}
  %0 = tuff.instance_norm %x : (tensor<4x6x1xf32>) -> tensor<4x6x1xf32>
  return
}
