// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @no_batch(%x: tensor<3x4x4xf32>, %y: tensor<8x3x3xf32>, %z: tensor<6x3x2x2xf32>) {
  // expected-error @below {{expects input and weight of rank 4}}
  %0 = tuff.deform_conv2d %x, %y, %z : (tensor<3x4x4xf32>, tensor<8x3x3xf32>, tensor<6x3x2x2xf32>) -> tensor<3x4x4xf32>
  return
}

// -----

func.func @offset_extents(%x: tensor<1x3x4x4xf32>, %y: tensor<1x8x4x4xf32>, %z: tensor<6x3x2x2xf32>) {
  // expected-error @below {{expects offset of shape [1, ?, 3, 3]}}
  %0 = tuff.deform_conv2d %x, %y, %z : (tensor<1x3x4x4xf32>, tensor<1x8x4x4xf32>, tensor<6x3x2x2xf32>) -> tensor<1x3x4x4xf32>
  return
}

// -----

func.func @offset_channels(%x: tensor<1x3x4x4xf32>, %y: tensor<1x4x3x3xf32>, %z: tensor<6x3x2x2xf32>) {
  // expected-error @below {{expects offset to have a positive multiple of 8 channels, two per tap}}
  %0 = tuff.deform_conv2d %x, %y, %z : (tensor<1x3x4x4xf32>, tensor<1x4x3x3xf32>, tensor<6x3x2x2xf32>) -> tensor<1x3x4x4xf32>
  return
}

// -----

func.func @offset_groups(%x: tensor<1x3x4x4xf32>, %y: tensor<1x16x3x3xf32>, %z: tensor<6x3x2x2xf32>) {
  // expected-error @below {{expects the offset groups to divide the 3 input channels, but got 2}}
  %0 = tuff.deform_conv2d %x, %y, %z : (tensor<1x3x4x4xf32>, tensor<1x16x3x3xf32>, tensor<6x3x2x2xf32>) -> tensor<1x3x4x4xf32>
  return
}

// -----

func.func @mask_shape(%x: tensor<1x3x4x4xf32>, %y: tensor<1x8x3x3xf32>, %z: tensor<6x3x2x2xf32>, %u: tensor<1x8x3x3xf32>) {
  // expected-error @below {{expects mask of shape [1, 4, 3, 3]}}
  %0 = tuff.deform_conv2d %x, %y, %z, none, %u : (tensor<1x3x4x4xf32>, tensor<1x8x3x3xf32>, tensor<6x3x2x2xf32>, tensor<1x8x3x3xf32>) -> tensor<1x3x4x4xf32>
  return
}

// -----

func.func @gradient_shape(%x: tensor<1x5x3x3xf32>, %y: tensor<1x3x4x4xf32>, %z: tensor<1x8x3x3xf32>, %u: tensor<6x3x2x2xf32>) {
  // expected-error @below {{expects grad_output of shape [1, 6, 3, 3]}}
  %0:5 = tuff.deform_conv2d_backward %x, %y, %z, %u : (tensor<1x5x3x3xf32>, tensor<1x3x4x4xf32>, tensor<1x8x3x3xf32>, tensor<6x3x2x2xf32>) -> (tensor<1x5x3x3xf32>, tensor<1x5x3x3xf32>, tensor<1x5x3x3xf32>, tensor<1x5x3x3xf32>, tensor<1x5x3x3xf32>)
  return
}
