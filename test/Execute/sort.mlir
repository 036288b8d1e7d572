// Sorts in one tile and by merges, and the first few and first many of a line.
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

!x = tensor<5x203xf32>
!i = tensor<5x203xi64>
!n = tensor<70x3xi64>
!few = tensor<5x4xf32>
!many = tensor<5x70xi32>
func.func @main(%x: !x, %n: !n) -> (!x, !i, !x, !i, !n, !few, !many) {
  %0, %1 = tuff.sort %x : (!x) -> (!x, !i)
  %2, %3 = tuff.sort %x descending = true
      {tuff.schedule = #tuff.schedule<sort, workgroup = 16, team = 8, items = 5, merge_items = 3>}
      : (!x) -> (!x, !i)
  %4 = tuff.argsort %n dim = 0
      {tuff.schedule = #tuff.schedule<sort, workgroup = 16, team = 8, items = 3, merge_items = 1>}
      : (!n) -> !n
  %5, %6 = tuff.topk %x k = 4 {tuff.schedule = #tuff.schedule<sort, workgroup = 32, team = 8, items = 3>}
      : (!x) -> (!few, tensor<5x4xi64>)
  %7 = tuff.argtopk %x k = 70 largest = false
      {tuff.schedule = #tuff.schedule<sort, workgroup = 16, items = 3, merge_items = 2>}
      : (!x) -> !many
  return %0, %1, %2, %3, %4, %5, %7 : !x, !i, !x, !i, !n, !few, !many
}
