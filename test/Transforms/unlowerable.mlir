// RUN: tuff-opt %s --tuff-form-fusions -split-input-file -verify-diagnostics

// expected-error @below {{cannot compile a value of type 'f32': only plain ranked tensors are supported}}
func.func @scalar(%x: f32) {
  return
}

// -----

// expected-error @below {{cannot compile a value of type 'tensor<2xcomplex<f32>>': only}}
func.func @complex(%x: tensor<2xcomplex<f32>>) {
  return
}

// -----

// expected-error @below {{every extent must be known}}
func.func @dynamic(%x: tensor<?x4xf32>) {
  return
}

// -----

func.func @huge(%a: tensor<2000000x1xf32>, %b: tensor<2000000xf32>) {
  // expected-error @below {{a tensor may have at most 2^40 elements}}
  %y = tuff.add %a, %b : (tensor<2000000x1xf32>, tensor<2000000xf32>) -> tensor<2000000x2000000xf32>
  return
}

// -----

func.func @foreign(%x: tensor<2xf32>) {
  // expected-error @below {{'arith.addf' op cannot be compiled: a function may hold only tuff ops and dense constants}}
  %y = arith.addf %x, %x : tensor<2xf32>
  return
}

// -----

// expected-error @below {{its body must be one block}}
func.func private @declared()

// -----

// expected-error @below {{a module may hold only functions}}
%stray = tuff.constant dense<1.0> : tensor<f32>
