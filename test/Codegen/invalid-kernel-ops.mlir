// RUN: tuff-opt %s -split-input-file -verify-diagnostics --tuff-select-schedules

func.func @arguments(%x: tensor<2xf32>) {
  // expected-error @below {{expects its body to take the types of its inputs}}
  %y = tuff_kernel.fusion(%x) : (tensor<2xf32>) -> tensor<3xf32> {
  ^bb0(%in: tensor<3xf32>):
    tuff_kernel.yield %in : tensor<3xf32>
  }
  return
}

// -----

func.func @results(%x: tensor<2xf32>) {
  // expected-error @below {{expects its body to yield the types of its results}}
  %y = tuff_kernel.fusion(%x) : (tensor<2xf32>) -> tensor<3xf32> {
  ^bb0(%in: tensor<2xf32>):
    tuff_kernel.yield %in : tensor<2xf32>
  }
  return
}

// -----

func.func @composite(%x: tensor<2xf32>) {
  %y = tuff_kernel.fusion(%x) : (tensor<2xf32>) -> tensor<2xf32> {
  ^bb0(%in: tensor<2xf32>):
    // expected-error @below {{has no kernel: composite ops must be decomposed first}}
    %p = tuff.softmax %in dim = 0 : tensor<2xf32>
    tuff_kernel.yield %p : tensor<2xf32>
  }
  return
}

// -----

func.func @width(%buffer: memref<8xf32>, %at: i32) {
  // expected-error @below {{expects a power of two of at most 4 values, but got 3}}
  %v:3 = tuff_kernel.load %buffer[%at : i32] : memref<8xf32> -> f32, f32, f32
  return
}

// -----

func.func @scalar_type(%buffer: memref<8xf16>, %at: i32) {
  // expected-error @below {{expects 'f32' values for 'memref<8xf16>'}}
  tuff_kernel.store %buffer[%at : i32], %at : memref<8xf16>, i32
  return
}
