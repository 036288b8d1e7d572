// RUN: tuff-opt %s | tuff-opt | FileCheck %s --match-full-lines
// RUN: tuff-opt %s --mlir-print-op-generic | tuff-opt | FileCheck %s --match-full-lines
// RUN: tuff-opt %s --emit-bytecode | tuff-opt | FileCheck %s --match-full-lines

// CHECK-LABEL: func.func @one_type_or_a_function_type{{.*}}
func.func @one_type_or_a_function_type(%x: tensor<4x3xf32>, %row: tensor<3xf32>) {
  // CHECK-NEXT: %0 = tuff.add %arg0, %arg0 : tensor<4x3xf32>
  %0 = tuff.add %x, %x : tensor<4x3xf32>
  // CHECK-NEXT: %1 = tuff.relu %arg0 : tensor<4x3xf32>
  %1 = tuff.relu %x : (tensor<4x3xf32>) -> tensor<4x3xf32>
  // CHECK-NEXT: %2 = tuff.mul %arg1, %arg0 : (tensor<3xf32>, tensor<4x3xf32>) -> tensor<4x3xf32>
  %2 = tuff.mul %row, %x : (tensor<3xf32>, tensor<4x3xf32>) -> tensor<4x3xf32>
  return
}

// CHECK-LABEL: func.func @clauses_in_any_order{{.*}}
func.func @clauses_in_any_order(%x: tensor<2x9xf16>) {
  // CHECK-NEXT: %0 = tuff.avg_pool1d %arg0 kernel_size = [3] stride = [2] padding = [1] padding_end = [0] ceil_mode = true count_include_pad = false divisor_override = -2 : (tensor<2x9xf16>) -> tensor<2x5xf16>
  %0 = tuff.avg_pool1d %x divisor_override = -2 count_include_pad = false ceil_mode = true
      padding_end = [0] padding = [1] stride = [2] kernel_size = [3]
      : (tensor<2x9xf16>) -> tensor<2x5xf16>
  // CHECK-NEXT: %1 = tuff.gelu %arg0 approximate = "tanh" : tensor<2x9xf16>
  %1 = tuff.gelu %x approximate = "tanh" : tensor<2x9xf16>
  return
}

// CHECK-LABEL: func.func @defaults_are_left_out{{.*}}
func.func @defaults_are_left_out(%x: tensor<1x1x4xf32>, %w: tensor<1x1x1xf32>) {
  // CHECK-NEXT: %0 = tuff.gelu %arg0 : tensor<1x1x4xf32>
  %0 = tuff.gelu %x approximate = "none" : tensor<1x1x4xf32>
  // CHECK-NEXT: %1 = tuff.avg_pool1d %arg0 kernel_size = [1] : tensor<1x1x4xf32>
  %1 = tuff.avg_pool1d %x kernel_size = 1 padding = 0 ceil_mode = false count_include_pad = true
      : tensor<1x1x4xf32>
  // CHECK-NEXT: %2 = tuff.conv_transpose1d %arg0, %arg1 : (tensor<1x1x4xf32>, tensor<1x1x1xf32>) -> tensor<1x1x4xf32>
  %2 = tuff.conv_transpose1d %x, %w stride = 1 dilation = 1 output_padding = 0 groups = 1
      : (tensor<1x1x4xf32>, tensor<1x1x1xf32>) -> tensor<1x1x4xf32>
  // CHECK-NEXT: %3 = tuff.sum %arg0 : (tensor<1x1x4xf32>) -> tensor<f32>
  %3 = tuff.sum %x dim = [] keepdim = false : (tensor<1x1x4xf32>) -> tensor<f32>
  return
}

// CHECK-LABEL: func.func @one_integer_for_a_list{{.*}}
func.func @one_integer_for_a_list(%x: tensor<2x4x6x8xf32>) {
  // CHECK-NEXT: %0 = tuff.max_pool3d %arg0 kernel_size = [2, 2, 2] : (tensor<2x4x6x8xf32>) -> tensor<2x2x3x4xf32>
  %0 = tuff.max_pool3d %x kernel_size = 2 : (tensor<2x4x6x8xf32>) -> tensor<2x2x3x4xf32>
  // CHECK-NEXT: %1 = tuff.amax %arg0 dim = [-1] keepdim = true : (tensor<2x4x6x8xf32>) -> tensor<2x4x6x1xf32>
  %1 = tuff.amax %x dim = -1 keepdim = true : (tensor<2x4x6x8xf32>) -> tensor<2x4x6x1xf32>
  return
}

// CHECK-LABEL: func.func @two_results{{.*}}
func.func @two_results(%x: tensor<2x4xf32>) {
  // CHECK-NEXT: %result, %indices = tuff.max_pool1d_with_indices %arg0 kernel_size = [1] : (tensor<2x4xf32>) -> (tensor<2x4xf32>, tensor<2x4xi64>)
  %y, %i = tuff.max_pool1d_with_indices %x kernel_size = 1
      : (tensor<2x4xf32>) -> (tensor<2x4xf32>, tensor<2x4xi64>)
  return
}

// CHECK-LABEL: func.func @constants{{.*}}
func.func @constants() {
  // CHECK-NEXT: %0 = tuff.constant dense<5.000000e-01> : tensor<2x3xf16>
  %0 = tuff.constant dense<0.5> : tensor<2x3xf16>
  // CHECK-NEXT: %1 = tuff.constant dense<[1, -2]> : tensor<2xi64>
  %1 = tuff.constant dense<[1, -2]> : tensor<2xi64>
  return
}

// CHECK-LABEL: func.func @attributes(%arg0: tensor<4xf32> {tuff.donate}) {
func.func @attributes(%x: tensor<4xf32> {tuff.donate}) {
  // CHECK-NEXT: %0 = tuff.softmax %arg0 dim = 0 {tuff.schedule = #tuff.schedule<row>} : tensor<4xf32>
  %0 = tuff.softmax %x dim = 0 {tuff.schedule = #tuff.schedule<row>} : tensor<4xf32>
  // CHECK-NEXT: %1 = tuff.neg %arg0 {app.note, tuff.schedule = #tuff.schedule<phases, buffers = 2, split = 4, tile = [128, 64, 16]>} : tensor<4xf32>
  %1 = tuff.neg %x {tuff.schedule = #tuff.schedule<phases, tile = [128, 64, 16], buffers = 2, split = [4]>, app.note}
      : tensor<4xf32>
  return
}
