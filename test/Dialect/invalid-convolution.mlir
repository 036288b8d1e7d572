// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @input_rank(%x: tensor<5xf32>, %w: tensor<4x3x2xf32>) {
  // expected-error @below {{expects input of rank 3, or 2 without a batch axis}}
  %0 = tuff.conv_transpose1d %x, %w : (tensor<5xf32>, tensor<4x3x2xf32>) -> tensor<1x3x6xf32>
  return
}

// -----

func.func @weight_type(%x: tensor<1x4x5xf32>, %w: tensor<4x3x2xf16>) {
  // expected-error @below {{expects operands of one element type, but got 'f32' and 'f16'}}
  %0 = tuff.conv_transpose1d %x, %w : (tensor<1x4x5xf32>, tensor<4x3x2xf16>) -> tensor<1x3x6xf32>
  return
}

// -----

func.func @weight_rank(%x: tensor<1x4x5xf32>, %w: tensor<4xf32>) {
  // expected-error @below {{expects weight of rank 3 with no empty kernel axis, but got 'tensor<4xf32>'}}
  %0 = tuff.conv_transpose1d %x, %w : (tensor<1x4x5xf32>, tensor<4xf32>) -> tensor<1x3x6xf32>
  return
}

// -----

func.func @empty_kernel(%x: tensor<1x4x5xf32>, %w: tensor<4x3x0xf32>) {
  // expected-error @below {{expects weight of rank 3 with no empty kernel axis}}
  %0 = tuff.conv_transpose1d %x, %w : (tensor<1x4x5xf32>, tensor<4x3x0xf32>) -> tensor<1x3x6xf32>
  return
}

// -----

func.func @weight_with_outputs_first(%x: tensor<1x4x5xf32>, %w: tensor<3x4x2xf32>) {
  // expected-error @below {{expects the first axis of weight to match the 4 input channels, but got 'tensor<3x4x2xf32>'}}
  %0 = tuff.conv_transpose1d %x, %w : (tensor<1x4x5xf32>, tensor<3x4x2xf32>) -> tensor<1x3x6xf32>
  return
}

// -----

func.func @zero_groups(%x: tensor<1x4x5xf32>, %w: tensor<4x3x2xf32>) {
  // expected-error @below {{expects groups in [1, 2147483647], but got 0}}
  %0 = tuff.conv_transpose1d %x, %w groups = 0 : (tensor<1x4x5xf32>, tensor<4x3x2xf32>) -> tensor<1x3x6xf32>
  return
}

// -----

func.func @uneven_groups(%x: tensor<1x4x5xf32>, %w: tensor<4x3x2xf32>) {
  // expected-error @below {{expects groups to divide the 4 input channels, but got 3}}
  %0 = tuff.conv_transpose1d %x, %w groups = 3 : (tensor<1x4x5xf32>, tensor<4x3x2xf32>) -> tensor<1x3x6xf32>
  return
}

// -----

func.func @bias_for_one_group(%x: tensor<1x4x5xf32>, %w: tensor<4x3x2xf32>, %b: tensor<3xf32>) {
  // expected-error @below {{expects bias of shape [6], one per output channel, but got 'tensor<3xf32>'}}
  %0 = tuff.conv_transpose1d %x, %w, %b groups = 2 : (tensor<1x4x5xf32>, tensor<4x3x2xf32>, tensor<3xf32>) -> tensor<1x3x6xf32>
  return
}

// -----

func.func @zero_stride(%x: tensor<1x4x5xf32>, %w: tensor<4x3x2xf32>) {
  // expected-error @below {{expects stride in [1, 2147483647], but got 0}}
  %0 = tuff.conv_transpose1d %x, %w stride = 0 : (tensor<1x4x5xf32>, tensor<4x3x2xf32>) -> tensor<1x3x6xf32>
  return
}

// -----

func.func @negative_output_padding(%x: tensor<1x4x5xf32>, %w: tensor<4x3x2xf32>) {
  // expected-error @below {{expects output_padding in [0, 2147483647], but got -1}}
  %0 = tuff.conv_transpose1d %x, %w output_padding = -1 : (tensor<1x4x5xf32>, tensor<4x3x2xf32>) -> tensor<1x3x6xf32>
  return
}

// -----

func.func @wide_output_padding(%x: tensor<1x4x5xf32>, %w: tensor<4x3x2xf32>) {
  // expected-error @below {{expects output_padding below stride (2) or dilation (1), but got 2}}
  %0 = tuff.conv_transpose1d %x, %w stride = 2 output_padding = 2 : (tensor<1x4x5xf32>, tensor<4x3x2xf32>) -> tensor<1x3x6xf32>
  return
}

// -----

func.func @no_output(%x: tensor<1x4x5xf32>, %w: tensor<4x3x2xf32>) {
  // expected-error @below {{leaves no output along spatial axis 0: padding removes 6 of 6 elements}}
  %0 = tuff.conv_transpose1d %x, %w padding = 3 : (tensor<1x4x5xf32>, tensor<4x3x2xf32>) -> tensor<1x3x6xf32>
  return
}

// -----

func.func @extent_overflows(%x: tensor<1x4x1099511627776xf32>, %w: tensor<4x3x2xf32>) {
  // expected-error @below {{has an output extent that overflows along spatial axis 0}}
  %0 = tuff.conv_transpose1d %x, %w stride = 2147483647 : (tensor<1x4x1099511627776xf32>, tensor<4x3x2xf32>) -> tensor<1x3x6xf32>
  return
}

// -----

func.func @channels_overflow(%x: tensor<1x0x5xf32>, %w: tensor<0x1099511627776x2xf32>) {
  // expected-error @below {{has a count of output channels that overflows}}
  %0 = tuff.conv_transpose1d %x, %w groups = 2147483647 : (tensor<1x0x5xf32>, tensor<0x1099511627776x2xf32>) -> tensor<1x3x6xf32>
  return
}

// -----

func.func @result_shape(%x: tensor<1x4x5xf32>, %w: tensor<4x3x2xf32>) {
  // expected-error @below {{expects result type 'tensor<1x3x10xf32>', but got 'tensor<1x3x6xf32>'}}
  %0 = tuff.conv_transpose1d %x, %w stride = 2 : (tensor<1x4x5xf32>, tensor<4x3x2xf32>) -> tensor<1x3x6xf32>
  return
}

// -----

func.func @channels_of_a_group(%x: tensor<1x4x5xf32>, %y: tensor<6x4x2xf32>) {
  // expected-error @below {{expects the second axis of weight to match the 2 input channels of a group, but got 'tensor<6x4x2xf32>'}}
  %0 = tuff.conv1d %x, %y groups = 2 : (tensor<1x4x5xf32>, tensor<6x4x2xf32>) -> tensor<1x4x5xf32>
  return
}

// -----

func.func @groups_of_outputs(%x: tensor<1x4x5xf32>, %y: tensor<3x2x2xf32>) {
  // expected-error @below {{expects groups to divide the 3 output channels, but got 2}}
  %0 = tuff.conv1d %x, %y groups = 2 : (tensor<1x4x5xf32>, tensor<3x2x2xf32>) -> tensor<1x4x5xf32>
  return
}

// -----

func.func @window_past_input(%x: tensor<1x4x5xf32>, %y: tensor<3x4x4xf32>) {
  // expected-error @below {{leaves no output along spatial axis 0: the window spans 7, but the padded input only 5}}
  %0 = tuff.conv1d %x, %y dilation = 2 : (tensor<1x4x5xf32>, tensor<3x4x4xf32>) -> tensor<1x4x5xf32>
  return
}

// -----

func.func @window_overflows(%x: tensor<1x1x5xf32>, %y: tensor<1x1x1099511627776xf32>) {
  // expected-error @below {{has a window that overflows along spatial axis 0}}
  %0 = tuff.conv1d %x, %y dilation = 2147483647 : (tensor<1x1x5xf32>, tensor<1x1x1099511627776xf32>) -> tensor<1x1x5xf32>
  return
}

// -----

func.func @backward_weight_rank(%x: tensor<1x3x4xf32>, %y: tensor<1x4x5xf32>, %z: tensor<3x4xf32>) {
  // expected-error @below {{expects weight of rank 3, 4 or 5, but got 'tensor<3x4xf32>'}}
  %0:3 = tuff.convolution_backward %x, %y, %z : (tensor<1x3x4xf32>, tensor<1x4x5xf32>, tensor<3x4xf32>) -> (tensor<1x3x4xf32>, tensor<1x3x4xf32>, tensor<1x3x4xf32>)
  return
}

// -----

func.func @backward_output_padding(%x: tensor<1x3x4xf32>, %y: tensor<1x4x5xf32>, %z: tensor<3x4x2xf32>) {
  // expected-error @below {{expects output_padding only with transposed, but got [1]}}
  %0:3 = tuff.convolution_backward %x, %y, %z output_padding = 1 : (tensor<1x3x4xf32>, tensor<1x4x5xf32>, tensor<3x4x2xf32>) -> (tensor<1x3x4xf32>, tensor<1x3x4xf32>, tensor<1x3x4xf32>)
  return
}

// -----

func.func @backward_gradient_shape(%x: tensor<1x3x5xf32>, %y: tensor<1x4x5xf32>, %z: tensor<3x4x2xf32>) {
  // expected-error @below {{expects grad_output of shape [1, 3, 4], but got 'tensor<1x3x5xf32>'}}
  %0:3 = tuff.convolution_backward %x, %y, %z : (tensor<1x3x5xf32>, tensor<1x4x5xf32>, tensor<3x4x2xf32>) -> (tensor<1x3x5xf32>, tensor<1x3x5xf32>, tensor<1x3x5xf32>)
  return
}
