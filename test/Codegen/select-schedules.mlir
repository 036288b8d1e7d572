// RUN: tuff-opt %s --tuff-form-fusions --tuff-decompose --tuff-select-schedules=target=%S/../Inputs/h200.json | FileCheck %s

// CHECK-LABEL: func @elementwise
// CHECK: #tuff.schedule<loop, tile = 8, workgroup = 128>
func.func @elementwise(%x: tensor<1000x1000xf16>) -> tensor<1000x1000xf16> {
  %y = tuff.gelu %x : tensor<1000x1000xf16>
  return %y : tensor<1000x1000xf16>
}

// CHECK-LABEL: func @softmax
// CHECK: #tuff.schedule<row, split = 1, team = 128, unroll = 4, vector = 4, workgroup = 128>
// CHECK: #tuff.schedule<column, split = {{([2-9]|[0-9][0-9]+)}},
func.func @softmax(%x: tensor<4000x2048xf32>) -> (tensor<4000x2048xf32>, tensor<4000x2048xf32>) {
  %rows = tuff.softmax %x dim = 1 : tensor<4000x2048xf32>
  %columns = tuff.softmax %x dim = 0 : tensor<4000x2048xf32>
  return %rows, %columns : tensor<4000x2048xf32>, tensor<4000x2048xf32>
}

// CHECK-LABEL: func @pooling
// CHECK: #tuff.schedule<loop, tile = [1, 1, 1, 4]
// CHECK: #tuff.schedule<loop, tile = [1, 1, 2, 4]
// CHECK: #tuff.schedule<row
func.func @pooling(%x: tensor<32x48x96x96xf32>) -> (tensor<32x48x96x96xf32>, tensor<32x48x1x1xf32>) {
  %y = tuff.avg_pool2d %x kernel_size = 2 : (tensor<32x48x96x96xf32>) -> tensor<32x48x48x48xf32>
  %dx = tuff.avg_pool2d_backward %y, %x kernel_size = 2
      : (tensor<32x48x48x48xf32>, tensor<32x48x96x96xf32>) -> tensor<32x48x96x96xf32>
  %mean = tuff.adaptive_avg_pool2d %x output_size = 1 : (tensor<32x48x96x96xf32>) -> tensor<32x48x1x1xf32>
  return %dx, %mean : tensor<32x48x96x96xf32>, tensor<32x48x1x1xf32>
}

// CHECK-LABEL: func @dense
// CHECK: #tuff.schedule<phases, {{.*}}shared = [1, 1]
func.func @dense(%x: tensor<4x96x40x40xf32>, %w: tensor<96x48x2x2xf32>) -> tensor<4x48x80x80xf32> {
  %y = tuff.conv_transpose2d %x, %w stride = 2 : (tensor<4x96x40x40xf32>, tensor<96x48x2x2xf32>) -> tensor<4x48x80x80xf32>
  return %y : tensor<4x48x80x80xf32>
}

// CHECK-LABEL: func @depthwise
// CHECK: #tuff.schedule<direct
func.func @depthwise(%x: tensor<4x96x40x40xf32>, %w: tensor<96x1x2x2xf32>) -> tensor<4x96x80x80xf32> {
  %y = tuff.conv_transpose2d %x, %w stride = 2 groups = 96
      : (tensor<4x96x40x40xf32>, tensor<96x1x2x2xf32>) -> tensor<4x96x80x80xf32>
  return %y : tensor<4x96x80x80xf32>
}

// Fifteen of each output's sixteen taps would miss the input.
// CHECK-LABEL: func @single_pixel
// CHECK: #tuff.schedule<col2im
func.func @single_pixel(%x: tensor<64x100x1x1xf32>, %w: tensor<100x256x4x4xf32>) -> tensor<64x256x4x4xf32> {
  %y = tuff.conv_transpose2d %x, %w : (tensor<64x100x1x1xf32>, tensor<100x256x4x4xf32>) -> tensor<64x256x4x4xf32>
  return %y : tensor<64x256x4x4xf32>
}

// CHECK-LABEL: func @pinned
// CHECK: #tuff.schedule<row, split = 1, team = 32, unroll = 2, vector = 4, workgroup = 128>
func.func @pinned(%x: tensor<9x256xf32>) -> tensor<9x256xf32> {
  %y = tuff.softmax %x dim = 1 {tuff.schedule = #tuff.schedule<row, team = 32>} : tensor<9x256xf32>
  return %y : tensor<9x256xf32>
}
