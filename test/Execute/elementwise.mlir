// Arithmetic with broadcasts, constants, casts and reshapes.
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main(%x: tensor<6x5x33xf32>,
                %column: tensor<5x1xf32>)
    -> (tensor<330x3xf32>, tensor<6x5x33xf32>, tensor<6x5x33xf16>) {
  %two = tuff.constant dense<2.0> : tensor<f32>
  %row = arith.constant dense<[0.5, -1.0, 3.0]> : tensor<3xf32>
  %sum = tuff.add %x, %column : (tensor<6x5x33xf32>, tensor<5x1xf32>) -> tensor<6x5x33xf32>
  %power = tuff.exp %sum : tensor<6x5x33xf32>
  %positive = tuff.add %power, %two : (tensor<6x5x33xf32>, tensor<f32>) -> tensor<6x5x33xf32>
  %log = tuff.log %positive : tensor<6x5x33xf32>
  %ratio = tuff.div %x, %log : tensor<6x5x33xf32>
  %flat = tuff.reshape %ratio : (tensor<6x5x33xf32>) -> tensor<330x3xf32>
  %scaled = tuff.mul %flat, %row : (tensor<330x3xf32>, tensor<3xf32>) -> tensor<330x3xf32>
  %half = tuff.cast %x : (tensor<6x5x33xf32>) -> tensor<6x5x33xf16>
  %back = tuff.cast %half : (tensor<6x5x33xf16>) -> tensor<6x5x33xf32>
  %lost = tuff.sub %x, %back : tensor<6x5x33xf32>
  %negated = tuff.neg %half : tensor<6x5x33xf16>
  return %scaled, %lost, %negated
      : tensor<330x3xf32>, tensor<6x5x33xf32>, tensor<6x5x33xf16>
}
