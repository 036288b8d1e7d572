// Few kernels, and every kind of table.
!row = tensor<?xi32>
func.func @main(%x: !row {tuff.donate}, %k: tensor<2xi32>, %n: tensor<i32>) -> (!row, tensor<2xi32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %count = tensor.extract %n[] : tensor<i32>
  %y = scf.for %i = %c0 to %count step %c1 iter_args(%a = %x) -> !row : i32 {
    %0 = tuff.flip %a dims = [0] : !row
    scf.yield %0 : !row
  }
  %table = tuff.constant dense<[10, 20, 30]> : tensor<3xi32>
  %z = tuff.index_select %table, %k dim = 0 : (tensor<3xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %y, %z : !row, tensor<2xi32>
}
