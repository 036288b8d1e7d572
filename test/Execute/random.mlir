// The device draws what the reference does, whether or not rows align with blocks.
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

!key = tensor<2xui32>

func.func @main(%key: !key, %x: tensor<9x33xf32>)
    -> (tensor<16x64xui32>, tensor<9x33xf16>, tensor<9x33xf32>, tensor<101xi32>,
        tensor<9x33xf32>) {
  %bits = tuff.random_bits %key : (!key) -> tensor<16x64xui32>
  %uniform = tuff.rand %key : (!key) -> tensor<9x33xf16>
  %normal = tuff.normal %key mean = 1 std = 2 : (!key) -> tensor<9x33xf32>
  %dice = tuff.randint %key low = 1 high = 7 : (!key) -> tensor<101xi32>
  %dropped = tuff.dropout %x, %key p = 0.25 : (tensor<9x33xf32>, !key) -> tensor<9x33xf32>
  return %bits, %uniform, %normal, %dice, %dropped
      : tensor<16x64xui32>, tensor<9x33xf16>, tensor<9x33xf32>, tensor<101xi32>,
        tensor<9x33xf32>
}
