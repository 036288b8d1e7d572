// The CTC loss and its gradient, with a repeated label and a short sample.
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main(%scores: tensor<12x2x5xf32>, %g: tensor<2xf32>) -> (tensor<2xf32>, tensor<12x2x5xf32>) {
  %x = tuff.log_softmax %scores dim = -1 : tensor<12x2x5xf32>
  %targets = tuff.constant dense<[[1, 1, 4], [3, 2, 0]]> : tensor<2x3xi32>
  %steps = tuff.constant dense<[12, 7]> : tensor<2xi32>
  %labels = tuff.constant dense<[3, 2]> : tensor<2xi32>
  %loss = tuff.ctc_loss %x, %targets, %steps, %labels reduction = "none"
      : (tensor<12x2x5xf32>, tensor<2x3xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<2xf32>
  %dx = tuff.ctc_loss_backward %g, %x, %targets, %steps, %labels reduction = "none"
      : (tensor<2xf32>, tensor<12x2x5xf32>, tensor<2x3xi32>, tensor<2xi32>, tensor<2xi32>)
      -> tensor<12x2x5xf32>
  return %loss, %dx : tensor<2xf32>, tensor<12x2x5xf32>
}
