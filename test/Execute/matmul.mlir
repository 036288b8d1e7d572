// Products with broadcast batches, vectors and integers, and a linear layer.
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main(%a: tensor<2x1x33x20xf32>,
                %b: tensor<3x20x17xf32>,
                %v: tensor<20xf32>,
                %n: tensor<9x9xi32>,
                %x: tensor<5x40xf16>,
                %w: tensor<24x40xf16>,
                %bias: tensor<24xf16>)
    -> (tensor<2x3x33x17xf32>, tensor<3x17xf32>, tensor<2x1x33xf32>,
        tensor<9x9xi32>, tensor<5x24xf16>, tensor<24x40xf16>) {
  %0 = tuff.matmul %a, %b : (tensor<2x1x33x20xf32>, tensor<3x20x17xf32>) -> tensor<2x3x33x17xf32>
  %1 = tuff.matmul %v, %b : (tensor<20xf32>, tensor<3x20x17xf32>) -> tensor<3x17xf32>
  %2 = tuff.matmul %a, %v : (tensor<2x1x33x20xf32>, tensor<20xf32>) -> tensor<2x1x33xf32>
  %3 = tuff.matmul %n, %n : tensor<9x9xi32>
  %4 = tuff.linear %x, %w, %bias : (tensor<5x40xf16>, tensor<24x40xf16>, tensor<24xf16>) -> tensor<5x24xf16>
  %5 = tuff.linear_backward_weight %4, %x : (tensor<5x24xf16>, tensor<5x40xf16>) -> tensor<24x40xf16>
  return %0, %1, %2, %3, %4, %5
      : tensor<2x3x33x17xf32>, tensor<3x17xf32>, tensor<2x1x33xf32>,
        tensor<9x9xi32>, tensor<5x24xf16>, tensor<24x40xf16>
}
