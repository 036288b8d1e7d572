// A transform with a small factor and a large prime, and frames there and back.
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main(%x: tensor<3x134xf32>) -> (tensor<3x68xf32>, tensor<3x68xf32>, tensor<3x128xf32>) {
  %re, %im = tuff.rfft %x : (tensor<3x134xf32>) -> (tensor<3x68xf32>, tensor<3x68xf32>)
  %window = tuff.hann_window window_length = 32 : () -> tensor<32xf32>
  %frames:2 = tuff.stft %x, %window n_fft = 32
      : (tensor<3x134xf32>, tensor<32xf32>) -> (tensor<3x17x17xf32>, tensor<3x17x17xf32>)
  %back = tuff.istft %frames#0, %frames#1, %window n_fft = 32
      : (tensor<3x17x17xf32>, tensor<3x17x17xf32>, tensor<32xf32>) -> tensor<3x128xf32>
  return %re, %im, %back : tensor<3x68xf32>, tensor<3x68xf32>, tensor<3x128xf32>
}
