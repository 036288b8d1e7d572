// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @unknown_attribute(%x: tensor<4xf32>) {
  // expected-error @below {{has unknown attribute 'tuff.fast'; an op takes only 'tuff.schedule'}}
  %0 = tuff.relu %x {tuff.fast} : tensor<4xf32>
  return
}

// -----

func.func @schedule_as_a_string(%x: tensor<4xf32>) {
  // expected-error @below {{expects 'tuff.schedule' to be a #tuff.schedule<...>, but got "loop"}}
  %0 = tuff.relu %x {tuff.schedule = "loop"} : tensor<4xf32>
  return
}

// -----

func.func @schedule_without_a_name(%x: tensor<4xf32>) {
  // expected-error @below {{expected valid keyword}}
  %0 = tuff.relu %x {tuff.schedule = #tuff.schedule<>} : tensor<4xf32>
  return
}

// -----

func.func @repeated_parameter(%x: tensor<4xf32>) {
  // expected-error @below {{schedule repeats the parameter 'width'}}
  %0 = tuff.relu %x {tuff.schedule = #tuff.schedule<loop, width = 1, width = 2>} : tensor<4xf32>
  return
}

// -----

func.func @word_for_a_parameter(%x: tensor<4xf32>) {
  // expected-error @below {{expects an integer, but got 'wide'}}
  %0 = tuff.relu %x {tuff.schedule = #tuff.schedule<loop, width = wide>} : tensor<4xf32>
  return
}

// -----

// expected-error @below {{has unknown attribute 'tuff.keep' on argument 0; an argument takes only 'tuff.donate'}}
func.func private @unknown_on_an_argument(tensor<4xf32> {tuff.keep})

// -----

// expected-error @below {{expects 'tuff.donate' to have no value, but got false}}
func.func private @donate_with_a_value(tensor<4xf32> {tuff.donate = false})

// -----

// expected-error @below {{has unknown attribute 'tuff.donate' on result 0}}
func.func private @donated_result() -> (tensor<4xf32> {tuff.donate})
