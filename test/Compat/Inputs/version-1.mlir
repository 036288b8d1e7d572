// The source of version-1.tuff, which is kept as a version-1 compiler wrote it.
func.func @main(%x: tensor<4x3xf32>, %rows: tensor<2xi32>) -> tensor<2x2xf32> {
  %w = tuff.constant dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]> : tensor<3x2xf32>
  %y = tuff.matmul %x, %w : (tensor<4x3xf32>, tensor<3x2xf32>) -> tensor<4x2xf32>
  %z = tuff.relu %y : tensor<4x2xf32>
  %r = tuff.index_select %z, %rows dim = 0 : (tensor<4x2xf32>, tensor<2xi32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}
