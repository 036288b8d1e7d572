// Mistakes in clauses that hold numbers, and in the use of `none`.
// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @word_for_number(%a: tensor<2xf32>) {
  // expected-error @below {{expects a number, but got 'many'}}
  %0 = tuff.var %a correction = many : (tensor<2xf32>) -> tensor<f32>
  return
}

// -----

func.func @string_for_number(%a: tensor<2xf32>) {
  // expected-error @below {{expects a number}}
  %0 = tuff.var %a correction = "1" : (tensor<2xf32>) -> tensor<f32>
  return
}

// -----

func.func @broken_exponent(%a: tensor<2xf32>) {
  // expected-error @below {{expects a number, but got '1ex'}}
  %0 = tuff.var %a correction = 1ex : (tensor<2xf32>) -> tensor<f32>
  return
}

// -----

func.func @integer_too_large(%a: tensor<2xui64>) {
  // expected-error @below {{expects an integer of at most 64 bits}}
  %0 = tuff.slice_fill %a value = 18446744073709551616 : (tensor<2xui64>) -> tensor<2xui64>
  return
}

// -----

func.func @integer_too_small(%a: tensor<2xi64>) {
  // expected-error @below {{expects an integer of at most 64 bits}}
  %0 = tuff.slice_fill %a value = -9223372036854775809 : (tensor<2xi64>) -> tensor<2xi64>
  return
}

// -----

func.func @nan_as_integer(%a: tensor<2xi64>) {
  // expected-error @below {{expects value to fit 'i64', but got nan}}
  %0 = tuff.slice_fill %a value = nan : (tensor<2xi64>) -> tensor<2xi64>
  return
}

// -----

func.func @none_for_required(%a: tensor<2xf32>) {
  // expected-error @below {{takes 'none' only for an optional operand}}
  %0 = tuff.linear %a, none : (tensor<2xf32>) -> tensor<f32>
  return
}

// -----

func.func @too_many_operands(%a: tensor<2xf32>) {
  // expected-error @below {{expects at most 3 operands, but got 4}}
  %0 = tuff.layer_norm %a, %a, %a, %a normalized_shape = [2] : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @only_optional_operand(%a: tensor<2xf32>) {
  // expected-error @below {{expects one operand for input, but got 0}}
  %0 = "tuff.layer_norm"(%a) <{normalized_shape = #tuff.extents<2>, operandSegmentSizes = array<i32: 0, 1, 0>}>
      : (tensor<2xf32>) -> tensor<2xf32>
  return
}
