// A result of just over 1 GiB.
func.func @main(%x: tensor<1xf32>) -> tensor<268435460xf32> {
  %y = tuff.expand %x : (tensor<1xf32>) -> tensor<268435460xf32>
  return %y : tensor<268435460xf32>
}
