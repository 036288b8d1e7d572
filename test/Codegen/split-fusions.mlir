// RUN: tuff-opt %s --tuff-to-gpu="target=%S/../Inputs/h200.json fuse=false" | FileCheck %s --check-prefixes=CHECK,NATIVE
// RUN: tuff-opt %s --tuff-to-gpu=fuse=false | FileCheck %s --check-prefixes=CHECK,PORTABLE

// Reductions that broadcast back stay together, on four bindings too.
// CHECK-LABEL: func @layer_norm
// CHECK-NEXT: dispatch @layer_norm_row
// CHECK-NEXT: return
func.func @layer_norm(%x: tensor<64x96xf16>, %w: tensor<96xf16>) -> tensor<64x96xf16> {
  %y = tuff.layer_norm %x, %w, %w normalized_shape = [96]
      : (tensor<64x96xf16>, tensor<96xf16>, tensor<96xf16>) -> tensor<64x96xf16>
  return %y : tensor<64x96xf16>
}

// Each product takes the views before it and the pointwise ops after it. The
// last reshape costs nothing.
// CHECK-LABEL: func @two_products
// CHECK-NEXT: dispatch @fusion_tiled{{.*}}(%arg0)
// CHECK-NEXT: dispatch @fusion_tiled{{.*}} -> tensor<1024xf32>
// CHECK-NEXT: return
!m = tensor<32x32xf32>
func.func @two_products(%x: !m) -> tensor<1024xf32> {
  %y = tuff_kernel.fusion(%x) : (!m) -> tensor<1024xf32> {
  ^bb0(%in: !m):
    %t = tuff.permute %in dims = [1, 0] : !m
    %0 = tuff.matmul %in, %t : !m
    %1 = tuff.exp %0 : !m
    %2 = tuff.matmul %1, %in : !m
    %3 = tuff.reshape %2 : (!m) -> tensor<1024xf32>
    tuff_kernel.yield %3 : tensor<1024xf32>
  }
  return %y : tensor<1024xf32>
}

// CHECK-LABEL: func @many_operands
// NATIVE-NEXT: dispatch @cat_loop
// PORTABLE-COUNT-2: dispatch @cat_loop
// CHECK-NEXT: return
!v = tensor<8xf32>
func.func @many_operands(%a: !v, %b: !v, %c: !v, %d: !v) -> tensor<32xf32> {
  %y = tuff.cat %a, %b, %c, %d : (!v, !v, !v, !v) -> tensor<32xf32>
  return %y : tensor<32xf32>
}

// CHECK-LABEL: func @views
// CHECK-NEXT: dispatch @permute_transpose
// CHECK-NEXT: dispatch @permute_loop
// CHECK-NEXT: dispatch @index_select_loop({{.*}} checked
func.func @views(%x: tensor<8x16x32xf32>, %i: tensor<5xi64>) -> (tensor<8x32x16xf32>, tensor<16x8x32xf32>, tensor<5x16x32xf32>) {
  %0 = tuff.permute %x dims = [0, 2, 1] : (tensor<8x16x32xf32>) -> tensor<8x32x16xf32>
  %1 = tuff.permute %x dims = [1, 0, 2] : (tensor<8x16x32xf32>) -> tensor<16x8x32xf32>
  %2 = tuff.index_select %x, %i dim = 0 : (tensor<8x16x32xf32>, tensor<5xi64>) -> tensor<5x16x32xf32>
  return %0, %1, %2 : tensor<8x32x16xf32>, tensor<16x8x32xf32>, tensor<5x16x32xf32>
}

// A broadcast column is no reason to transpose.
// CHECK-LABEL: func @broadcast
// CHECK-NEXT: dispatch @add_loop
func.func @broadcast(%x: tensor<64x64xf32>, %column: tensor<64x1xf32>) -> tensor<64x64xf32> {
  %y = tuff.add %x, %column : (tensor<64x64xf32>, tensor<64x1xf32>) -> tensor<64x64xf32>
  return %y : tensor<64x64xf32>
}

// CHECK-LABEL: func @thin_products
// CHECK-NEXT: dispatch @matmul_row
// CHECK-NEXT: dispatch @matmul_column
// CHECK-NEXT: dispatch @matmul_loop
func.func @thin_products(%a: tensor<64x64xf32>, %v: tensor<64xf32>, %b: tensor<99x2x2xf32>)
    -> (tensor<64xf32>, tensor<64xf32>, tensor<99x2x2xf32>) {
  %0 = tuff.matmul %a, %v : (tensor<64x64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %1 = tuff.matmul %v, %a : (tensor<64xf32>, tensor<64x64xf32>) -> tensor<64xf32>
  %2 = tuff.matmul %b, %b : tensor<99x2x2xf32>
  return %0, %1, %2 : tensor<64xf32>, tensor<64xf32>, tensor<99x2x2xf32>
}
