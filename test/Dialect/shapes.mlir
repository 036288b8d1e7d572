// Shapes at the edges of what the verifiers accept.
// RUN: tuff-opt %s | tuff-opt | FileCheck %s

// CHECK-LABEL: @scalars
// CHECK-COUNT-5: tuff.
func.func @scalars(%s: tensor<f32>, %x: tensor<1x1x1x1x1x1x1x2xf32>) {
  %0 = tuff.softmax %s dim = -1 : tensor<f32>
  %1 = tuff.sum %s dim = 0 keepdim = true : tensor<f32>
  %2 = tuff.prelu %s, %s : tensor<f32>
  %3 = tuff.reshape %s : (tensor<f32>) -> tensor<1x1xf32>
  %4 = tuff.div %s, %x : (tensor<f32>, tensor<1x1x1x1x1x1x1x2xf32>) -> tensor<1x1x1x1x1x1x1x2xf32>
  return
}

// CHECK-LABEL: @empty
// CHECK-COUNT-6: tuff.
func.func @empty(%x: tensor<2x0x4xf32>, %one: tensor<1x4xf32>, %w: tensor<0x3x2xf32>) {
  %0 = tuff.add %x, %one : (tensor<2x0x4xf32>, tensor<1x4xf32>) -> tensor<2x0x4xf32>
  %1 = tuff.sum %x dim = 1 : (tensor<2x0x4xf32>) -> tensor<2x4xf32>
  %2 = tuff.amax %x dim = 2 : (tensor<2x0x4xf32>) -> tensor<2x0xf32>
  %3 = tuff.max_pool1d %x kernel_size = 2 : (tensor<2x0x4xf32>) -> tensor<2x0x2xf32>
  %4 = tuff.adaptive_avg_pool1d %one output_size = 0 : (tensor<1x4xf32>) -> tensor<1x0xf32>
  %5 = tuff.conv_transpose1d %x, %w : (tensor<2x0x4xf32>, tensor<0x3x2xf32>) -> tensor<2x3x5xf32>
  return
}

// CHECK-LABEL: @unknown_extents
// CHECK-COUNT-7: tuff.
func.func @unknown_extents(%x: tensor<?x?x?x8xf32>, %y: tensor<1x6x1xf32>,
                           %w: tensor<4x?x2x2xf32>, %b: tensor<5xf32>) {
  %0 = tuff.add %x, %y : (tensor<?x?x?x8xf32>, tensor<1x6x1xf32>) -> tensor<?x?x6x8xf32>
  %1 = tuff.prelu %x, %b : (tensor<?x?x?x8xf32>, tensor<5xf32>) -> tensor<?x?x?x8xf32>
  %2 = tuff.reshape %x : (tensor<?x?x?x8xf32>) -> tensor<?xf32>
  %3 = tuff.avg_pool2d %x kernel_size = 2 : (tensor<?x?x?x8xf32>) -> tensor<?x?x?x4xf32>
  %4 = tuff.avg_pool2d_backward %3, %x kernel_size = 2
      : (tensor<?x?x?x4xf32>, tensor<?x?x?x8xf32>) -> tensor<?x?x?x8xf32>
  %5 = tuff.adaptive_avg_pool2d %x output_size = 3 : (tensor<?x?x?x8xf32>) -> tensor<?x?x3x3xf32>
  %6 = tuff.conv_transpose2d %x, %w, %b stride = 2 groups = 2
      : (tensor<?x?x?x8xf32>, tensor<4x?x2x2xf32>, tensor<5xf32>) -> tensor<?x?x?x16xf32>
  return
}

// CHECK-LABEL: @ceil_mode
// CHECK-COUNT-2: tuff.
func.func @ceil_mode(%x: tensor<1x5xf32>) {
  // No window starts in the trailing padding, but one may overhang the input.
  %0 = tuff.max_pool1d %x kernel_size = 2 padding = 1 ceil_mode = true
      : (tensor<1x5xf32>) -> tensor<1x3xf32>
  %1 = tuff.max_pool1d %x kernel_size = 6 ceil_mode = true : (tensor<1x5xf32>) -> tensor<1x1xf32>
  return
}
