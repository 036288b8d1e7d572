// A rougher precision has an f32 product run as one or three of bf16.

// DEFINE: %{precision} =
// DEFINE: %{spirv} = rm -rf %t && tuff-compile %s --target=%S/../Inputs/h200.json \
// DEFINE:   --matmul-precision=%{precision} --dump-dir=%t -o %t.tuff \
// DEFINE:   && sh -c 'cat %t/*/*convert-kernels*'

// REDEFINE: %{precision} = medium
// RUN: %{spirv} | FileCheck %s --check-prefixes=BF16,ONE
// REDEFINE: %{precision} = high
// RUN: %{spirv} | FileCheck %s --check-prefixes=BF16,THREE
// BF16: CooperativeMatrixMulAdd {{.*}}<16x16xbf16, Subgroup, MatrixA>{{.*}} -> {{.*}}<16x16xf32
// The last step follows the loop, so each product appears twice.
// ONE-COUNT-1: CooperativeMatrixMulAdd
// THREE-COUNT-5: CooperativeMatrixMulAdd
// ONE-NOT: CooperativeMatrixMulAdd
// THREE-NOT: CooperativeMatrixMulAdd

!t = tensor<64x64xf32>
func.func @main(%a: !t, %b: !t) -> !t {
  %c = tuff.matmul %a, %b {tuff.schedule = #tuff.schedule<tiled, tile = [16, 16, 16], subgroup = [16, 16]>} : (!t, !t) -> !t
  return %c : !t
}
