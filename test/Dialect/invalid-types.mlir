// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @rank_9(%x: tensor<1x1x1x1x1x1x1x1x1xf32>) {
  // expected-error @below {{expects a rank of at most 8}}
  %0 = tuff.neg %x : tensor<1x1x1x1x1x1x1x1x1xf32>
  return
}

// -----

func.func @unranked(%x: tensor<*xf32>) {
  // expected-error @below {{operand #0 must be a ranked tensor of f32}}
  %0 = tuff.neg %x : tensor<*xf32>
  return
}

// -----

func.func @integers(%x: tensor<4xi32>) {
  // expected-error @below {{operand #0 must be a ranked tensor of f32, f16, bf16 or f64, but got 'tensor<4xi32>'}}
  %0 = tuff.exp %x : tensor<4xi32>
  return
}

// -----

func.func @encoding(%x: tensor<4xf32, "sparse">) {
  // expected-error @below {{expects a tensor with no encoding}}
  %0 = tuff.neg %x : tensor<4xf32, "sparse">
  return
}

// -----

func.func @element_count_overflows(%x: tensor<0x4294967296x4294967296xf32>) {
  // expected-error @below {{expects extents whose product is at most 2^56}}
  %0 = tuff.neg %x : tensor<0x4294967296x4294967296xf32>
  return
}

// -----

func.func @wrong_result_shape(%x: tensor<4xf32>) {
  // expected-error @below {{expects result type 'tensor<4xf32>', but got 'tensor<5xf32>'}}
  %0 = tuff.neg %x : (tensor<4xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @wrong_result_element_type(%x: tensor<4xf32>) {
  // expected-error @below {{expects result type 'tensor<4xf32>', but got 'tensor<4xf16>'}}
  %0 = tuff.neg %x : (tensor<4xf32>) -> tensor<4xf16>
  return
}

// -----

func.func @no_promotion(%x: tensor<4xf32>, %y: tensor<4xf16>) {
  // expected-error @below {{expects operands of one element type, but got 'f32' and 'f16'}}
  %0 = tuff.add %x, %y : (tensor<4xf32>, tensor<4xf16>) -> tensor<4xf32>
  return
}

// -----

func.func @no_broadcast(%x: tensor<4x3xf32>, %y: tensor<4xf32>) {
  // expected-error @below {{cannot broadcast extents 3 and 4 of 'tensor<4x3xf32>', 'tensor<4xf32>'}}
  %0 = tuff.add %x, %y : (tensor<4x3xf32>, tensor<4xf32>) -> tensor<4x3xf32>
  return
}

// -----

func.func @cast_changes_shape(%x: tensor<4xf32>) {
  // expected-error @below {{expects result type 'tensor<4xf16>'}}
  %0 = tuff.cast %x : (tensor<4xf32>) -> tensor<2x2xf16>
  return
}

// -----

func.func @reshape_changes_count(%x: tensor<2x3xf32>) {
  // expected-error @below {{expects a result with the 6 elements of 'tensor<2x3xf32>', but 'tensor<7xf32>' has 7}}
  %0 = tuff.reshape %x : (tensor<2x3xf32>) -> tensor<7xf32>
  return
}

// -----

func.func @reshape_changes_type(%x: tensor<2x3xf32>) {
  // expected-error @below {{expects result type 'tensor<6xf32>'}}
  %0 = tuff.reshape %x : (tensor<2x3xf32>) -> tensor<6xi32>
  return
}

// -----

func.func @constant_of_nibbles() {
  // expected-error @below {{result #0 must be a ranked tensor of}}
  %0 = tuff.constant dense<1> : tensor<4xi4>
  return
}
