// Views that are composed of others stay valid at the limits of size and rank.
// RUN: tuff-opt %s --tuff-decompose | FileCheck %s

// CHECK-LABEL: @long_roll
func.func @long_roll(%x: tensor<4294967296xi8>) -> tensor<4294967296xi8> {
  // CHECK: %[[LAST:.*]] = tuff.slice {{.*}} -> tensor<4294967295xi8>
  // CHECK: %[[FIRST:.*]] = tuff.slice {{.*}} -> tensor<1xi8>
  // CHECK: tuff.cat %[[LAST]], %[[FIRST]]
  %0 = tuff.roll %x shifts = -1 : tensor<4294967296xi8>
  return %0 : tensor<4294967296xi8>
}

// CHECK-LABEL: @repeat_of_rank_8
func.func @repeat_of_rank_8(%x: tensor<2x2x2x2x2x2x2x2xf32>) -> tensor<2x6x2x2x2x2x2x2xf32> {
  // CHECK: tuff.expand {{.*}} -> tensor<2x3x128xf32>
  %0 = tuff.repeat %x repeats = [1, 3, 1, 1, 1, 1, 1, 1]
      : (tensor<2x2x2x2x2x2x2x2xf32>) -> tensor<2x6x2x2x2x2x2x2xf32>
  return %0 : tensor<2x6x2x2x2x2x2x2xf32>
}
