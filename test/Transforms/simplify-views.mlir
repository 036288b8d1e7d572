// RUN: tuff-opt %s --tuff-simplify | tuff-opt | FileCheck %s

// CHECK-LABEL: func @reshapes_merge(
// CHECK-NEXT: tuff.reshape %arg0 {{.*}} -> tensor<1x3x4xf32>
// CHECK-NEXT: return
func.func @reshapes_merge(%x: tensor<2x6xf32>) -> tensor<1x3x4xf32> {
  %a = tuff.flatten %x : (tensor<2x6xf32>) -> tensor<12xf32>
  %b = tuff.reshape %a : (tensor<12xf32>) -> tensor<3x4xf32>
  %c = tuff.unsqueeze %b dim = 0 : (tensor<3x4xf32>) -> tensor<1x3x4xf32>
  return %c : tensor<1x3x4xf32>
}

// CHECK-LABEL: func @reshapes_cancel(
// CHECK-NEXT: return %arg0
func.func @reshapes_cancel(%x: tensor<?x6xf32, #tuff.extents<n>>) -> tensor<?x6xf32, #tuff.extents<n>> {
  %a = tuff.reshape %x : (tensor<?x6xf32, #tuff.extents<n>>) -> tensor<?xf32, #tuff.extents<6 * n>>
  %b = tuff.reshape %a : (tensor<?xf32, #tuff.extents<6 * n>>) -> tensor<?x6xf32, #tuff.extents<n>>
  return %b : tensor<?x6xf32, #tuff.extents<n>>
}

// CHECK-LABEL: func @permutes_merge(
// CHECK-NEXT: tuff.permute %arg0 dims = [1, 2, 0]
// CHECK-NEXT: return
func.func @permutes_merge(%x: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
  %a = tuff.transpose %x dim0 = 0 dim1 = 1 : (tensor<2x3x4xf32>) -> tensor<3x2x4xf32>
  %b = tuff.permute %a dims = [0, -1, 1] : (tensor<3x2x4xf32>) -> tensor<3x4x2xf32>
  return %b : tensor<3x4x2xf32>
}

// CHECK-LABEL: func @permutes_cancel(
// CHECK-NEXT: return %arg0
func.func @permutes_cancel(%x: tensor<?x?xf32, #tuff.extents<n, m>>) -> tensor<?x?xf32, #tuff.extents<n, m>> {
  %a = tuff.transpose %x
      : (tensor<?x?xf32, #tuff.extents<n, m>>) -> tensor<?x?xf32, #tuff.extents<m, n>>
  %b = tuff.transpose %a
      : (tensor<?x?xf32, #tuff.extents<m, n>>) -> tensor<?x?xf32, #tuff.extents<n, m>>
  return %b : tensor<?x?xf32, #tuff.extents<n, m>>
}

// CHECK-LABEL: func @only_unit_axes_move(
// CHECK-NEXT: tuff.reshape %arg0
// CHECK-NEXT: return
func.func @only_unit_axes_move(%x: tensor<1x3x4xf32>) -> tensor<3x1x4xf32> {
  %a = tuff.permute %x dims = [1, 0, 2] : (tensor<1x3x4xf32>) -> tensor<3x1x4xf32>
  return %a : tensor<3x1x4xf32>
}

// CHECK-LABEL: func @expands_merge(
// CHECK-NEXT: tuff.expand %arg0 {{.*}} -> tensor<2x3x4xf32>
// CHECK-NEXT: tuff.reshape %arg0
// CHECK-NEXT: return
func.func @expands_merge(%x: tensor<3x1xf32>) -> (tensor<2x3x4xf32>, tensor<1x3x1xf32>) {
  %a = tuff.expand %x : (tensor<3x1xf32>) -> tensor<3x4xf32>
  %b = tuff.expand %a : (tensor<3x4xf32>) -> tensor<2x3x4xf32>
  %c = tuff.expand %x : (tensor<3x1xf32>) -> tensor<1x3x1xf32>
  return %b, %c : tensor<2x3x4xf32>, tensor<1x3x1xf32>
}

// CHECK-LABEL: func @slices_merge(
// CHECK-NEXT: tuff.slice %arg0 start = [16, 1] end = [7, 3] step = [-4, 1]
// CHECK-NEXT: return
func.func @slices_merge(%x: tensor<20x4xf32>) -> tensor<3x2xf32> {
  %a = tuff.slice %x start = [2] end = [18] step = [2] : (tensor<20x4xf32>) -> tensor<8x4xf32>
  %b = tuff.slice %a start = [-1, 1] end = [2, 3] step = [-2, 1]
      : (tensor<8x4xf32>) -> tensor<3x2xf32>
  return %b : tensor<3x2xf32>
}

// CHECK-LABEL: func @flips_cancel(
// CHECK-NEXT: return %arg0
func.func @flips_cancel(%x: tensor<5x4xf32>) -> tensor<5x4xf32> {
  %a = tuff.flip %x dims = [0] : tensor<5x4xf32>
  %b = tuff.flip %a dims = [0] : tensor<5x4xf32>
  return %b : tensor<5x4xf32>
}

// A flip keeps the type, and is no whole slice.
// CHECK-LABEL: func @flip_stays(
// CHECK-NEXT: tuff.slice %arg0
// CHECK-NEXT: return
func.func @flip_stays(%x: tensor<5xf32>) -> tensor<5xf32> {
  %a = tuff.flip %x dims = [0] : tensor<5xf32>
  return %a : tensor<5xf32>
}

// CHECK-LABEL: func @slice_of_cat(
// CHECK-NEXT: %[[C:.*]] = tuff.slice %arg0 start = [0, 1]
// CHECK-NEXT: return %arg1, %[[C]]
func.func @slice_of_cat(%x: tensor<?x3xf32, #tuff.extents<n>>, %y: tensor<?x4xf32, #tuff.extents<n>>) -> (tensor<?x4xf32, #tuff.extents<n>>, tensor<?x2xf32, #tuff.extents<n>>) {
  %a = tuff.cat %x, %y dim = 1
      : (tensor<?x3xf32, #tuff.extents<n>>, tensor<?x4xf32, #tuff.extents<n>>) -> tensor<?x7xf32, #tuff.extents<n>>
  %b = tuff.slice %a start = [0, 3]
      : (tensor<?x7xf32, #tuff.extents<n>>) -> tensor<?x4xf32, #tuff.extents<n>>
  %c = tuff.slice %a start = [0, 1] end = [n, 3]
      : (tensor<?x7xf32, #tuff.extents<n>>) -> tensor<?x2xf32, #tuff.extents<n>>
  return %b, %c : tensor<?x4xf32, #tuff.extents<n>>, tensor<?x2xf32, #tuff.extents<n>>
}

// CHECK-LABEL: func @slice_across_parts(
// CHECK-NEXT: tuff.cat
// CHECK-NEXT: tuff.slice
func.func @slice_across_parts(%x: tensor<3xf32>, %y: tensor<4xf32>) -> tensor<2xf32> {
  %a = tuff.cat %x, %y : (tensor<3xf32>, tensor<4xf32>) -> tensor<7xf32>
  %b = tuff.slice %a start = [2] end = [4] : (tensor<7xf32>) -> tensor<2xf32>
  return %b : tensor<2xf32>
}

// CHECK-LABEL: func @slice_of_pad(
// CHECK-NEXT: tuff.pad
// CHECK-NEXT: %[[C:.*]] = tuff.slice
// CHECK-NEXT: return %arg0, %[[C]]
func.func @slice_of_pad(%x: tensor<5xf32>) -> (tensor<5xf32>, tensor<6xf32>) {
  %a = tuff.pad %x pad = [2, 1] mode = "reflect" : (tensor<5xf32>) -> tensor<8xf32>
  %b = tuff.slice %a start = [2] end = [7] : (tensor<8xf32>) -> tensor<5xf32>
  %c = tuff.slice %a start = [1] end = [7] : (tensor<8xf32>) -> tensor<6xf32>
  return %b, %c : tensor<5xf32>, tensor<6xf32>
}

// CHECK-LABEL: func @slice_of_assign(
// CHECK-NEXT: return %arg1, %arg0
func.func @slice_of_assign(%x: tensor<5xf32>, %v: tensor<2xf32>) -> (tensor<2xf32>, tensor<5xf32>) {
  %a = tuff.slice_assign %x, %v start = [1] end = [3]
      : (tensor<5xf32>, tensor<2xf32>) -> tensor<5xf32>
  %b = tuff.slice %a start = [1] end = [3] : (tensor<5xf32>) -> tensor<2xf32>
  %c = tuff.slice_assign %x, %x : tensor<5xf32>
  return %b, %c : tensor<2xf32>, tensor<5xf32>
}

// CHECK-LABEL: func @assign_to_zeros(
// CHECK-NEXT: tuff.constant
// CHECK-NEXT: tuff.pad %arg0 pad = [0, 0, 1, 2]
// CHECK-NEXT: tuff.slice_assign
func.func @assign_to_zeros(%v: tensor<2x3xf32>) -> (tensor<5x3xf32>, tensor<5x3xf32>) {
  %z = tuff.zeros : tensor<5x3xf32>
  %a = tuff.slice_assign %z, %v start = [1] end = [3]
      : (tensor<5x3xf32>, tensor<2x3xf32>) -> tensor<5x3xf32>
  %b = tuff.slice_assign %z, %v start = [1] end = [5] step = [2]
      : (tensor<5x3xf32>, tensor<2x3xf32>) -> tensor<5x3xf32>
  return %a, %b : tensor<5x3xf32>, tensor<5x3xf32>
}

// CHECK-LABEL: func @cat_of_slices(
// CHECK-NEXT: return %arg0
func.func @cat_of_slices(%x: tensor<?x6xf32, #tuff.extents<n>>) -> tensor<?x6xf32, #tuff.extents<n>> {
  %a, %b, %c = tuff.split %x split_size = 2 dim = 1
      : (tensor<?x6xf32, #tuff.extents<n>>) -> (tensor<?x2xf32, #tuff.extents<n>>, tensor<?x2xf32, #tuff.extents<n>>, tensor<?x2xf32, #tuff.extents<n>>)
  %d = tuff.cat %a, %b, %c dim = 1
      : (tensor<?x2xf32, #tuff.extents<n>>, tensor<?x2xf32, #tuff.extents<n>>, tensor<?x2xf32, #tuff.extents<n>>) -> tensor<?x6xf32, #tuff.extents<n>>
  return %d : tensor<?x6xf32, #tuff.extents<n>>
}

// CHECK-LABEL: func @cat_of_swapped_slices(
// CHECK-NEXT: tuff.slice
// CHECK-NEXT: tuff.slice
// CHECK-NEXT: tuff.cat
func.func @cat_of_swapped_slices(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a, %b = tuff.split %x split_size = 2 : (tensor<4xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  %c = tuff.cat %b, %a : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
  return %c : tensor<4xf32>
}

// CHECK-LABEL: func @cat_of_empty(
// CHECK-NEXT: %[[B:.*]] = tuff.cat %arg0, %arg0 dim = 1
// CHECK-NEXT: return %arg0, %[[B]]
func.func @cat_of_empty(%x: tensor<2x3xf32>, %y: tensor<2x0xf32>) -> (tensor<2x3xf32>, tensor<2x6xf32>) {
  %a = tuff.cat %y, %x dim = 1 : (tensor<2x0xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %b = tuff.cat %x, %y, %x dim = 1
      : (tensor<2x3xf32>, tensor<2x0xf32>, tensor<2x3xf32>) -> tensor<2x6xf32>
  return %a, %b : tensor<2x3xf32>, tensor<2x6xf32>
}

// CHECK-LABEL: func @pads_merge(
// CHECK-NEXT: tuff.pad %arg0 pad = [2, 2, 0, 1]
// CHECK-NEXT: return
func.func @pads_merge(%x: tensor<2x3xf32>) -> tensor<3x7xf32> {
  %a = tuff.pad %x pad = [1, 0] : (tensor<2x3xf32>) -> tensor<2x4xf32>
  %b = tuff.pad %a pad = [1, 2, 0, 1] : (tensor<2x4xf32>) -> tensor<3x7xf32>
  %c = tuff.pad %b pad = [0, 0] : tensor<3x7xf32>
  return %c : tensor<3x7xf32>
}

// CHECK-LABEL: func @pads_stay(
// CHECK-NEXT: tuff.pad %arg0 pad = [-1, 0]
// CHECK-NEXT: tuff.pad
// CHECK-NEXT: tuff.pad
func.func @pads_stay(%x: tensor<3xf32>) -> tensor<4xf32> {
  %a = tuff.pad %x pad = [-1, 0] : (tensor<3xf32>) -> tensor<2xf32>
  %b = tuff.pad %a pad = [1, 0] : (tensor<2xf32>) -> tensor<3xf32>
  %c = tuff.pad %b pad = [1, 0] value = 7 : (tensor<3xf32>) -> tensor<4xf32>
  return %c : tensor<4xf32>
}

// CHECK-LABEL: func @view_of_splat(
// CHECK-NEXT: tuff.constant dense<3.0{{.*}}> : tensor<4x2xf32>
// CHECK-NEXT: return
func.func @view_of_splat() -> tensor<4x2xf32> {
  %a = tuff.full fill_value = 3 : tensor<2x6xf32>
  %b = tuff.transpose %a : (tensor<2x6xf32>) -> tensor<6x2xf32>
  %c = tuff.slice %b end = [4] : (tensor<6x2xf32>) -> tensor<4x2xf32>
  return %c : tensor<4x2xf32>
}

// CHECK-LABEL: func @pinned_ops_stay(
// CHECK-NEXT: tuff.permute {{.*}}tuff.schedule
// CHECK-NEXT: tuff.permute
// CHECK-NEXT: tuff.reshape {{.*}}tuff.schedule
func.func @pinned_ops_stay(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %a = tuff.permute %x dims = [1, 0] {tuff.schedule = #tuff.schedule<loop>}
      : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %b = tuff.permute %a dims = [1, 0] : (tensor<3x2xf32>) -> tensor<2x3xf32>
  %c = tuff.reshape %b {tuff.schedule = #tuff.schedule<loop>} : tensor<2x3xf32>
  return %c : tensor<2x3xf32>
}

// Two `?` with no expression need not be equal.
// CHECK-LABEL: func @unbound_extents(
// CHECK-NEXT: tuff.reshape
func.func @unbound_extents(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %a = tuff.reshape %x : tensor<?x?xf32>
  return %a : tensor<?x?xf32>
}
