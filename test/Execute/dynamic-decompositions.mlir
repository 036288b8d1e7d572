// Ops that decompose in another way when an axis is `?`. The reference runs the
// static decompositions.
//
// RUN: tuff-run %s --check --function=resize --input=random:2x2x9x26 --input=random:13x22
// RUN: tuff-run %s --check --function=resize --input=random:1x2x1x7 --input=random:1x7
// RUN: tuff-run %s --check --function=windows --input=random:2x4x9x12
// RUN: tuff-run %s --check --function=windows --input=random:0x4x3x3
// RUN: tuff-run %s --check --function=rows --input=random:5x7
// RUN: tuff-run %s --check --function=rows --input=random:3x0

// RUN: not tuff-run %s --device=reference --function=windows --input=random:1x4x1x9 2>&1 | FileCheck %s --check-prefix=SMALL
// SMALL: 'tuff.conv2d' op expects the window to fit along spatial axis 0 (3 <= arg0_2); arg0_2 is 1, from axis 2 of argument 0

// RUN: not tuff-run %s --device=reference --function=add --input=random:4 --input=random:1 2>&1 | FileCheck %s --check-prefix=APART
// APART: axis 0 of argument 1 must be arg0_0, but is 1; arg0_0 is 4, from axis 0 of argument 0

!image = tensor<?x2x?x?xf32>
!size = tensor<?x?xf32, #tuff.extents<h, w>>

func.func @resize(%x: !image, %like: !size) -> (!image, !image, !image, !image, !image, !image) {
  %0 = tuff.interpolate %x size = [h, w] : !image
  %1 = tuff.interpolate %x scale_factor = 2 : !image
  %2 = tuff.interpolate %x scale_factor = 1.5 mode = "bilinear" : !image
  %3 = tuff.interpolate %x size = [h, w] mode = "bicubic" antialias = true : !image
  %4 = tuff.interpolate_backward %1, %x scale_factor = 2 : !image
  %5 = tuff.interpolate_backward %0, %x mode = "bilinear" align_corners = true : !image
  return %0, %1, %2, %3, %4, %5 : !image, !image, !image, !image, !image, !image
}

!planes = tensor<?x4x?x?xf32>
!weight = tensor<4x2x3x3xf32>

func.func @windows(%x: !planes, %w: !weight) -> (!planes, !weight, tensor<?x4x2x5xi32>) {
  %y = tuff.conv2d %x, %w stride = 2 groups = 2 : (!planes, !weight) -> !planes
  %dx, %dw, %db = tuff.convolution_backward %y, %x, %w stride = 2 groups = 2
      : (!planes, !planes, !weight) -> (!planes, !weight, tensor<4xf32>)
  %p, %i = tuff.adaptive_max_pool2d_with_indices %x output_size = [2, 5]
      : (!planes) -> (tensor<?x4x2x5xf32>, tensor<?x4x2x5xi32>)
  return %dx, %dw, %i : !planes, !weight, tensor<?x4x2x5xi32>
}

func.func @rows(%x: tensor<?x?xf32>) -> (tensor<?xf32>, tensor<f32>, tensor<?xf32>, tensor<?x?xf32>, tensor<f32>) {
  %0 = tuff.diagonal %x offset = -1 : (tensor<?x?xf32>) -> tensor<?xf32>
  %1 = tuff.median %x : (tensor<?x?xf32>) -> tensor<f32>
  %2 = tuff.var %x dim = 1 : (tensor<?x?xf32>) -> tensor<?xf32>
  %3 = tuff.roll %x shifts = [-9] dims = [1] : tensor<?x?xf32>
  %4 = tuff.size %x dim = -1 : (tensor<?x?xf32>) -> tensor<f32>
  return %0, %1, %2, %3, %4 : tensor<?xf32>, tensor<f32>, tensor<?xf32>, tensor<?x?xf32>, tensor<f32>
}

func.func @add(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tuff.add %a, %b : tensor<?xf32>
  return %0 : tensor<?xf32>
}
