// Numbers and absent operands survive printing and parsing.
// RUN: tuff-opt %s | tuff-opt | FileCheck %s

// CHECK-LABEL: @scalars
func.func @scalars(%f32: tensor<2xf32>, %f64: tensor<2xf64>, %i64: tensor<2xi64>,
                   %ui64: tensor<2xui64>, %i1: tensor<2xi1>) {
  // CHECK: value = 1e-05 end = [1]
  %0 = tuff.slice_fill %f32 value = 1e-5 end = 1 : tensor<2xf32>
  // CHECK: value = 2500.0 end = [1]
  %1 = tuff.slice_fill %f32 value = 2.5E3 end = 1 : tensor<2xf32>
  // CHECK: value = 1e+30 end = [1]
  %2 = tuff.slice_fill %f32 value = 1e+30 end = 1 : tensor<2xf32>
  // CHECK: value = 0.1 end = [1]
  %3 = tuff.slice_fill %f64 value = 0.1 end = 1 : tensor<2xf64>
  // CHECK: value = -0.0 end = [1]
  %4 = tuff.slice_fill %f32 value = -0.0 end = 1 : tensor<2xf32>
  // CHECK: value = -inf end = [1]
  %5 = tuff.slice_fill %f32 value = -inf end = 1 : tensor<2xf32>
  // CHECK: value = nan end = [1]
  %6 = tuff.slice_fill %f32 value = nan end = 1 : tensor<2xf32>
  // CHECK: value = -9223372036854775808 end = [1]
  %7 = tuff.slice_fill %i64 value = -9223372036854775808 end = 1 : tensor<2xi64>
  // CHECK: value = 18446744073709551615 end = [1]
  %8 = tuff.slice_fill %ui64 value = 18446744073709551615 end = 1 : tensor<2xui64>
  // CHECK: value = 1 end = [1]
  %9 = tuff.slice_fill %i1 value = true end = 1 : tensor<2xi1>
  return
}

// CHECK-LABEL: @operands
func.func @operands(%x: tensor<2xf32>) {
  // CHECK: tuff.layer_norm %arg0, none, %arg0 normalized_shape = [2] eps = 1.0 :
  %0 = tuff.layer_norm %x, none, %x normalized_shape = [2] eps = 1 : tensor<2xf32>
  // CHECK: tuff.layer_norm %arg0 normalized_shape = [2] :
  %1 = tuff.layer_norm %x, none, none normalized_shape = [2] : tensor<2xf32>
  // CHECK: tuff.iota : tensor<3xi32>
  %2 = tuff.iota dim = 0 : () -> tensor<3xi32>
  return
}
