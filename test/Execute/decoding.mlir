// Norms inside a product of one row, and attention that reads a `cat`.
// RUN: tuff-run %s --check --target=portable --function=norms
// RUN: tuff-run %s --check --target=native --function=norms
// RUN: tuff-run %s --check --target=native --function=append

!x = tensor<1x76xf32>
!g = tensor<76xf32>
!w = tensor<9x76xf32>
!y = tensor<1x9xf32>
func.func @norms(%x: !x, %z: !x, %g: !g, %w: !w) -> (!y, !y, !y) {
  %a = tuff.layer_norm %x, %g, %g normalized_shape = [76] : (!x, !g, !g) -> !x
  %b = tuff.linear %a, %w : (!x, !w) -> !y

  %c = tuff.rms_norm %z normalized_shape = [76] : !x
  %d = tuff.linear %c, %w : (!x, !w) -> !y

  // A statistic that only the epilogue needs.
  %top = tuff.amax %g : (!g) -> tensor<f32>
  %e = tuff.linear %z, %w : (!x, !w) -> !y
  %f = tuff.mul %e, %top : (!y, tensor<f32>) -> !y
  return %b, %d, %f : !y, !y, !y
}

!q = tensor<1x2x1x8xf16>
!past = tensor<1x2x130x8xf16>
!all = tensor<1x2x131x8xf16>
func.func @append(%q: !q, %past: !past, %new: !q) -> (!q, !all) {
  %k = tuff.cat %past, %new dim = 2 : (!past, !q) -> !all
  %y = tuff.scaled_dot_product_attention %q, %k, %k : (!q, !all, !all) -> !q
  return %y, %k : !q, !all
}
