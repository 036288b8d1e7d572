// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @unknown_clause(%x: tensor<f32>) {
  // expected-error @below {{has no clause 'axis'; it takes dim, keepdim}}
  %0 = tuff.sum %x axis = 0 : tensor<f32>
  return
}

// -----

func.func @clause_on_an_op_without_any(%x: tensor<f32>) {
  // expected-error @below {{has no clause 'inplace'; it takes none}}
  %0 = tuff.relu %x inplace = true : tensor<f32>
  return
}

// -----

func.func @repeated_clause(%x: tensor<4xf32>) {
  // expected-error @below {{repeats the clause 'dim'}}
  %0 = tuff.softmax %x dim = 0 dim = 0 : tensor<4xf32>
  return
}

// -----

func.func @missing_clause(%x: tensor<4xf32>) {
  // expected-error @below {{requires attribute 'dim'}}
  %0 = tuff.softmax %x : tensor<4xf32>
  return
}

// -----

func.func @clause_without_a_value(%x: tensor<f32>) {
  // expected-error @below {{expected '='}}
  %0 = tuff.sum %x keepdim : tensor<f32>
  return
}

// -----

func.func @number_for_a_boolean(%x: tensor<f32>) {
  // expected-error @below {{expects true or false for keepdim}}
  %0 = tuff.sum %x keepdim = 1 : tensor<f32>
  return
}

// -----

func.func @boolean_for_a_number(%x: tensor<4x4xf32>) {
  // expected-error @below {{expects an integer, but got 'true'}}
  %0 = tuff.softmax %x dim = true : tensor<4x4xf32>
  return
}

// -----

func.func @list_for_a_number(%x: tensor<4xf32>) {
  // expected-error @below {{expected integer value}}
  %0 = tuff.softmax %x dim = [0] : tensor<4xf32>
  return
}

// -----

func.func @number_past_64_bits(%x: tensor<4xf32>) {
  // expected-error @below {{integer value too large}}
  %0 = tuff.softmax %x dim = 99999999999999999999 : tensor<4xf32>
  return
}

// -----

func.func @unquoted_mode(%x: tensor<4xf32>) {
  // expected-error @below {{expects a quoted string for approximate}}
  %0 = tuff.gelu %x approximate = tanh : tensor<4xf32>
  return
}

// -----

func.func @clause_in_the_braces(%x: tensor<4xf32>) {
  // expected-error @below {{expects a dialect prefix on attribute 'approximate'; clauses go before the braces}}
  %0 = tuff.gelu %x {approximate = "tanh"} : tensor<4xf32>
  return
}

// -----

func.func @missing_operand(%x: tensor<4xf32>) {
  // expected-error @below {{expected 2 operands, but found 1}}
  %0 = tuff.add %x : tensor<4xf32>
  return
}

// -----

func.func @missing_operand_type(%x: tensor<4xf32>) {
  // expected-error @below {{number of operands and types do not match}}
  %0 = tuff.add %x, %x : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @one_type_for_two_results(%x: tensor<1x4xf32>) {
  // expected-error @below {{expected 2 results}}
  %0 = tuff.max_pool1d_with_indices %x kernel_size = 1 : tensor<1x4xf32>
  return
}
