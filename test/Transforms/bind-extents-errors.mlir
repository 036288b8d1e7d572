// RUN: tuff-opt %s --tuff-bind-extents -split-input-file -verify-diagnostics

func.func @undetermined_result(%x: tensor<?xf32>) {
  // expected-error @below {{has a `?` in its result that nothing determines; name the arguments' axes}}
  %0 = tuff.reshape %x : (tensor<?xf32>) -> tensor<?x?xf32>
  return
}

// -----

func.func @unknown_name(%x: tensor<?xf32>) {
  // expected-error @below {{uses the extent 'n', which nothing determines}}
  %0 = tuff.pad %x pad = [0, n] : tensor<?xf32>
  return
}

// -----

func.func @no_call_can_meet_it(%x: tensor<?xf32>) {
  // expected-error @below {{'tuff.narrow' op expects a range within the axis (3 <= 2), which no call can meet}}
  %0 = tuff.narrow %x dim = 0 start = 0 length = 3 : (tensor<?xf32>) -> tensor<3xf32>
  %1 = tuff.reshape %x : (tensor<?xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @transform_length(%x: tensor<?xf32>) {
  // expected-error @below {{needs axis 0 of the input, since there is no n, to be static, but it is arg0_0}}
  %0:2 = tuff.rfft %x : (tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>)
  return
}

// -----

func.func @matrix_order(%x: tensor<?x?x?xf32>) {
  // expected-error @below {{needs axis 1 of input to be static, but it is arg0_1}}
  %0 = tuff.det %x : (tensor<?x?x?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @convolution_kernel(%x: tensor<1x1x9xf32>, %w: tensor<1x1x?xf32>) {
  // expected-error @below {{needs axis 2 of weight to be static}}
  %0 = tuff.conv1d %x, %w : (tensor<1x1x9xf32>, tensor<1x1x?xf32>) -> tensor<1x1x?xf32>
  return
}

// -----

func.func @awkward_scale_factor(%x: tensor<1x1x?xf32>) {
  // expected-error @below {{needs axis 2 of input, since scale_factor is no simple fraction, to be static}}
  %0 = tuff.interpolate %x scale_factor = 0.29 : tensor<1x1x?xf32>
  return
}

// -----

func.func @too_few_expressions(%x: tensor<?x?xf32, #tuff.extents<n>>) {
  // expected-error @below {{expects #tuff.extents to hold one expression, not a number, for each `?`}}
  %0 = tuff.relu %x : tensor<?x?xf32, #tuff.extents<n>>
  return
}

// -----

func.func @result_provably_differs(%x: tensor<?xf32, #tuff.extents<n>>) {
  // expected-error @below {{expects result type 'tensor<?xf32, #tuff.extents<n>>'}}
  %0 = tuff.relu %x : (tensor<?xf32, #tuff.extents<n>>) -> tensor<?xf32, #tuff.extents<n + 1>>
  return
}

// -----

func.func @two_values() {
  // expected-error @below {{expects one value, but got [1, 2]}}
  %0 = tuff.extent value = [1, 2] : tensor<f32>
  return
}

// -----

func.func @carried_value_grows(%x: tensor<?xf32>) {
  %c1 = arith.constant 1 : index
  // expected-error @below {{expects carried values to keep their extents (arg0_0 == arg0_0 + 1), which no call can meet}}
  %0 = scf.for %i = %c1 to %c1 step %c1 iter_args(%v = %x) -> tensor<?xf32> {
    %next = tuff.pad %v pad = [0, 1] : tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return
}
