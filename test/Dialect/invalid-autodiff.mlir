// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @no_callee(%x: tensor<f32>) {
  // expected-error @below {{expects a function called @missing}}
  %0 = tuff.grad @missing(%x) : (tensor<f32>) -> tensor<f32>
  return
}

// -----

// expected-note @below {{@f is defined here}}
func.func private @f(tensor<f32>, tensor<f32>) -> tensor<f32>
func.func @too_few_inputs(%x: tensor<f32>) {
  // expected-error @below {{expects 2 inputs for @f, but got 1}}
  %0 = tuff.grad @f(%x) : (tensor<f32>) -> tensor<f32>
  return
}

// -----

// expected-note @below {{@f is defined here}}
func.func private @f(tensor<?x3xf32>) -> tensor<f32>
func.func @other_input(%x: tensor<2x4xf32>) {
  // expected-error @below {{expects input 0 to have type 'tensor<?x3xf32>', but got 'tensor<2x4xf32>'}}
  %0 = tuff.grad @f(%x) : (tensor<2x4xf32>) -> tensor<2x4xf32>
  return
}

// -----

func.func private @f(tensor<f32>) -> tensor<f32>
func.func @wrt_past_end(%x: tensor<f32>) {
  // expected-error @below {{expects wrt in [0, 1) for @f, but got 1}}
  %0 = tuff.grad @f(%x) wrt = [1] : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func private @f(tensor<f32>) -> tensor<f32>
func.func @wrt_twice(%x: tensor<f32>) {
  // expected-error @below {{expects wrt to name each argument once, but got [0, 0]}}
  %0:2 = tuff.grad @f(%x) wrt = [0, 0] : (tensor<f32>) -> (tensor<f32>, tensor<f32>)
  return
}

// -----

func.func private @f(tensor<i32>) -> tensor<f32>
func.func @wrt_integer(%x: tensor<i32>) {
  // expected-error @below {{expects wrt to name float arguments, but argument 0 of @f has type 'tensor<i32>'}}
  %0 = tuff.grad @f(%x) wrt = [0] : (tensor<i32>) -> tensor<i32>
  return
}

// -----

func.func private @f(tensor<i32>) -> tensor<f32>
func.func @no_float(%x: tensor<i32>) {
  // expected-error @below {{expects a float argument of @f to differentiate}}
  %0 = tuff.grad @f(%x) : (tensor<i32>) -> tensor<i32>
  return
}

// -----

func.func private @f(tensor<2xf32>) -> tensor<2xf32>
func.func @not_a_number(%x: tensor<2xf32>) {
  // expected-error @below {{expects the first result of @f to be one float, but it returns ('tensor<2xf32>'); vjp takes any results}}
  %0 = tuff.grad @f(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

// expected-note @below {{@f is defined here}}
func.func private @f(tensor<2xf32>) -> tensor<f32>
func.func @results_left_out(%x: tensor<2xf32>) {
  // expected-error @below {{expects 2 results for @f, but got 1}}
  %0 = tuff.grad @f(%x) with_results = true : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

// expected-note @below {{@f is defined here}}
func.func private @f(tensor<2xf32>) -> (tensor<i32>, tensor<f32>)
func.func @other_output_gradient(%x: tensor<2xf32>) {
  // expected-error @below {{expects output gradient 0 to have type 'tensor<f32>', but got 'tensor<2xf32>'}}
  %0 = tuff.vjp @f(%x) grad_outputs(%x) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @pullback_without_input(%x: tensor<f32>) {
  // expected-error @below {{expects 1 outputs, as many gradients and at least one input, but got 2 operands}}
  %0 = tuff.pullback %x, %x : tensor<f32>
  return
}

// -----

func.func @pullback_of_other_shape(%x: tensor<2xf32>, %dy: tensor<1xf32>) {
  // expected-error @below {{expects the gradient of output 0 to have type 'tensor<2xf32>', but got 'tensor<1xf32>'}}
  %0 = tuff.pullback %x, %dy, %x : (tensor<2xf32>, tensor<1xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}
