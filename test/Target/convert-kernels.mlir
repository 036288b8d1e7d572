// RUN: tuff-opt %s --tuff-to-gpu | tuff-opt --tuff-convert-kernels | tuff-opt | FileCheck %s --check-prefixes=CHECK,PORTABLE
// RUN: tuff-opt %s --tuff-to-spirv=target=%S/../Inputs/h200.json | FileCheck %s --check-prefixes=CHECK,NATIVE

// Eight halves are one 16-byte access, and the odd last one shares a word.
// CHECK-LABEL: spirv.module @add_loop Logical GLSL450
// PORTABLE-SAME: [Shader]
// PORTABLE-SAME: features = []
// NATIVE-SAME: StorageBuffer16BitAccess, Float16, RoundingModeRTE
// CHECK: @buffer0_4x32 bind(0, 0) {non_writable} : {{.*}}rtarray<vector<4xi32>, stride=16>
// PORTABLE: spirv.GL.UnpackHalf2x16
// NATIVE: spirv.FConvert {{.*}} : vector<2xf16> to vector<2xf32>
// CHECK: spirv.FAdd {{.*}} {no_contraction}
// PORTABLE: spirv.AtomicAnd
// PORTABLE: spirv.AtomicOr
// NATIVE: spirv.Store {{.*}} : i16
// CHECK: spirv.ExecutionMode @main "LocalSize", 128, 1, 1
// NATIVE: spirv.ExecutionMode @main "RoundingModeRTE", 16
// NATIVE: spirv.ExecutionMode @main "SignedZeroInfNanPreserve", 32
func.func @halves(%x: tensor<33xf16>) -> tensor<33xf16> {
  %y = tuff.add %x, %x : tensor<33xf16>
  return %y : tensor<33xf16>
}

// CHECK-LABEL: spirv.module @sum_row
// PORTABLE-SAME: subgroup_size = 0
// NATIVE-SAME: subgroup_size = 32
// CHECK: !spirv.ptr<!spirv.array<128 x f32>, Workgroup>
// PORTABLE-NOT: GroupNonUniform
// NATIVE: spirv.GroupNonUniformShuffleXor
// CHECK: spirv.ControlBarrier <Workgroup>, <Workgroup>
func.func @workgroup(%x: tensor<4x512xf32>) -> tensor<4xf32> {
  %y = tuff.sum %x dim = [1] : (tensor<4x512xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
