// Factorizations of a batch, and ops on one matrix.
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main(%a: tensor<3x4x4xf32>, %m: tensor<3x50xf32>)
    -> (tensor<3xf32>, tensor<3x4x4xf32>, tensor<3x4x4xf32>, tensor<f32>, tensor<3x50xf32>) {
  %det = tuff.det %a : (tensor<3x4x4xf32>) -> tensor<3xf32>
  %q, %r = tuff.qr %a : (tensor<3x4x4xf32>) -> (tensor<3x4x4xf32>, tensor<3x4x4xf32>)
  %cov = tuff.cov %m : (tensor<3x50xf32>) -> tensor<3x3xf32>
  %trace = tuff.trace %cov : (tensor<3x3xf32>) -> tensor<f32>
  %unit = tuff.normalize %m : tensor<3x50xf32>
  return %det, %q, %r, %trace, %unit
      : tensor<3xf32>, tensor<3x4x4xf32>, tensor<3x4x4xf32>, tensor<f32>, tensor<3x50xf32>
}
