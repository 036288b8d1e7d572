// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @long_key(%key: tensor<3xui32>) {
  // expected-error @below {{expects a key of 2 words, but got 'tensor<3xui32>'}}
  %0 = tuff.rand %key : (tensor<3xui32>) -> tensor<4xf32>
  return
}

// -----

func.func @short_counter(%key: tensor<2xui32>) {
  // expected-error @below {{expects a counter of 4 words, but got 'tensor<2xui32>'}}
  %0 = tuff.random_bits %key, %key : tensor<2xui32>
  return
}

// -----

func.func @too_many_draws(%key: tensor<2xui32>) {
  // expected-error @below {{expects at most 2^32 draws, but got [65536, 65537]}}
  %0 = tuff.randn %key : (tensor<2xui32>) -> tensor<65536x65537xf32>
  return
}

// -----

func.func @bounds_too_far_apart(%key: tensor<2xui32>) {
  // expected-error @below {{expects low <= high, with both and their distance finite in 'f16', but got 0.0 and 70000.0}}
  %0 = tuff.uniform %key high = 70000 : (tensor<2xui32>) -> tensor<4xf16>
  return
}

// -----

func.func @negative_deviation(%key: tensor<2xui32>) {
  // expected-error @below {{expects std of at least 0, but got -1.0}}
  %0 = tuff.normal %key std = -1 : (tensor<2xui32>) -> tensor<4xf32>
  return
}

// -----

func.func @no_integers(%key: tensor<2xui32>) {
  // expected-error @below {{expects low < high, but got 0 and 0}}
  %0 = tuff.randint %key high = 0 : (tensor<2xui32>) -> tensor<4xi32>
  return
}

// -----

func.func @integers_too_large(%key: tensor<2xui32>) {
  // expected-error @below {{high - 1}}
  %0 = tuff.randint %key high = 257 : (tensor<2xui32>) -> tensor<4xui8>
  return
}

// -----

func.func @three_booleans(%key: tensor<2xui32>) {
  // expected-error @below {{expects low and high in [0, 2] for booleans, but got 0 and 3}}
  %0 = tuff.randint %key high = 3 : (tensor<2xui32>) -> tensor<4xi1>
  return
}

// -----

func.func @probability_above_one(%x: tensor<4xf32>, %key: tensor<2xui32>) {
  // expected-error @below {{expects p in [0, 1], but got 1.5}}
  %0 = tuff.dropout %x, %key p = 1.5 : (tensor<4xf32>, tensor<2xui32>) -> tensor<4xf32>
  return
}

// -----

func.func @no_classes(%x: tensor<0xf32>, %key: tensor<2xui32>) {
  // expected-error @below {{expects a last axis of 1 to 2147483647 classes, but got 'tensor<0xf32>'}}
  %0 = tuff.categorical %x, %key : (tensor<0xf32>, tensor<2xui32>) -> tensor<1xi32>
  return
}
