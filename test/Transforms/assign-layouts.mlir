// RUN: tuff-opt %s --tuff-assign-layouts | tuff-opt | FileCheck %s

// CHECK-LABEL: func @pair_cancels(
// CHECK-NEXT: tuff.relu %arg0
// CHECK-NEXT: tuff.softmax {{.*}} dim = 2
// CHECK-NEXT: return
func.func @pair_cancels(%x: tensor<?x4x5xf32, #tuff.extents<n>>) -> tensor<?x4x5xf32, #tuff.extents<n>> {
  %a = tuff.permute %x dims = [0, 2, 1]
      : (tensor<?x4x5xf32, #tuff.extents<n>>) -> tensor<?x5x4xf32, #tuff.extents<n>>
  %b = tuff.relu %a : tensor<?x5x4xf32, #tuff.extents<n>>
  %c = tuff.softmax %b dim = 1 : tensor<?x5x4xf32, #tuff.extents<n>>
  %d = tuff.permute %c dims = [0, 2, 1]
      : (tensor<?x5x4xf32, #tuff.extents<n>>) -> tensor<?x4x5xf32, #tuff.extents<n>>
  return %d : tensor<?x4x5xf32, #tuff.extents<n>>
}

// Only the way in and the way out are left.
// CHECK-LABEL: func @channels_last_residual(
// CHECK-NEXT: %[[X:.*]] = tuff.permute %arg0
// CHECK-NEXT: tuff.conv2d %[[X]]
// CHECK-NEXT: tuff.reshape %arg2 {{.*}} -> tensor<1x4x1x1xf32>
// CHECK-NEXT: tuff.mul
// CHECK-NEXT: %[[E:.*]] = tuff.add %{{.*}}, %[[X]]
// CHECK-NEXT: tuff.conv2d %[[E]]
// CHECK-NEXT: tuff.add %{{.*}}, %[[E]]
// CHECK-NEXT: tuff.permute
// CHECK-NEXT: return
func.func @channels_last_residual(%x: tensor<?x?x?x4xf32, #tuff.extents<n, h, w>>, %k: tensor<4x4x1x1xf32>, %s: tensor<4xf32>) -> tensor<?x?x?x4xf32, #tuff.extents<n, h, w>> {
  %a = tuff.permute %x dims = [0, 3, 1, 2]
      : (tensor<?x?x?x4xf32, #tuff.extents<n, h, w>>) -> tensor<?x4x?x?xf32, #tuff.extents<n, h, w>>
  %b = tuff.conv2d %a, %k
      : (tensor<?x4x?x?xf32, #tuff.extents<n, h, w>>, tensor<4x4x1x1xf32>) -> tensor<?x4x?x?xf32, #tuff.extents<n, h, w>>
  %c = tuff.permute %b dims = [0, 2, 3, 1]
      : (tensor<?x4x?x?xf32, #tuff.extents<n, h, w>>) -> tensor<?x?x?x4xf32, #tuff.extents<n, h, w>>
  %d = tuff.mul %c, %s
      : (tensor<?x?x?x4xf32, #tuff.extents<n, h, w>>, tensor<4xf32>) -> tensor<?x?x?x4xf32, #tuff.extents<n, h, w>>
  %e = tuff.add %d, %x : tensor<?x?x?x4xf32, #tuff.extents<n, h, w>>
  %f = tuff.permute %e dims = [0, 3, 1, 2]
      : (tensor<?x?x?x4xf32, #tuff.extents<n, h, w>>) -> tensor<?x4x?x?xf32, #tuff.extents<n, h, w>>
  %g = tuff.conv2d %f, %k
      : (tensor<?x4x?x?xf32, #tuff.extents<n, h, w>>, tensor<4x4x1x1xf32>) -> tensor<?x4x?x?xf32, #tuff.extents<n, h, w>>
  %h = tuff.permute %g dims = [0, 2, 3, 1]
      : (tensor<?x4x?x?xf32, #tuff.extents<n, h, w>>) -> tensor<?x?x?x4xf32, #tuff.extents<n, h, w>>
  %i = tuff.add %h, %e : tensor<?x?x?x4xf32, #tuff.extents<n, h, w>>
  return %i : tensor<?x?x?x4xf32, #tuff.extents<n, h, w>>
}

// CHECK-LABEL: func @views_move(
// CHECK-NEXT: tuff.cat %arg0, %arg1 dim = 1
// CHECK-NEXT: tuff.pad {{.*}} pad = [0, 0, 1, 2]
// CHECK-NEXT: tuff.slice {{.*}} step = [1, -2]
// CHECK-NEXT: return
func.func @views_move(%x: tensor<4x6xf32>, %y: tensor<4x2xf32>) -> tensor<7x4xf32> {
  %a = tuff.permute %x dims = [1, 0] : (tensor<4x6xf32>) -> tensor<6x4xf32>
  %b = tuff.permute %y dims = [1, 0] : (tensor<4x2xf32>) -> tensor<2x4xf32>
  %c = tuff.cat %a, %b : (tensor<6x4xf32>, tensor<2x4xf32>) -> tensor<8x4xf32>
  %d = tuff.pad %c pad = [1, 2] : (tensor<8x4xf32>) -> tensor<8x7xf32>
  %e = tuff.slice %d start = [-1] step = [-2] : (tensor<8x7xf32>) -> tensor<4x7xf32>
  %f = tuff.permute %e dims = [1, 0] : (tensor<4x7xf32>) -> tensor<7x4xf32>
  return %f : tensor<7x4xf32>
}

// CHECK-LABEL: func @reduction_shrinks_the_permute(
// CHECK-NEXT: tuff.sum %arg0 dim = [1]
// CHECK-NEXT: tuff.permute {{.*}} -> tensor<6x4xf32>
// CHECK-NEXT: return
func.func @reduction_shrinks_the_permute(%x: tensor<4x5x6xf32>) -> tensor<6x4xf32> {
  %a = tuff.permute %x dims = [2, 1, 0] : (tensor<4x5x6xf32>) -> tensor<6x5x4xf32>
  %b = tuff.sum %a dim = [1] : (tensor<6x5x4xf32>) -> tensor<6x4xf32>
  return %b : tensor<6x4xf32>
}

// CHECK-LABEL: func @constant_is_permuted(
// CHECK-NEXT: tuff.constant {{.*}}[1, 3, 5], [2, 4, 6]
// CHECK-NEXT: tuff.add %arg0
// CHECK-NEXT: return
func.func @constant_is_permuted(%x: tensor<2x3xi32>) -> tensor<2x3xi32> {
  %c = tuff.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %a = tuff.permute %x dims = [1, 0] : (tensor<2x3xi32>) -> tensor<3x2xi32>
  %b = tuff.add %a, %c : tensor<3x2xi32>
  %d = tuff.permute %b dims = [1, 0] : (tensor<3x2xi32>) -> tensor<2x3xi32>
  return %d : tensor<2x3xi32>
}

// CHECK-LABEL: func @narrow_side_is_transposed(
// CHECK-NEXT: tuff.permute %arg0
// CHECK-NEXT: tuff.cast
// CHECK-NEXT: return
func.func @narrow_side_is_transposed(%x: tensor<8x16xf16>) -> tensor<16x8xf32> {
  %a = tuff.cast %x : (tensor<8x16xf16>) -> tensor<8x16xf32>
  %b = tuff.permute %a dims = [1, 0] : (tensor<8x16xf32>) -> tensor<16x8xf32>
  return %b : tensor<16x8xf32>
}

// Moving the permute would take two in its place.
// CHECK-LABEL: func @no_gain(
// CHECK-NEXT: tuff.permute %arg0
// CHECK-NEXT: tuff.add
// CHECK-NEXT: tuff.add
// CHECK-NEXT: return
func.func @no_gain(%x: tensor<4x6xf32>, %y: tensor<6x4xf32>, %z: tensor<6x4xf32>) -> tensor<6x4xf32> {
  %a = tuff.permute %x dims = [1, 0] : (tensor<4x6xf32>) -> tensor<6x4xf32>
  %b = tuff.add %a, %y : tensor<6x4xf32>
  %c = tuff.add %b, %z : tensor<6x4xf32>
  return %c : tensor<6x4xf32>
}

// The product reads either way round.
// CHECK-LABEL: func @attention_heads(
// CHECK-NEXT: tuff.permute %arg0
// CHECK-NEXT: tuff.permute %arg1
// CHECK-NEXT: tuff.matmul
// CHECK-NEXT: tuff.mul
// CHECK-NEXT: return
func.func @attention_heads(%q: tensor<2x16x4x8xf32>, %k: tensor<2x16x4x8xf32>, %s: tensor<f32>) -> tensor<2x4x16x16xf32> {
  %a = tuff.permute %q dims = [0, 2, 1, 3] : (tensor<2x16x4x8xf32>) -> tensor<2x4x16x8xf32>
  %b = tuff.permute %k dims = [0, 2, 3, 1] : (tensor<2x16x4x8xf32>) -> tensor<2x4x8x16xf32>
  %c = tuff.matmul %a, %b : (tensor<2x4x16x8xf32>, tensor<2x4x8x16xf32>) -> tensor<2x4x16x16xf32>
  %d = tuff.mul %c, %s : (tensor<2x4x16x16xf32>, tensor<f32>) -> tensor<2x4x16x16xf32>
  return %d : tensor<2x4x16x16xf32>
}

// CHECK-LABEL: func @small_image_keeps_linear(
// CHECK-NEXT: tuff.permute
// CHECK-NEXT: tuff.linear
// CHECK-NEXT: tuff.linear
// CHECK-NEXT: tuff.permute
func.func @small_image_keeps_linear(%x: tensor<2x8x3x3xf32>, %w: tensor<32x8xf32>, %v: tensor<8x32xf32>) -> tensor<2x8x3x3xf32> {
  %a = tuff.permute %x dims = [0, 2, 3, 1] : (tensor<2x8x3x3xf32>) -> tensor<2x3x3x8xf32>
  %b = tuff.linear %a, %w : (tensor<2x3x3x8xf32>, tensor<32x8xf32>) -> tensor<2x3x3x32xf32>
  %c = tuff.linear %b, %v : (tensor<2x3x3x32xf32>, tensor<8x32xf32>) -> tensor<2x3x3x8xf32>
  %d = tuff.permute %c dims = [0, 3, 1, 2] : (tensor<2x3x3x8xf32>) -> tensor<2x8x3x3xf32>
  return %d : tensor<2x8x3x3xf32>
}

// CHECK-LABEL: func @logical_positions_stay(
// CHECK-NEXT: tuff.permute
// CHECK-NEXT: tuff.dropout
// CHECK-NEXT: tuff.max_pool1d_with_indices
// CHECK-NEXT: tuff.permute
func.func @logical_positions_stay(%x: tensor<2x4x6xf32>, %k: tensor<2xui32>) -> tensor<2x4x6xi32> {
  %a = tuff.permute %x dims = [0, 2, 1] : (tensor<2x4x6xf32>) -> tensor<2x6x4xf32>
  %b = tuff.dropout %a, %k : (tensor<2x6x4xf32>, tensor<2xui32>) -> tensor<2x6x4xf32>
  %c, %i = tuff.max_pool1d_with_indices %b kernel_size = 1
      : (tensor<2x6x4xf32>) -> (tensor<2x6x4xf32>, tensor<2x6x4xi32>)
  %d = tuff.permute %i dims = [0, 2, 1] : (tensor<2x6x4xi32>) -> tensor<2x4x6xi32>
  return %d : tensor<2x4x6xi32>
}

// CHECK-LABEL: func @pinned_op_stays(
// CHECK-NEXT: tuff.permute
// CHECK-NEXT: tuff.relu {{.*}}tuff.schedule
// CHECK-NEXT: tuff.permute
func.func @pinned_op_stays(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %a = tuff.permute %x dims = [1, 0] : (tensor<4x6xf32>) -> tensor<6x4xf32>
  %b = tuff.relu %a {tuff.schedule = #tuff.schedule<loop>} : tensor<6x4xf32>
  %c = tuff.permute %b dims = [1, 0] : (tensor<6x4xf32>) -> tensor<4x6xf32>
  return %c : tensor<4x6xf32>
}

// CHECK-LABEL: func @in_a_region(
// CHECK-NOT: tuff.permute
// CHECK: return
func.func @in_a_region(%x: tensor<3x4xf32>, %p: i1) -> tensor<3x4xf32> {
  %r = scf.if %p -> tensor<3x4xf32> {
    %a = tuff.permute %x dims = [1, 0] : (tensor<3x4xf32>) -> tensor<4x3xf32>
    %b = tuff.sin %a : tensor<4x3xf32>
    %c = tuff.permute %b dims = [1, 0] : (tensor<4x3xf32>) -> tensor<3x4xf32>
    scf.yield %c : tensor<3x4xf32>
  } else {
    scf.yield %x : tensor<3x4xf32>
  }
  return %r : tensor<3x4xf32>
}
