// What the reference interpreter refuses to run, it names and locates.
// RUN: %exits 1 tuff-run %s --device=reference --function=calls 2>&1 | FileCheck %s --check-prefix=CALL
// RUN: %exits 1 tuff-run %s --device=reference --function=unknown_extent 2>&1 | FileCheck %s --check-prefix=EXTENT

func.func @calls(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CALL: reference.mlir:[[@LINE+1]]:8: error: 'func.call' op cannot inline @calls: it is recursive
  %y = call @calls(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @unknown_extent(%x: tensor<4xf32>) -> tensor<f32> {
  // EXTENT: reference.mlir:[[@LINE+1]]:8: error: the reference interpreter cannot run 'tuff.reshape': it needs tensors of static shape
  %y = tuff.reshape %x : (tensor<4xf32>) -> tensor<?xf32>
  %z = tuff.sum %y : (tensor<?xf32>) -> tensor<f32>
  return %z : tensor<f32>
}
