// The launches of a transformer's layer, for one token and for a prompt.
// RUN: tuff-opt %s --tuff-to-gpu=target=%S/../Inputs/h200.json \
// RUN:   | FileCheck %s --implicit-check-not=tuff_kernel.dispatch

!x = tensor<1x512xf16>
!g = tensor<512xf16>

// CHECK-LABEL: func @norm_in_product(
// CHECK: tuff_kernel.dispatch @linear_layer_norm_row
func.func @norm_in_product(%x: !x, %g: !g, %w: tensor<2048x512xf16>) -> tensor<1x2048xf16> {
  %n = tuff.layer_norm %x, %g, %g normalized_shape = [512] : (!x, !g, !g) -> !x
  %y = tuff.linear %n, %w : (!x, tensor<2048x512xf16>) -> tensor<1x2048xf16>
  return %y : tensor<1x2048xf16>
}

// So many teams would take longer to repeat the norm than its launch takes.
// CHECK-LABEL: func @vocabulary(
// CHECK: tuff_kernel.dispatch @rms_norm_row
// CHECK: tuff_kernel.dispatch @linear_row
func.func @vocabulary(%x: !x, %g: !g, %w: tensor<100000x512xf16>) -> tensor<1x100000xf16> {
  %n = tuff.rms_norm %x, %g normalized_shape = [512] : (!x, !g) -> !x
  %y = tuff.linear %n, %w : (!x, tensor<100000x512xf16>) -> tensor<1x100000xf16>
  return %y : tensor<1x100000xf16>
}

// Attention does not wait for the longer cache to be written.
// CHECK-LABEL: func @append(
// CHECK-DAG: tuff_kernel.dispatch @cat_loop(%arg1, %arg2) grid {{\[[0-9, ]+\]}} {
// CHECK-DAG: tuff_kernel.dispatch @scaled_dot_product_attention_cat_queries({{.*}}) grid {{\[[0-9, ]+\]}} {
// CHECK: tuff_kernel.dispatch @scaled_dot_product_attention_cat_merge
!q = tensor<1x8x1x64xf16>
!past = tensor<1x8x512x64xf16>
!all = tensor<1x8x513x64xf16>
func.func @append(%q: !q, %past: !past, %new: !q) -> (!q, !all) {
  %k = tuff.cat %past, %new dim = 2 : (!past, !q) -> !all
  %y = tuff.scaled_dot_product_attention %q, %k, %k : (!q, !all, !all) -> !q
  return %y, %k : !q, !all
}
