// A device may have one rounding mode for f16 and f64, so a kernel with both sets both.
// RUN: sed 's/"round_even_f16"/&, "round_even_f64"/' %S/../Inputs/h200.json > %t.json
// RUN: tuff-opt %s --tuff-to-spirv=target=%t.json | FileCheck %s

// CHECK-LABEL: spirv.module @cast_loop
// CHECK: "RoundingModeRTE", 16
// CHECK: "RoundingModeRTE", 64
func.func @both(%x: tensor<32xf64>) -> tensor<32xf16> {
  %y = tuff.cast %x : (tensor<32xf64>) -> tensor<32xf16>
  return %y : tensor<32xf16>
}

// CHECK-LABEL: spirv.module @add_loop
// CHECK-NOT: "RoundingModeRTE"
func.func @doubles(%x: tensor<32xf64>) -> tensor<32xf64> {
  %y = tuff.add %x, %x : tensor<32xf64>
  return %y : tensor<32xf64>
}
