// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @no_heads(%x: tensor<4x8xf32>, %y: tensor<6x8xf32>, %z: tensor<6x3xf32>) {
  // expected-error @below {{expects query, key and value of rank 3 or more}}
  %0 = tuff.scaled_dot_product_attention %x, %y, %z enable_gqa = true : (tensor<4x8xf32>, tensor<6x8xf32>, tensor<6x3xf32>) -> tensor<4x8xf32>
  return
}

// -----

func.func @features(%x: tensor<4x8xf32>, %y: tensor<6x7xf32>, %z: tensor<6x3xf32>) {
  // expected-error @below {{expects query and key with as many features}}
  %0 = tuff.scaled_dot_product_attention %x, %y, %z : (tensor<4x8xf32>, tensor<6x7xf32>, tensor<6x3xf32>) -> tensor<4x8xf32>
  return
}

// -----

func.func @positions(%x: tensor<4x8xf32>, %y: tensor<6x8xf32>, %z: tensor<5x3xf32>) {
  // expected-error @below {{expects key and value with as many positions}}
  %0 = tuff.scaled_dot_product_attention %x, %y, %z : (tensor<4x8xf32>, tensor<6x8xf32>, tensor<5x3xf32>) -> tensor<4x8xf32>
  return
}

// -----

func.func @uneven_heads(%x: tensor<3x4x8xf32>, %y: tensor<2x6x8xf32>, %z: tensor<2x6x3xf32>) {
  // expected-error @below {{expects the heads of key and value to divide the query's 3, but got 2}}
  %0 = tuff.scaled_dot_product_attention %x, %y, %z enable_gqa = true : (tensor<3x4x8xf32>, tensor<2x6x8xf32>, tensor<2x6x3xf32>) -> tensor<3x4x8xf32>
  return
}

// -----

func.func @mask_type(%x: tensor<4x8xf32>, %y: tensor<6x8xf32>, %z: tensor<6x3xf32>, %u: tensor<4x6xf64>) {
  // expected-error @below {{expects a float attn_mask to hold 'f32', as query does, or f32}}
  %0 = tuff.scaled_dot_product_attention %x, %y, %z, %u : (tensor<4x8xf32>, tensor<6x8xf32>, tensor<6x3xf32>, tensor<4x6xf64>) -> tensor<4x8xf32>
  return
}

// -----

func.func @bias_shape(%x: tensor<4x8xf32>, %y: tensor<6x8xf32>, %z: tensor<6x3xf32>, %u: tensor<6x4xf32>) {
  // expected-error @below {{expects bias to broadcast to the scores [4, 6]}}
  %0 = tuff.scaled_dot_product_attention %x, %y, %z, none, %u : (tensor<4x8xf32>, tensor<6x8xf32>, tensor<6x3xf32>, tensor<6x4xf32>) -> tensor<4x8xf32>
  return
}

// -----

func.func @negative_softcap(%x: tensor<4x8xf32>, %y: tensor<6x8xf32>, %z: tensor<6x3xf32>) {
  // expected-error @below {{expects a positive and finite softcap, but got -1.5}}
  %0 = tuff.scaled_dot_product_attention %x, %y, %z softcap = -1.5 : (tensor<4x8xf32>, tensor<6x8xf32>, tensor<6x3xf32>) -> tensor<4x8xf32>
  return
}
