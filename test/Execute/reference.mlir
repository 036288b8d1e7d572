// What the reference interpreter refuses to run, it names and locates.
// RUN: split-file --leading-lines %s %t
// RUN: %exits 1 tuff-run %t/calls.mlir --device=reference 2>&1 | FileCheck %s --check-prefix=CALL
// RUN: %exits 1 tuff-run %t/extent.mlir --device=reference 2>&1 | FileCheck %s --check-prefix=EXTENT

//--- calls.mlir
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CALL: calls.mlir:[[@LINE+1]]:8: error: 'func.call' op cannot inline @main: it is recursive
  %y = call @main(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

//--- extent.mlir
func.func @main(%x: tensor<4xf32>) -> tensor<f32> {
  // EXTENT: extent.mlir:[[@LINE+1]]:8: error: the reference interpreter cannot run 'tuff.reshape': it needs tensors of static shape
  %y = tuff.reshape %x : (tensor<4xf32>) -> tensor<?xf32>
  %z = tuff.sum %y : (tensor<?xf32>) -> tensor<f32>
  return %z : tensor<f32>
}
