// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @input_rank(%x: tensor<1x8xf32>) {
  // expected-error @below {{expects input of rank 4, or 3 without a batch axis, but got 'tensor<1x8xf32>'}}
  %0 = tuff.max_pool2d %x kernel_size = 2 : (tensor<1x8xf32>) -> tensor<1x4xf32>
  return
}

// -----

func.func @empty_spatial_axis(%x: tensor<1x0xf32>) {
  // expected-error @below {{expects input with no empty spatial axis}}
  %0 = tuff.adaptive_avg_pool1d %x output_size = 1 : (tensor<1x0xf32>) -> tensor<1x1xf32>
  return
}

// -----

func.func @list_length(%x: tensor<1x8xf32>) {
  // expected-error @below {{expects kernel_size to have one entry per spatial axis (1), but got 2}}
  %0 = tuff.max_pool1d %x kernel_size = [2, 2] : (tensor<1x8xf32>) -> tensor<1x4xf32>
  return
}

// -----

func.func @empty_kernel(%x: tensor<1x8xf32>) {
  // expected-error @below {{expects kernel_size in [1, 2147483647], but got 0}}
  %0 = tuff.max_pool1d %x kernel_size = 0 : (tensor<1x8xf32>) -> tensor<1x4xf32>
  return
}

// -----

func.func @absurd_stride(%x: tensor<1x8xf32>) {
  // expected-error @below {{expects stride in [1, 2147483647], but got 2147483648}}
  %0 = tuff.max_pool1d %x kernel_size = 2 stride = 2147483648 : (tensor<1x8xf32>) -> tensor<1x4xf32>
  return
}

// -----

func.func @zero_dilation(%x: tensor<1x8xf32>) {
  // expected-error @below {{expects dilation in [1, 2147483647], but got 0}}
  %0 = tuff.max_pool1d %x kernel_size = 2 dilation = 0 : (tensor<1x8xf32>) -> tensor<1x4xf32>
  return
}

// -----

func.func @negative_padding(%x: tensor<1x8xf32>) {
  // expected-error @below {{expects padding in [0, 2147483647], but got -1}}
  %0 = tuff.avg_pool1d %x kernel_size = 2 padding = -1 : (tensor<1x8xf32>) -> tensor<1x4xf32>
  return
}

// -----

func.func @negative_end_padding(%x: tensor<1x8xf32>) {
  // expected-error @below {{expects padding_end in [0, 2147483647], but got -1}}
  %0 = tuff.avg_pool1d %x kernel_size = 2 padding_end = -1 : (tensor<1x8xf32>) -> tensor<1x4xf32>
  return
}

// -----

func.func @wide_padding(%x: tensor<1x8xf32>) {
  // expected-error @below {{expects padding of at most half of kernel_size [3], but got [2]}}
  %0 = tuff.avg_pool1d %x kernel_size = 3 padding = 2 : (tensor<1x8xf32>) -> tensor<1x4xf32>
  return
}

// -----

func.func @wide_end_padding(%x: tensor<1x8xf32>) {
  // expected-error @below {{expects padding_end of at most half of kernel_size [3], but got [2]}}
  %0 = tuff.avg_pool1d %x kernel_size = 3 padding_end = 2 : (tensor<1x8xf32>) -> tensor<1x4xf32>
  return
}

// -----

func.func @absurd_window(%x: tensor<1x1x1xf32>) {
  // expected-error @below {{expects a window of at most 2147483647 elements, but got kernel_size [65536, 65536]}}
  %0 = tuff.avg_pool2d %x kernel_size = 65536 padding = 32768 : tensor<1x1x1xf32>
  return
}

// -----

func.func @no_output(%x: tensor<1x8xf32>) {
  // expected-error @below {{leaves no output along spatial axis 0: the window spans 9, but the padded input only 8}}
  %0 = tuff.max_pool1d %x kernel_size = 3 dilation = 4 : (tensor<1x8xf32>) -> tensor<1x4xf32>
  return
}

// -----

func.func @zero_divisor(%x: tensor<1x8xf32>) {
  // expected-error @below {{expects a divisor_override other than 0}}
  %0 = tuff.avg_pool1d %x kernel_size = 2 divisor_override = 0 : (tensor<1x8xf32>) -> tensor<1x4xf32>
  return
}

// -----

func.func @absurd_divisor(%x: tensor<1x8xf32>) {
  // expected-error @below {{expects divisor_override in [-2147483647, 2147483647], but got 4294967296}}
  %0 = tuff.avg_pool1d %x kernel_size = 2 divisor_override = 4294967296 : (tensor<1x8xf32>) -> tensor<1x4xf32>
  return
}

// -----

func.func @negative_output_size(%x: tensor<1x8xf32>) {
  // expected-error @below {{expects output_size in [0, 2147483647], but got -1}}
  %0 = tuff.adaptive_avg_pool1d %x output_size = -1 : (tensor<1x8xf32>) -> tensor<1x4xf32>
  return
}

// -----

func.func @window_in_the_trailing_padding(%x: tensor<1x5xf32>) {
  // expected-error @below {{expects result type 'tensor<1x3xf32>', but got 'tensor<1x4xf32>'}}
  %0 = tuff.max_pool1d %x kernel_size = 2 padding = 1 ceil_mode = true : (tensor<1x5xf32>) -> tensor<1x4xf32>
  return
}

// -----

func.func @float_indices(%x: tensor<1x8xf32>) {
  // expected-error @below {{result #1 must be a ranked tensor of i32 or i64}}
  %0:2 = tuff.max_pool1d_with_indices %x kernel_size = 2 : (tensor<1x8xf32>) -> (tensor<1x4xf32>, tensor<1x4xf32>)
  return
}

// -----

func.func @shape_of_indices(%x: tensor<1x8xf32>) {
  // expected-error @below {{expects result type 'tensor<1x4xi32>', but got 'tensor<1x8xi32>'}}
  %0:2 = tuff.max_pool1d_with_indices %x kernel_size = 2 : (tensor<1x8xf32>) -> (tensor<1x4xf32>, tensor<1x8xi32>)
  return
}

// -----

func.func @narrow_indices(%x: tensor<1x65536x65536xf32>) {
  // expected-error @below {{needs i64 indices for a channel of 4294967296 elements}}
  %0:2 = tuff.max_pool2d_with_indices %x kernel_size = 32768 : (tensor<1x65536x65536xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xi32>)
  return
}

// -----

func.func @float_indices_to_backward(%g: tensor<1x4xf32>, %x: tensor<1x8xf32>, %i: tensor<1x4xf32>) {
  // expected-error @below {{operand #2 must be a ranked tensor of i32 or i64}}
  %0 = tuff.max_pool1d_with_indices_backward %g, %x, %i kernel_size = 2 : (tensor<1x4xf32>, tensor<1x8xf32>, tensor<1x4xf32>) -> tensor<1x8xf32>
  return
}

// -----

func.func @shape_of_gradient(%g: tensor<1x5xf32>, %x: tensor<1x8xf32>, %i: tensor<1x4xi32>) {
  // expected-error @below {{expects grad_output of the pooled shape [1, 4], but got 'tensor<1x5xf32>'}}
  %0 = tuff.max_pool1d_with_indices_backward %g, %x, %i kernel_size = 2 : (tensor<1x5xf32>, tensor<1x8xf32>, tensor<1x4xi32>) -> tensor<1x8xf32>
  return
}

// -----

func.func @shape_of_indices_to_backward(%g: tensor<1x4xf32>, %x: tensor<1x8xf32>, %i: tensor<4xi32>) {
  // expected-error @below {{expects indices of the pooled shape [1, 4], but got 'tensor<4xi32>'}}
  %0 = tuff.max_pool1d_with_indices_backward %g, %x, %i kernel_size = 2 : (tensor<1x4xf32>, tensor<1x8xf32>, tensor<4xi32>) -> tensor<1x8xf32>
  return
}

// -----

func.func @type_of_gradient(%g: tensor<1x4xf16>, %x: tensor<1x8xf32>, %i: tensor<1x4xi32>) {
  // expected-error @below {{expects operands of one element type, but got 'f16' and 'f32'}}
  %0 = tuff.max_pool1d_with_indices_backward %g, %x, %i kernel_size = 2 : (tensor<1x4xf16>, tensor<1x8xf32>, tensor<1x4xi32>) -> tensor<1x8xf32>
  return
}

// -----

func.func @channels_of_adaptive_gradient(%g: tensor<2x4xf32>, %x: tensor<1x8xf32>) {
  // expected-error @below {{expects grad_output of the pooled shape [1, ?], but got 'tensor<2x4xf32>'}}
  %0 = tuff.adaptive_avg_pool1d_backward %g, %x : (tensor<2x4xf32>, tensor<1x8xf32>) -> tensor<1x8xf32>
  return
}

// -----

func.func @adaptive_max_channel_too_large(%x: tensor<1x65536x65536xf32>) {
  // expected-error @below {{expects a channel of at most 2147483647 elements}}
  %0 = tuff.adaptive_max_pool2d %x output_size = 1 : (tensor<1x65536x65536xf32>) -> tensor<1x65536x65536xf32>
  return
}

// -----

func.func @adaptive_max_indices_shape(%x: tensor<2x3xf32>, %y: tensor<2x8xf32>, %z: tensor<2x4xi32>) {
  // expected-error @below {{expects indices of shape [2, 3], but got 'tensor<2x4xi32>'}}
  %0 = tuff.adaptive_max_pool1d_backward %x, %y, %z : (tensor<2x3xf32>, tensor<2x8xf32>, tensor<2x4xi32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @unpool_far_size(%x: tensor<2x3xf32>, %y: tensor<2x3xi32>) {
  // expected-error @below {{expects output_size less than stride (2) away from 6, but got 8}}
  %0 = tuff.max_unpool1d %x, %y kernel_size = 2 output_size = 8 : (tensor<2x3xf32>, tensor<2x3xi32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @unpool_all_padding(%x: tensor<2x1xf32>, %y: tensor<2x1xi32>) {
  // expected-error @below {{leaves no output along spatial axis 0: its extent would be 0}}
  %0 = tuff.max_unpool1d %x, %y kernel_size = 2 padding = 1 : (tensor<2x1xf32>, tensor<2x1xi32>) -> tensor<2x1xf32>
  return
}

// -----

func.func @unpool_overflows(%x: tensor<1x1099511627776xf32>, %y: tensor<1x1099511627776xi32>) {
  // expected-error @below {{has an output extent that overflows along spatial axis 0}}
  %0 = tuff.max_unpool1d %x, %y kernel_size = 2147483647 : (tensor<1x1099511627776xf32>, tensor<1x1099511627776xi32>) -> tensor<1x1099511627776xf32>
  return
}
