// A long line's variance is found in the pass that finds its mean.
// RUN: tuff-opt %s --tuff-to-gpu=target=%S/../Inputs/h200.json \
// RUN:   | FileCheck %s --implicit-check-not=tuff_kernel.dispatch
// `portable` has too few buffers for its states.
// RUN: tuff-opt %s --tuff-to-gpu | FileCheck %s --check-prefix=PORTABLE

// The parts of a column are merged once, and not by each later workgroup.
// CHECK-LABEL: func @columns(
// CHECK: tuff_kernel.dispatch @batch_norm_partial
// CHECK: tuff_kernel.dispatch @batch_norm_merge
// CHECK: tuff_kernel.dispatch @batch_norm_column
// PORTABLE-LABEL: func @columns(
// PORTABLE-COUNT-2: tuff_kernel.dispatch @batch_norm_partial
// PORTABLE-LABEL: func @rows(
func.func @columns(%x: tensor<200704x64xf16>) -> tensor<200704x64xf16> {
  %y = tuff.batch_norm %x training = true : tensor<200704x64xf16>
  return %y : tensor<200704x64xf16>
}

// CHECK-LABEL: func @rows(
// CHECK: tuff_kernel.dispatch @layer_norm_partial
// CHECK: tuff_kernel.dispatch @layer_norm_row
func.func @rows(%x: tensor<4x1000000xf32>) -> tensor<4x1000000xf32> {
  %y = tuff.layer_norm %x normalized_shape = [1000000] : tensor<4x1000000xf32>
  return %y : tensor<4x1000000xf32>
}

// What is taken away here is not the mean.
// CHECK-LABEL: func @other_centre(
// CHECK-COUNT-2: tuff_kernel.dispatch @{{.*}}_partial
// CHECK: tuff_kernel.dispatch @{{.*}}_column
func.func @other_centre(%x: tensor<200704x64xf32>) -> tensor<1x64xf32> {
  %n = tuff.constant dense<200703.0> : tensor<f32>
  %s = tuff.sum %x dim = [0] keepdim = true : (tensor<200704x64xf32>) -> tensor<1x64xf32>
  %m = tuff.div %s, %n : (tensor<1x64xf32>, tensor<f32>) -> tensor<1x64xf32>
  %d = tuff.sub %x, %m : (tensor<200704x64xf32>, tensor<1x64xf32>) -> tensor<200704x64xf32>
  %q = tuff.mul %d, %d : tensor<200704x64xf32>
  %v = tuff.sum %q dim = [0] keepdim = true : (tensor<200704x64xf32>) -> tensor<1x64xf32>
  return %v : tensor<1x64xf32>
}
