func.func @main(%x: tensor<2x3xf64>) -> tensor<2x3xf64> {
  %y = tuff.add %x, %x : tensor<2x3xf64>
  return %y : tensor<2x3xf64>
}
