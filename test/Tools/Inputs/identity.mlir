// Functions that show what tuff-run read.
func.func @main(%x: tensor<2x3x2xf32>) -> tensor<2x3x2xf32> {
  return %x : tensor<2x3x2xf32>
}

func.func @half(%x: tensor<3xf16>) -> tensor<3xf16> {
  return %x : tensor<3xf16>
}

func.func @long(%x: tensor<2xi64>) -> tensor<2xi64> {
  return %x : tensor<2xi64>
}

func.func @scalar(%x: tensor<f32>) -> tensor<f32> {
  return %x : tensor<f32>
}

func.func @empty(%x: tensor<2x0xf32>) -> tensor<2x0xf32> {
  return %x : tensor<2x0xf32>
}

func.func @several(%x: tensor<1000xf32>, %y: tensor<1000xf32>, %i: tensor<1000xi32>)
    -> (tensor<1000xf32>, tensor<1000xf32>, tensor<1000xi32>) {
  return %x, %y, %i : tensor<1000xf32>, tensor<1000xf32>, tensor<1000xi32>
}

func.func @indices(%x: tensor<1x3x8xf32>, %i: tensor<1000xi64>) -> tensor<1000xi64> {
  return %i : tensor<1000xi64>
}
