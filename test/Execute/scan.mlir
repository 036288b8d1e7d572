// Scans along rows and columns: in one chunk, with a carry, and split.
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

!x = tensor<5x203xf32>
!n = tensor<203x12xi32>
!i = tensor<5x203xi64>
!j = tensor<203x12xi32>
func.func @main(%x: !x, %n: !n) -> (!x, !x, !x, !n, !n, !x, !i, !n, !j) {
  %0 = tuff.cumsum %x dim = 1 : !x
  %1 = tuff.cumsum %x dim = 1 {tuff.schedule = #tuff.schedule<scan, team = 4, unroll = 2, split = 1>} : !x
  %2 = tuff.cumprod %x dim = 0 : !x
  %3 = tuff.cumsum %n dim = 0 {tuff.schedule = #tuff.schedule<scan, team = 32, unroll = 2, split = 1>} : !n
  %4 = tuff.cumsum %n dim = 0 {tuff.schedule = #tuff.schedule<scan, team = 2, unroll = 2, split = 20>} : !n
  %5, %6 = tuff.cummax %x dim = 1 {tuff.schedule = #tuff.schedule<scan, team = 8, unroll = 1, split = 9>}
      : (!x) -> (!x, !i)
  %7, %8 = tuff.cummin %n dim = 0 {tuff.schedule = #tuff.schedule<scan, team = 4, unroll = 3, split = 4>}
      : (!n) -> (!n, !j)
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : !x, !x, !x, !n, !n, !x, !i, !n, !j
}
