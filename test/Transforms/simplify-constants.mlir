// RUN: tuff-opt %s --tuff-simplify | tuff-opt | FileCheck %s

// CHECK-LABEL: func @chain(
// CHECK-NEXT: tuff.constant dense<[17, 29, 45]>
// CHECK-NEXT: tuff.constant dense<[false, true, true]>
// CHECK-NEXT: return
func.func @chain() -> (tensor<3xi32>, tensor<3xi1>) {
  %a = tuff.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %b = tuff.transpose %a : (tensor<2x3xi32>) -> tensor<3x2xi32>
  %c = tuff.mul %b, %b : tensor<3x2xi32>
  %d = tuff.sum %c dim = [1] : (tensor<3x2xi32>) -> tensor<3xi32>
  %t = tuff.constant dense<20> : tensor<i32>
  %e = tuff.gt %d, %t : (tensor<3xi32>, tensor<i32>) -> tensor<3xi1>
  return %d, %e : tensor<3xi32>, tensor<3xi1>
}

// CHECK-LABEL: func @folded_one(
// CHECK-NEXT: return %arg0
func.func @folded_one(%x: tensor<?x3xf32, #tuff.extents<n>>) -> tensor<?x3xf32, #tuff.extents<n>> {
  %h = tuff.full_like %x fill_value = 0.5 : tensor<?x3xf32, #tuff.extents<n>>
  %a = tuff.add %h, %h : tensor<?x3xf32, #tuff.extents<n>>
  %b = tuff.mul %x, %a : tensor<?x3xf32, #tuff.extents<n>>
  return %b : tensor<?x3xf32, #tuff.extents<n>>
}

// CHECK-LABEL: func @generated_values_stay(
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.expand
// CHECK-NEXT: tuff.iota
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.rand
func.func @generated_values_stay() -> (tensor<1000x2xf32>, tensor<8xf32>, tensor<64xf32>) {
  %a = tuff.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %b = tuff.expand %a : (tensor<2xf32>) -> tensor<1000x2xf32>
  %c = tuff.iota : tensor<8xf32>
  %k = tuff.constant dense<[1, 2]> : tensor<2xui32>
  %d = tuff.rand %k : (tensor<2xui32>) -> tensor<64xf32>
  return %b, %c, %d : tensor<1000x2xf32>, tensor<8xf32>, tensor<64xf32>
}

// CHECK-LABEL: func @outer_product_stays(
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.mul
func.func @outer_product_stays() -> tensor<3x3xf32> {
  %a = tuff.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %b = tuff.constant dense<[[1.0], [2.0], [3.0]]> : tensor<3x1xf32>
  %c = tuff.mul %a, %b : (tensor<3xf32>, tensor<3x1xf32>) -> tensor<3x3xf32>
  return %c : tensor<3x3xf32>
}

// CHECK-LABEL: func @quantized_weights_stay(
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.dequantize
func.func @quantized_weights_stay() -> tensor<4xf32> {
  %q = tuff.constant dense<[1, 2, 3, 4]> : tensor<4xi8>
  %s = tuff.constant dense<0.5> : tensor<f32>
  %a = tuff.dequantize %q, %s : (tensor<4xi8>, tensor<f32>) -> tensor<4xf32>
  return %a : tensor<4xf32>
}

// CHECK-LABEL: func @too_much_work(
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.sum
func.func @too_much_work() -> tensor<f32> {
  %a = tuff.constant dense<1.0> : tensor<100000x100000xf32>
  %b = tuff.sum %a : (tensor<100000x100000xf32>) -> tensor<f32>
  return %b : tensor<f32>
}

// CHECK-LABEL: func @index_in_range(
// CHECK-NEXT: tuff.constant dense<[3, 1]>
// CHECK-NEXT: return
func.func @index_in_range() -> tensor<2xi32> {
  %a = tuff.constant dense<[1, 2, 3]> : tensor<3xi32>
  %i = tuff.constant dense<[-1, 0]> : tensor<2xi32>
  %b = tuff.index_select %a, %i dim = 0 : (tensor<3xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %b : tensor<2xi32>
}

// The call has to fail.
// CHECK-LABEL: func @index_out_of_range(
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.index_select
func.func @index_out_of_range() -> tensor<2xi32> {
  %a = tuff.constant dense<[1, 2, 3]> : tensor<3xi32>
  %i = tuff.constant dense<[3, 0]> : tensor<2xi32>
  %b = tuff.index_select %a, %i dim = 0 : (tensor<3xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %b : tensor<2xi32>
}

// CHECK-LABEL: func @pinned_op_stays(
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.exp {{.*}}tuff.schedule
func.func @pinned_op_stays() -> tensor<2xf32> {
  %a = tuff.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %b = tuff.exp %a {tuff.schedule = #tuff.schedule<loop>} : tensor<2xf32>
  return %b : tensor<2xf32>
}

// CHECK-LABEL: func @batch_norm(
// CHECK-NEXT: %[[W:.*]] = tuff.constant {{.*}}5.000000e-01, 1.000000e+00{{.*}}6.000000e+00, 8.000000e+00
// CHECK-NEXT: %[[B:.*]] = tuff.constant dense<[-5.000000e-01, -4.000000e+00]>
// CHECK-NEXT: tuff.conv1d %arg0, %[[W]], %[[B]]
// CHECK-NEXT: return
func.func @batch_norm(%x: tensor<?x1x5xf32, #tuff.extents<n>>) -> tensor<?x2x4xf32, #tuff.extents<n>> {
  %w = tuff.constant dense<[[[1.0, 2.0]], [[3.0, 4.0]]]> : tensor<2x1x2xf32>
  %m = tuff.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %v = tuff.constant dense<[4.0, 0.25]> : tensor<2xf32>
  %a = tuff.conv1d %x, %w
      : (tensor<?x1x5xf32, #tuff.extents<n>>, tensor<2x1x2xf32>) -> tensor<?x2x4xf32, #tuff.extents<n>>
  %b = tuff.batch_norm %a, %m, %v eps = 0.0
      : (tensor<?x2x4xf32, #tuff.extents<n>>, tensor<2xf32>, tensor<2xf32>) -> tensor<?x2x4xf32, #tuff.extents<n>>
  return %b : tensor<?x2x4xf32, #tuff.extents<n>>
}

// Input channels 0 and 1 feed results 0 and 1; 2 and 3 feed results 2 and 3.
// CHECK-LABEL: func @transposed_groups(
// CHECK-NEXT: %[[W:.*]] = tuff.constant {{.*}}1.0{{.*}}2.0{{.*}}1.0{{.*}}2.0{{.*}}3.0{{.*}}4.0{{.*}}3.0{{.*}}4.0
// CHECK-NEXT: tuff.conv_transpose1d %arg0, %[[W]] groups = 2
// CHECK-NEXT: return
func.func @transposed_groups(%x: tensor<1x4x5xf32>) -> tensor<1x4x5xf32> {
  %w = tuff.constant dense<1.0> : tensor<4x2x1xf32>
  %s = tuff.constant dense<[[1.0], [2.0], [3.0], [4.0]]> : tensor<4x1xf32>
  %a = tuff.conv_transpose1d %x, %w groups = 2
      : (tensor<1x4x5xf32>, tensor<4x2x1xf32>) -> tensor<1x4x5xf32>
  %b = tuff.mul %s, %a : (tensor<4x1xf32>, tensor<1x4x5xf32>) -> tensor<1x4x5xf32>
  return %b : tensor<1x4x5xf32>
}

// CHECK-LABEL: func @written_out(
// CHECK-NEXT: %[[W:.*]] = tuff.constant dense<-1.000000e+00>
// CHECK-NEXT: %[[B:.*]] = tuff.constant dense<[1.500000e+00, 3.250000e+00]>
// CHECK-NEXT: tuff.linear %arg0, %[[W]], %[[B]]
// CHECK-NEXT: return
func.func @written_out(%x: tensor<?x1xf32, #tuff.extents<n>>) -> tensor<?x2xf32, #tuff.extents<n>> {
  %w = tuff.constant dense<[[2.0], [4.0]]> : tensor<2x1xf32>
  %c = tuff.constant dense<[1.0, 3.0]> : tensor<2xf32>
  %d = tuff.constant dense<[2.0, 4.0]> : tensor<2xf32>
  %a = tuff.linear %x, %w, %c
      : (tensor<?x1xf32, #tuff.extents<n>>, tensor<2x1xf32>, tensor<2xf32>) -> tensor<?x2xf32, #tuff.extents<n>>
  %b = tuff.sub %d, %a
      : (tensor<2xf32>, tensor<?x2xf32, #tuff.extents<n>>) -> tensor<?x2xf32, #tuff.extents<n>>
  %e = tuff.div %b, %d
      : (tensor<?x2xf32, #tuff.extents<n>>, tensor<2xf32>) -> tensor<?x2xf32, #tuff.extents<n>>
  %f = tuff.add %e, %c
      : (tensor<?x2xf32, #tuff.extents<n>>, tensor<2xf32>) -> tensor<?x2xf32, #tuff.extents<n>>
  return %f : tensor<?x2xf32, #tuff.extents<n>>
}

// CHECK-LABEL: func @shared_result_stays(
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.linear
// CHECK-NEXT: tuff.mul
func.func @shared_result_stays(%x: tensor<3x1xf32>) -> (tensor<3x2xf32>, tensor<3x2xf32>) {
  %w = tuff.constant dense<[[2.0], [4.0]]> : tensor<2x1xf32>
  %s = tuff.constant dense<[1.0, 3.0]> : tensor<2xf32>
  %a = tuff.linear %x, %w : (tensor<3x1xf32>, tensor<2x1xf32>) -> tensor<3x2xf32>
  %b = tuff.mul %a, %s : (tensor<3x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  return %a, %b : tensor<3x2xf32>, tensor<3x2xf32>
}

// CHECK-LABEL: func @other_axis_stays(
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.conv1d
// CHECK-NEXT: tuff.mul
func.func @other_axis_stays(%x: tensor<1x1x2xf32>) -> tensor<1x2x2xf32> {
  %w = tuff.constant dense<[[[2.0]], [[4.0]]]> : tensor<2x1x1xf32>
  %s = tuff.constant dense<[1.0, 3.0]> : tensor<2xf32>
  %a = tuff.conv1d %x, %w : (tensor<1x1x2xf32>, tensor<2x1x1xf32>) -> tensor<1x2x2xf32>
  %b = tuff.mul %a, %s : (tensor<1x2x2xf32>, tensor<2xf32>) -> tensor<1x2x2xf32>
  return %b : tensor<1x2x2xf32>
}

// CHECK-LABEL: func @training_stays(
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.linear
// CHECK-NEXT: tuff.batch_norm
func.func @training_stays(%x: tensor<3x1xf32>) -> tensor<3x2xf32> {
  %w = tuff.constant dense<[[2.0], [4.0]]> : tensor<2x1xf32>
  %a = tuff.linear %x, %w : (tensor<3x1xf32>, tensor<2x1xf32>) -> tensor<3x2xf32>
  %b = tuff.batch_norm %a training = true : tensor<3x2xf32>
  return %b : tensor<3x2xf32>
}

// CHECK-LABEL: func @overflow_and_underflow_stay(
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.linear
// CHECK-NEXT: tuff.mul
// CHECK-NEXT: tuff.linear
// CHECK-NEXT: tuff.mul
func.func @overflow_and_underflow_stay(%x: tensor<3x1xf16>) -> (tensor<3x2xf16>, tensor<3x2xf16>) {
  %w = tuff.constant dense<[[0.001], [400.0]]> : tensor<2x1xf16>
  %s = tuff.constant dense<[1.0, 400.0]> : tensor<2xf16>
  %t = tuff.constant dense<[0.001, 1.0]> : tensor<2xf16>
  %a = tuff.linear %x, %w : (tensor<3x1xf16>, tensor<2x1xf16>) -> tensor<3x2xf16>
  %b = tuff.mul %a, %s : (tensor<3x2xf16>, tensor<2xf16>) -> tensor<3x2xf16>
  %c = tuff.linear %x, %w, %s
      : (tensor<3x1xf16>, tensor<2x1xf16>, tensor<2xf16>) -> tensor<3x2xf16>
  %d = tuff.mul %c, %t : (tensor<3x2xf16>, tensor<2xf16>) -> tensor<3x2xf16>
  return %b, %d : tensor<3x2xf16>, tensor<3x2xf16>
}
