func.func @main(%x: tensor<4096xf32>) -> tensor<4096xf32> {
  %y = tuff.neg %x : tensor<4096xf32>
  return %y : tensor<4096xf32>
}
