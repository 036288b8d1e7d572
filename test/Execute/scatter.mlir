// Scatters whose indices repeat, count from the end, and need merges to sort.
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

!x = tensor<6x8xf32>
!s = tensor<11x8xf32>
!slices = tensor<11xi64>
!places = tensor<4x7xi32>
func.func @main(%x: !x, %s: !s, %column: tensor<6x1xf32>) -> (!x, !x, !x, !x, !x) {
  %slices = tuff.constant dense<[5, 0, -1, 2, 2, 5, -6, 3, 2, 0, 5]> : !slices
  %places = tuff.constant dense<[[7, 0, 7, -1, 3, 3, 0], [1, 1, 1, 1, 1, 1, 1],
                                 [6, 5, 4, 3, 2, 1, 0], [-8, 2, 4, 2, -4, 0, 7]]> : !places
  %last = tuff.constant dense<-1> : tensor<i64>
  %0 = tuff.index_reduce %x, %slices, %s dim = 0 reduce = "sum" : (!x, !slices, !s) -> !x
  %1 = tuff.index_reduce %x, %slices, %s dim = 0 reduce = "assign"
      {tuff.schedule = #tuff.schedule<scatter, workgroup = 2, items = 2, merge_items = 2, vector = 2, unroll = 3>}
      : (!x, !slices, !s) -> !x
  %2 = tuff.index_reduce %x, %last, %column dim = 1 reduce = "prod" : (!x, tensor<i64>, tensor<6x1xf32>) -> !x
  %3 = tuff.scatter_reduce %x, %places, %s dim = 1 reduce = "amax" : (!x, !places, !s) -> !x
  %4 = tuff.scatter_reduce %x, %places, %s dim = 1 reduce = "assign"
      {tuff.schedule = #tuff.schedule<scatter, workgroup = 4, team = 2, items = 1, merge_items = 1>}
      : (!x, !places, !s) -> !x
  return %0, %1, %2, %3, %4 : !x, !x, !x, !x, !x
}
