// RUN: tuff-opt %s --tuff-decompose | FileCheck %s
// RUN: tuff-opt %s --tuff-form-fusions --tuff-decompose | FileCheck %s --check-prefix=FUSED

// CHECK-LABEL: func @softmax
// CHECK-NEXT: %[[X:.*]] = tuff.cast %arg0 : (tensor<4x8xf16>) -> tensor<4x8xf32>
// CHECK-NEXT: %[[MAX:.*]] = tuff.amax %[[X]] {{.*}}keepdim = true
// CHECK-NEXT: %[[SHIFTED:.*]] = tuff.sub %[[X]], %[[MAX]]
// CHECK-NEXT: %[[EXP:.*]] = tuff.exp %[[SHIFTED]]
// CHECK-NEXT: %[[SUM:.*]] = tuff.sum %[[EXP]]
// CHECK-NEXT: %[[ONE:.*]] = tuff.constant dense<1.0
// CHECK-NEXT: %[[SCALE:.*]] = tuff.div %[[ONE]], %[[SUM]]
// CHECK-NEXT: %[[Y:.*]] = tuff.mul %[[EXP]], %[[SCALE]]
// CHECK-NEXT: tuff.cast %[[Y]] : (tensor<4x8xf32>) -> tensor<4x8xf16>

// FUSED:     tuff_kernel.fusion(%arg0) {label = "softmax"}
// FUSED:       tuff.amax
// FUSED-NOT: tuff_kernel.fusion
func.func @softmax(%x: tensor<4x8xf16>) -> tensor<4x8xf16> {
  %y = tuff.softmax %x dim = -1 : tensor<4x8xf16>
  return %y : tensor<4x8xf16>
}
