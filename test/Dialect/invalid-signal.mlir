// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @unequal_parts(%a: tensor<8xf32>, %b: tensor<7xf32>) {
  // expected-error @below {{expects real and imag of one type, but got 'tensor<8xf32>' and 'tensor<7xf32>'}}
  %0:2 = tuff.fft %a, %b : (tensor<8xf32>, tensor<7xf32>) -> (tensor<8xf32>, tensor<8xf32>)
  return
}

// -----

func.func @one_bin(%a: tensor<1xf32>, %b: tensor<1xf32>) {
  // expected-error @below {{expects n in [1, 67108864], but got 0}}
  %0 = tuff.irfft %a, %b : (tensor<1xf32>, tensor<1xf32>) -> tensor<0xf32>
  return
}

// -----

func.func @signal_of_rank_3(%a: tensor<1x1x32xf32>) {
  // expected-error @below {{expects input of rank 1 or 2, but got 'tensor<1x1x32xf32>'}}
  %0:2 = tuff.stft %a n_fft = 8 : (tensor<1x1x32xf32>) -> (tensor<5x17xf32>, tensor<5x17xf32>)
  return
}

// -----

func.func @window_past_frame(%a: tensor<32xf32>) {
  // expected-error @below {{expects win_length in [1, 8], but got 9}}
  %0:2 = tuff.stft %a n_fft = 8 win_length = 9
      : (tensor<32xf32>) -> (tensor<5x17xf32>, tensor<5x17xf32>)
  return
}

// -----

func.func @short_window(%a: tensor<32xf32>, %b: tensor<6xf32>) {
  // expected-error @below {{expects a window of shape [8], but got [6]}}
  %0:2 = tuff.stft %a, %b n_fft = 8
      : (tensor<32xf32>, tensor<6xf32>) -> (tensor<5x17xf32>, tensor<5x17xf32>)
  return
}

// -----

func.func @too_short_to_reflect(%a: tensor<4xf32>) {
  // expected-error @below {{expects a signal of at least 5 samples, but got 4}}
  %0:2 = tuff.stft %a n_fft = 8 : (tensor<4xf32>) -> (tensor<5x3xf32>, tensor<5x3xf32>)
  return
}

// -----

func.func @bins_without_frames(%a: tensor<5xf32>, %b: tensor<5xf32>) {
  // expected-error @below {{expects real of rank 2 or 3, but got 'tensor<5xf32>'}}
  %0 = tuff.istft %a, %b n_fft = 8 : (tensor<5xf32>, tensor<5xf32>) -> tensor<8xf32>
  return
}

// -----

func.func @gaps(%a: tensor<5x3xf32>, %b: tensor<5x3xf32>) {
  // expected-error @below {{expects hop_length of at most win_length (8), but got 9}}
  %0 = tuff.istft %a, %b n_fft = 8 hop_length = 9
      : (tensor<5x3xf32>, tensor<5x3xf32>) -> tensor<18xf32>
  return
}

// -----

func.func @wrong_bins(%a: tensor<4x3xf32>, %b: tensor<4x3xf32>) {
  // expected-error @below {{expects 5 or 8 bins, but got 4}}
  %0 = tuff.istft %a, %b n_fft = 8 : (tensor<4x3xf32>, tensor<4x3xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @no_frames(%a: tensor<5x0xf32>, %b: tensor<5x0xf32>) {
  // expected-error @below {{expects at least one frame, but got 'tensor<5x0xf32>'}}
  %0 = tuff.istft %a, %b n_fft = 8 : (tensor<5x0xf32>, tensor<5x0xf32>) -> tensor<0xf32>
  return
}

// -----

func.func @negative_window() {
  // expected-error @below {{expects window_length in [0, 67108864], but got -1}}
  %0 = tuff.hann_window window_length = -1 : () -> tensor<0xf32>
  return
}
