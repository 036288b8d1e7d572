// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @axis_and_blocks(%a: tensor<4x8xf32>) {
  // expected-error @below {{expects axis or block_size, but got both}}
  %0:2 = tuff.calibrate %a axis = 0 block_size = [4]
      : (tensor<4x8xf32>) -> (tensor<4xf32>, tensor<4xf32>)
  return
}

// -----

func.func @axis_of_scalar(%a: tensor<f32>) {
  // expected-error @below {{expects no axis for a scalar, but got 0}}
  %0:2 = tuff.calibrate %a axis = 0 : (tensor<f32>) -> (tensor<f32>, tensor<f32>)
  return
}

// -----

func.func @block_past_rank(%a: tensor<8xf32>) {
  // expected-error @below {{expects block_size to have at most 1 entries for 'tensor<8xf32>', but got 2}}
  %0:2 = tuff.calibrate %a block_size = [2, 4] : (tensor<8xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  return
}

// -----

func.func @empty_block(%a: tensor<8xf32>) {
  // expected-error @below {{expects block_size in [1, 2147483647], but got 0}}
  %0:2 = tuff.calibrate %a block_size = [0] : (tensor<8xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  return
}

// -----

func.func @range_of_float(%a: tensor<f32>, %b: tensor<f32>) {
  // expected-error @below {{expects no quant_min or quant_max for format "e4m3"}}
  %0:2 = tuff.choose_qparams %a, %b format = "e4m3" quant_max = 240
      : (tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<i32>)
  return
}

// -----

func.func @range_past_format(%a: tensor<f32>, %b: tensor<f32>) {
  // expected-error @below {{expects -8 <= quant_min < quant_max <= 7 for format "i4", but got -8 and 8}}
  %0:2 = tuff.choose_qparams %a, %b format = "i4" quant_max = 8
      : (tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<i32>)
  return
}

// -----

func.func @zero_eps(%a: tensor<f32>, %b: tensor<f32>) {
  // expected-error @below {{expects eps to be a finite f32 of at least 2^-126, but got 0.0}}
  %0:2 = tuff.choose_qparams %a, %b eps = 0.0
      : (tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<i32>)
  return
}

// -----

func.func @packed_scalar(%a: tensor<f32>, %b: tensor<f32>) {
  // expected-error @below {{expects an axis to pack along, but got 'tensor<f32>'}}
  %0 = tuff.quantize %a, %b packing = "ui32" : (tensor<f32>, tensor<f32>) -> tensor<ui32>
  return
}

// -----

func.func @scale_bits_without_format(%a: tensor<8xf32>, %b: tensor<ui8>) {
  // expected-error @below {{expects scales that are floats for scale_format "f32", but got 'ui8'}}
  %0 = tuff.quantize %a, %b : (tensor<8xf32>, tensor<ui8>) -> tensor<8xi8>
  return
}

// -----

func.func @too_few_scales(%a: tensor<2x9xf32>, %b: tensor<2x2xf32>) {
  // expected-error @below {{expects scale of shape [2, 3], with an element for each group, but got [2, 2]}}
  %0 = tuff.quantize %a, %b block_size = [4]
      : (tensor<2x9xf32>, tensor<2x2xf32>) -> tensor<2x9xi8>
  return
}

// -----

func.func @zero_point_of_float(%a: tensor<8xf32>, %b: tensor<f32>, %c: tensor<i32>) {
  // expected-error @below {{expects no zero_point for format "e2m1"}}
  %0 = tuff.quantize %a, %b, %c format = "e2m1"
      : (tensor<8xf32>, tensor<f32>, tensor<i32>) -> tensor<8xui8>
  return
}

// -----

func.func @words_without_packing(%a: tensor<2xui32>, %b: tensor<f32>) {
  // expected-error @below {{expects codes of 'i8' for format "i8" and packing "none", but got 'tensor<2xui32>'}}
  %0 = tuff.dequantize %a, %b : (tensor<2xui32>, tensor<f32>) -> tensor<8xf32>
  return
}

// -----

func.func @size_before_last_word(%a: tensor<2xui32>, %b: tensor<f32>) {
  // expected-error @below {{expects packed_size to end in the last word of 'tensor<2xui32>', with 4 codes in each, but got 4}}
  %0 = tuff.dequantize %a, %b packing = "ui32" packed_size = 4
      : (tensor<2xui32>, tensor<f32>) -> tensor<4xf32>
  return
}

// -----

func.func @size_without_packing(%a: tensor<4xi8>, %b: tensor<f32>) {
  // expected-error @below {{expects no packed_size without packing, but got 4}}
  %0 = tuff.dequantize %a, %b packed_size = 4 : (tensor<4xi8>, tensor<f32>) -> tensor<4xf32>
  return
}
