// A program for the tests of the commands.
func.func @main(%x: tensor<2x3xf32>, %y: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>) {
  %sum = tuff.add %x, %y : tensor<2x3xf32>
  %positive = tuff.relu %sum : tensor<2x3xf32>
  return %sum, %positive : tensor<2x3xf32>, tensor<2x3xf32>
}

func.func @large(%x: tensor<512x512xf32>) -> tensor<512x512xf32> {
  %y = tuff.relu %x : tensor<512x512xf32>
  return %y : tensor<512x512xf32>
}
