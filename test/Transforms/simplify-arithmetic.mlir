// RUN: tuff-opt %s --tuff-simplify | tuff-opt | FileCheck %s

// CHECK-LABEL: func @equal_and_dead_ops(
// CHECK-NEXT: %[[A:.*]] = tuff.exp
// CHECK-NEXT: tuff.add %[[A]], %[[A]]
// CHECK-NEXT: return
func.func @equal_and_dead_ops(%x: tensor<?xf32, #tuff.extents<n>>) -> tensor<?xf32, #tuff.extents<n>> {
  %a = tuff.exp %x : tensor<?xf32, #tuff.extents<n>>
  %b = tuff.exp %x : tensor<?xf32, #tuff.extents<n>>
  %c = tuff.sin %a : tensor<?xf32, #tuff.extents<n>>
  %d = tuff.add %a, %b : tensor<?xf32, #tuff.extents<n>>
  return %d : tensor<?xf32, #tuff.extents<n>>
}

// CHECK-LABEL: func @recomputed_values_stay_apart(
// CHECK-NEXT: tuff.permute %arg0 dims = [1, 0] :
// CHECK-NEXT: tuff.permute %arg0 dims = [1, 0] {tuff.recomputed = 1
func.func @recomputed_values_stay_apart(%x: tensor<2x3xf32>) -> (tensor<3x2xf32>, tensor<3x2xf32>) {
  %a = tuff.transpose %x : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %b = tuff.transpose %x {tuff.recomputed = 1} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return %a, %b : tensor<3x2xf32>, tensor<3x2xf32>
}

// CHECK-LABEL: func @ones(
// CHECK-NEXT: return %arg0
func.func @ones(%x: tensor<?x3xf32, #tuff.extents<n>>) -> tensor<?x3xf32, #tuff.extents<n>> {
  %o = tuff.ones_like %x : tensor<?x3xf32, #tuff.extents<n>>
  %a = tuff.mul %o, %x : tensor<?x3xf32, #tuff.extents<n>>
  %b = tuff.div %a, %o : tensor<?x3xf32, #tuff.extents<n>>
  %c = tuff.pow %b, %o : tensor<?x3xf32, #tuff.extents<n>>
  return %c : tensor<?x3xf32, #tuff.extents<n>>
}

// CHECK-LABEL: func @ones_that_broadcast(
// CHECK-NEXT: tuff.expand %arg0
// CHECK-NEXT: return
func.func @ones_that_broadcast(%x: tensor<3xf32>) -> tensor<2x3xf32> {
  %o = tuff.ones : tensor<2x3xf32>
  %a = tuff.mul %x, %o : (tensor<3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return %a : tensor<2x3xf32>
}

// CHECK-LABEL: func @rounding_division_stays(
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.div
func.func @rounding_division_stays(%x: tensor<3xf32>) -> tensor<3xf32> {
  %o = tuff.ones : tensor<f32>
  %a = tuff.div %x, %o rounding_mode = "floor" : (tensor<3xf32>, tensor<f32>) -> tensor<3xf32>
  return %a : tensor<3xf32>
}

// Infinities and NaN would not give 0.
// CHECK-LABEL: func @zero_results_stay(
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.mul
// CHECK-NEXT: tuff.sub
func.func @zero_results_stay(%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %z = tuff.zeros : tensor<f32>
  %a = tuff.mul %x, %z : (tensor<3xf32>, tensor<f32>) -> tensor<3xf32>
  %b = tuff.sub %x, %x : tensor<3xf32>
  return %a, %b : tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: func @zeros(
// CHECK-NEXT: return %arg0, %arg1
func.func @zeros(%x: tensor<3xf32>, %i: tensor<3xi32>) -> (tensor<3xf32>, tensor<3xi32>) {
  %m = tuff.constant dense<-0.0> : tensor<f32>
  %z = tuff.zeros : tensor<3xf32>
  %j = tuff.zeros : tensor<i32>
  %a = tuff.add %m, %x : (tensor<f32>, tensor<3xf32>) -> tensor<3xf32>
  %b = tuff.sub %a, %z : tensor<3xf32>
  %c = tuff.add %i, %j : (tensor<3xi32>, tensor<i32>) -> tensor<3xi32>
  return %b, %c : tensor<3xf32>, tensor<3xi32>
}

// These make +0 of -0.
// CHECK-LABEL: func @signed_zeros_stay(
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.add
// CHECK-NEXT: tuff.sub
func.func @signed_zeros_stay(%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %m = tuff.constant dense<-0.0> : tensor<f32>
  %z = tuff.zeros : tensor<f32>
  %a = tuff.add %x, %z : (tensor<3xf32>, tensor<f32>) -> tensor<3xf32>
  %b = tuff.sub %x, %m : (tensor<3xf32>, tensor<f32>) -> tensor<3xf32>
  return %a, %b : tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: func @signs_that_cannot_tell(
// CHECK-NEXT: tuff.abs %arg0
// CHECK-NEXT: tuff.sum %arg0
// CHECK-NEXT: return
func.func @signs_that_cannot_tell(%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<f32>) {
  %z = tuff.zeros : tensor<f32>
  %a = tuff.abs %x : tensor<3xf32>
  %b = tuff.add %a, %z : (tensor<3xf32>, tensor<f32>) -> tensor<3xf32>
  %c = tuff.add %x, %z : (tensor<3xf32>, tensor<f32>) -> tensor<3xf32>
  %d = tuff.sum %c : (tensor<3xf32>) -> tensor<f32>
  return %b, %d : tensor<3xf32>, tensor<f32>
}

// CHECK-LABEL: func @inverses(
// CHECK-NEXT: return %arg0, %arg1, %arg2
func.func @inverses(%x: tensor<3xf32>, %i: tensor<3xi32>, %m: tensor<3xi1>) -> (tensor<3xf32>, tensor<3xi32>, tensor<3xi1>) {
  %a = tuff.neg %x : tensor<3xf32>
  %b = tuff.neg %a : tensor<3xf32>
  %c = tuff.bitwise_not %i : tensor<3xi32>
  %d = tuff.bitwise_not %c : tensor<3xi32>
  %e = tuff.logical_not %m : tensor<3xi1>
  %f = tuff.logical_not %e : tensor<3xi1>
  return %b, %d, %f : tensor<3xf32>, tensor<3xi32>, tensor<3xi1>
}

// CHECK-LABEL: func @truth_of_a_number_stays(
// CHECK-NEXT: tuff.logical_not
// CHECK-NEXT: tuff.logical_not
func.func @truth_of_a_number_stays(%x: tensor<3xf32>) -> tensor<3xi1> {
  %a = tuff.logical_not %x : (tensor<3xf32>) -> tensor<3xi1>
  %b = tuff.logical_not %a : tensor<3xi1>
  return %b : tensor<3xi1>
}

// CHECK-LABEL: func @negated_terms(
// CHECK-NEXT: tuff.sub %arg0, %arg1
// CHECK-NEXT: tuff.add %arg0, %arg1
// CHECK-NEXT: return
func.func @negated_terms(%x: tensor<3xf32>, %y: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %a = tuff.neg %y : tensor<3xf32>
  %b = tuff.add %a, %x : tensor<3xf32>
  %c = tuff.sub %x, %a : tensor<3xf32>
  return %b, %c : tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: func @repeats(
// CHECK-NEXT: tuff.relu %arg0
// CHECK-NEXT: return
func.func @repeats(%x: tensor<3xf32>, %y: tensor<3xf32>, %m: tensor<3xi1>) -> tensor<3xf32> {
  %a = tuff.relu %x : tensor<3xf32>
  %b = tuff.relu %a : tensor<3xf32>
  %c = tuff.maximum %b, %b : tensor<3xf32>
  %d = tuff.where %m, %c, %c : (tensor<3xi1>, tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  %t = tuff.ones : tensor<3xi1>
  %f = tuff.zeros : tensor<3xi1>
  %e = tuff.where %t, %d, %y : (tensor<3xi1>, tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  %g = tuff.where %f, %y, %e : (tensor<3xi1>, tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return %g : tensor<3xf32>
}

// CHECK-LABEL: func @casts_widen_and_return(
// CHECK-NEXT: %[[D:.*]] = tuff.cast %arg1 : (tensor<3xi8>) -> tensor<3xf32>
// CHECK-NEXT: return %arg0, %[[D]]
func.func @casts_widen_and_return(%x: tensor<3xf16>, %i: tensor<3xi8>) -> (tensor<3xf16>, tensor<3xf32>) {
  %a = tuff.cast %x : (tensor<3xf16>) -> tensor<3xf32>
  %b = tuff.cast %a : (tensor<3xf32>) -> tensor<3xf16>
  %c = tuff.cast %i : (tensor<3xi8>) -> tensor<3xi32>
  %d = tuff.cast %c : (tensor<3xi32>) -> tensor<3xf32>
  %e = tuff.bitcast %d : (tensor<3xf32>) -> tensor<3xi32>
  %f = tuff.bitcast %e : (tensor<3xi32>) -> tensor<3xf32>
  return %b, %f : tensor<3xf16>, tensor<3xf32>
}

// The first pair rounds, the second saturates, and the third changes the sign.
// CHECK-LABEL: func @casts_stay(
// CHECK-NEXT: tuff.cast
// CHECK-NEXT: tuff.cast
// CHECK-NEXT: tuff.cast
// CHECK-NEXT: tuff.cast
// CHECK-NEXT: tuff.cast
// CHECK-NEXT: tuff.cast
func.func @casts_stay(%x: tensor<3xf32>, %i: tensor<3xi16>) -> (tensor<3xf32>, tensor<3xi8>, tensor<3xi64>) {
  %a = tuff.cast %x : (tensor<3xf32>) -> tensor<3xf16>
  %b = tuff.cast %a : (tensor<3xf16>) -> tensor<3xf32>
  %c = tuff.cast %i : (tensor<3xi16>) -> tensor<3xf32>
  %d = tuff.cast %c : (tensor<3xf32>) -> tensor<3xi8>
  %e = tuff.cast %i : (tensor<3xi16>) -> tensor<3xui32>
  %f = tuff.cast %e : (tensor<3xui32>) -> tensor<3xi64>
  return %b, %d, %f : tensor<3xf32>, tensor<3xi8>, tensor<3xi64>
}

// Once fused, `exp` may give an f32, which the casts have to round.
// CHECK-LABEL: func @casts_that_round_stay(
// CHECK-NEXT: tuff.exp
// CHECK-NEXT: tuff.cast
// CHECK-NEXT: tuff.cast
// CHECK-NEXT: tuff.cast
func.func @casts_that_round_stay(%x: tensor<3xf16>) -> (tensor<3xf16>, tensor<3xf16>) {
  %a = tuff.exp %x : tensor<3xf16>
  %b = tuff.cast %a : (tensor<3xf16>) -> tensor<3xf32>
  %c = tuff.cast %b : (tensor<3xf32>) -> tensor<3xf16>
  %d = tuff.cast %a : tensor<3xf16>
  return %c, %d : tensor<3xf16>, tensor<3xf16>
}

// CHECK-LABEL: func @expanded_operands(
// CHECK-NEXT: %[[B:.*]] = tuff.exp %arg1 : tensor<3xf32>
// CHECK-NEXT: tuff.add %arg0, %[[B]]
// CHECK-NEXT: return
func.func @expanded_operands(%x: tensor<?x3xf32, #tuff.extents<n>>, %y: tensor<3xf32>) -> tensor<?x3xf32, #tuff.extents<n>> {
  %a = tuff.expand %y : (tensor<3xf32>) -> tensor<?x3xf32, #tuff.extents<n>>
  %b = tuff.exp %a : tensor<?x3xf32, #tuff.extents<n>>
  %c = tuff.add %x, %b : tensor<?x3xf32, #tuff.extents<n>>
  return %c : tensor<?x3xf32, #tuff.extents<n>>
}

// CHECK-LABEL: func @expanded_result(
// CHECK-NEXT: tuff.constant {{.*}} : tensor<f32>
// CHECK-NEXT: tuff.mul {{.*}} -> tensor<3x1xf32>
// CHECK-NEXT: tuff.expand
// CHECK-NEXT: return
func.func @expanded_result(%x: tensor<3x1xf32>) -> tensor<2x3x4xf32> {
  %a = tuff.expand %x : (tensor<3x1xf32>) -> tensor<2x3x4xf32>
  %t = tuff.full fill_value = 2 : tensor<2x3x4xf32>
  %b = tuff.mul %a, %t : tensor<2x3x4xf32>
  return %b : tensor<2x3x4xf32>
}

// CHECK-LABEL: func @unit_reductions(
// CHECK-NEXT: %[[B:.*]] = tuff.reshape %arg1
// CHECK-NEXT: tuff.constant dense<0.0
// CHECK-NEXT: %[[C:.*]] = tuff.add %arg0
// CHECK-NEXT: return %arg0, %[[B]], %[[C]]
func.func @unit_reductions(%x: tensor<?x1xf32, #tuff.extents<n>>, %i: tensor<3x1xi32>) -> (tensor<?x1xf32, #tuff.extents<n>>, tensor<3xi32>, tensor<?x1xf32, #tuff.extents<n>>) {
  %a = tuff.amax %x dim = [1] keepdim = true : tensor<?x1xf32, #tuff.extents<n>>
  %b = tuff.sum %i dim = [-1] : (tensor<3x1xi32>) -> tensor<3xi32>
  %c = tuff.mean %x dim = [1] keepdim = true : tensor<?x1xf32, #tuff.extents<n>>
  return %a, %b, %c : tensor<?x1xf32, #tuff.extents<n>>, tensor<3xi32>, tensor<?x1xf32, #tuff.extents<n>>
}

// CHECK-LABEL: func @dynamic_reduction_stays(
// CHECK-NEXT: tuff.amax
func.func @dynamic_reduction_stays(%x: tensor<?x1xf32, #tuff.extents<n>>) -> tensor<f32> {
  %a = tuff.amax %x : (tensor<?x1xf32, #tuff.extents<n>>) -> tensor<f32>
  return %a : tensor<f32>
}

// CHECK-LABEL: func @neighbouring_pads(
// CHECK-NEXT: tuff.cat %arg0, %arg1 dim = 1
// CHECK-NEXT: tuff.constant dense<0.0
// CHECK-NEXT: tuff.add
// CHECK-NEXT: tuff.pad {{.*}} pad = [1, 0]
// CHECK-NEXT: return
func.func @neighbouring_pads(%x: tensor<?x2xf32, #tuff.extents<n>>, %y: tensor<?x3xf32, #tuff.extents<n>>) -> tensor<?x6xf32, #tuff.extents<n>> {
  %a = tuff.pad %x pad = [1, 3]
      : (tensor<?x2xf32, #tuff.extents<n>>) -> tensor<?x6xf32, #tuff.extents<n>>
  %b = tuff.pad %y pad = [3, 0]
      : (tensor<?x3xf32, #tuff.extents<n>>) -> tensor<?x6xf32, #tuff.extents<n>>
  %c = tuff.add %b, %a : tensor<?x6xf32, #tuff.extents<n>>
  return %c : tensor<?x6xf32, #tuff.extents<n>>
}

// CHECK-LABEL: func @overlapping_pads_stay(
// CHECK-NEXT: tuff.pad
// CHECK-NEXT: tuff.pad
// CHECK-NEXT: tuff.add
func.func @overlapping_pads_stay(%x: tensor<3xf32>, %y: tensor<3xf32>) -> tensor<5xf32> {
  %a = tuff.pad %x pad = [0, 2] : (tensor<3xf32>) -> tensor<5xf32>
  %b = tuff.pad %y pad = [2, 0] : (tensor<3xf32>) -> tensor<5xf32>
  %c = tuff.add %a, %b : tensor<5xf32>
  return %c : tensor<5xf32>
}

// CHECK-LABEL: func @max_pools(
// CHECK-NEXT: %[[A:.*]], %{{.*}} = tuff.max_pool1d_with_indices
// CHECK-NEXT: tuff.relu %[[A]]
// CHECK-NEXT: tuff.max_pool1d %arg0
// CHECK-NEXT: return
func.func @max_pools(%x: tensor<1x2x8xf32>) -> (tensor<1x2x4xf32>, tensor<1x2x4xi32>, tensor<1x2x4xf32>) {
  %a = tuff.max_pool1d %x kernel_size = 2 : (tensor<1x2x8xf32>) -> tensor<1x2x4xf32>
  %b = tuff.relu %a : tensor<1x2x4xf32>
  %c, %i = tuff.max_pool1d_with_indices %x kernel_size = 2
      : (tensor<1x2x8xf32>) -> (tensor<1x2x4xf32>, tensor<1x2x4xi32>)
  %d = tuff.max_pool1d %x kernel_size = 2 stride = 2 ceil_mode = true
      : (tensor<1x2x8xf32>) -> tensor<1x2x4xf32>
  return %b, %i, %d : tensor<1x2x4xf32>, tensor<1x2x4xi32>, tensor<1x2x4xf32>
}

// A region may use what precedes it, but nothing outside may use its values.
// CHECK-LABEL: func @regions(
// CHECK-NEXT: %[[A:.*]] = tuff.exp %arg0
// CHECK-NEXT: scf.if
// CHECK-NEXT: %[[B:.*]] = tuff.sin %[[A]]
// CHECK-NEXT: scf.yield %[[B]]
// CHECK-NEXT: else
// CHECK-NEXT: scf.yield %[[A]]
// CHECK-NEXT: }
// CHECK-NEXT: tuff.sin %[[A]]
func.func @regions(%x: tensor<3xf32>, %p: i1) -> (tensor<3xf32>, tensor<3xf32>) {
  %a = tuff.exp %x : tensor<3xf32>
  %r = scf.if %p -> tensor<3xf32> {
    %b = tuff.exp %x : tensor<3xf32>
    %c = tuff.sin %b : tensor<3xf32>
    scf.yield %c : tensor<3xf32>
  } else {
    %b = tuff.neg %a : tensor<3xf32>
    %c = tuff.neg %b : tensor<3xf32>
    scf.yield %c : tensor<3xf32>
  }
  %s = tuff.sin %a : tensor<3xf32>
  return %r, %s : tensor<3xf32>, tensor<3xf32>
}
