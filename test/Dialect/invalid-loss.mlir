// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @no_time(%a: tensor<0x2x5xf32>, %b: tensor<2x3xi32>, %c: tensor<2xi32>, %d: tensor<2xi32>) {
  // expected-error @below {{with some time, but got [0, 2, 5]}}
  %0 = tuff.ctc_loss %a, %b, %c, %d
      : (tensor<0x2x5xf32>, tensor<2x3xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<f32>
  return
}

// -----

func.func @blank_past_classes(%a: tensor<9x2x5xf32>, %b: tensor<2x3xi32>, %c: tensor<2xi32>, %d: tensor<2xi32>) {
  // expected-error @below {{expects blank to be a class of 'tensor<9x2x5xf32>', but got 5}}
  %0 = tuff.ctc_loss %a, %b, %c, %d blank = 5
      : (tensor<9x2x5xf32>, tensor<2x3xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<f32>
  return
}

// -----

func.func @too_many_targets(%a: tensor<9x2x5xf32>, %b: tensor<3x3xi32>, %c: tensor<2xi32>, %d: tensor<2xi32>) {
  // expected-error @below {{with a row for each sample of 'tensor<9x2x5xf32>', but got [3, 3]}}
  %0 = tuff.ctc_loss %a, %b, %c, %d
      : (tensor<9x2x5xf32>, tensor<3x3xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<f32>
  return
}

// -----

func.func @long_targets(%a: tensor<9x2x5xf32>, %b: tensor<2x4096xi32>, %c: tensor<2xi32>, %d: tensor<2xi32>) {
  // expected-error @below {{expects targets of at most 4095 labels, but got 4096}}
  %0 = tuff.ctc_loss %a, %b, %c, %d
      : (tensor<9x2x5xf32>, tensor<2x4096xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<f32>
  return
}

// -----

func.func @too_many_lengths(%a: tensor<9x2x5xf32>, %b: tensor<2x3xi32>, %c: tensor<2xi32>, %d: tensor<3xi32>) {
  // expected-error @below {{expects target_lengths of shape [2], but got [3]}}
  %0 = tuff.ctc_loss %a, %b, %c, %d
      : (tensor<9x2x5xf32>, tensor<2x3xi32>, tensor<2xi32>, tensor<3xi32>) -> tensor<f32>
  return
}

// -----

func.func @gradient_for_each_sample(%a: tensor<2xf32>, %b: tensor<9x2x5xf32>, %c: tensor<2x3xi32>, %d: tensor<2xi32>, %e: tensor<2xi32>) {
  // expected-error @below {{expects grad_output of the loss's type 'tensor<f32>', but got 'tensor<2xf32>'}}
  %0 = tuff.ctc_loss_backward %a, %b, %c, %d, %e
      : (tensor<2xf32>, tensor<9x2x5xf32>, tensor<2x3xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<9x2x5xf32>
  return
}

// -----

func.func @too_few_skips(%a: tensor<2x9x7xf32>, %b: tensor<2x6xi1>) {
  // expected-error @below {{skips of [batch, states], but got [2, 9, 7] and [2, 6]}}
  %0 = tuff.ctc_alpha %a, %b : (tensor<2x9x7xf32>, tensor<2x6xi1>) -> tensor<2x9x7xf32>
  return
}

// -----

func.func @too_many_states(%a: tensor<1x9x8192xf32>, %b: tensor<1x8192xi1>) {
  // expected-error @below {{expects at most 8191 states, but got 8192}}
  %0 = tuff.ctc_alpha %a, %b : (tensor<1x9x8192xf32>, tensor<1x8192xi1>) -> tensor<1x9x8192xf32>
  return
}
