// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @rows_overflow(%x: tensor<8x1x1xf32>) {
  // expected-error @below {{has extents whose product overflows: [8, 2147483647, 2147483647]}}
  %0 = tuff.unfold %x kernel_size = 2147483647 padding = 2147483647 : (tensor<8x1x1xf32>) -> tensor<8x1x1xf32>
  return
}

// -----

func.func @columns_rank(%x: tensor<4xf32>) {
  // expected-error @below {{expects input of rank 3, or 2 without a batch axis}}
  %0 = tuff.fold %x output_size = 3 kernel_size = 2 : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @count_of_columns(%x: tensor<4x5xf32>) {
  // expected-error @below {{expects one column for each of the 4 windows, but got 'tensor<4x5xf32>'}}
  %0 = tuff.fold %x output_size = 3 kernel_size = 2 : (tensor<4x5xf32>) -> tensor<4x5xf32>
  return
}

// -----

func.func @count_of_rows(%x: tensor<6x4xf32>) {
  // expected-error @below {{expects a multiple of the window's 4 elements as rows, but got 'tensor<6x4xf32>'}}
  %0 = tuff.fold %x output_size = 3 kernel_size = 2 : (tensor<6x4xf32>) -> tensor<6x4xf32>
  return
}

// -----

func.func @image_too_long(%x: tensor<1x1xf32>) {
  // expected-error @below {{expects an output_size of at most 16777216, but got [1, 16777217]}}
  %0 = tuff.fold %x output_size = [1, 16777217] kernel_size = 1 : (tensor<1x1xf32>) -> tensor<1x1xf32>
  return
}

// -----

func.func @span_too_long(%x: tensor<1x1x1xf32>) {
  // expected-error @below {{expects the window's span in [1, 2147483647], but got 2147483648}}
  %0 = tuff.unfold %x kernel_size = 2 dilation = 2147483647 padding = 2147483647 : (tensor<1x1x1xf32>) -> tensor<1x1x1xf32>
  return
}
