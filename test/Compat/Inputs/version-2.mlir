// The source of version-2.tuff, which is kept as it was compiled for
// description-1.json and then portable.
!rows = tensor<?x3xf32, #tuff.extents<n>>
!out = tensor<?x2xf32, #tuff.extents<n>>

func.func @main(%x: !rows) -> !out {
  %w = tuff.constant dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]> : tensor<3x2xf32>
  %y = tuff.matmul %x, %w : (!rows, tensor<3x2xf32>) -> !out
  %z = tuff.cumsum %y dim = 0 : !out
  return %z : !out
}

func.func @double(%x: tensor<3xf32> {tuff.donate}, %count: tensor<i32>) -> tensor<3xf32> {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %n = tensor.extract %count[] : tensor<i32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> tensor<3xf32> : i32 {
    %b = tuff.add %a, %a : tensor<3xf32>
    scf.yield %b : tensor<3xf32>
  }
  return %r : tensor<3xf32>
}
