// What the reference interpreter refuses to run, it names and locates.
// RUN: split-file --leading-lines %s %t
// RUN: %exits 1 tuff-run %t/calls.mlir --device=reference 2>&1 | FileCheck %s --check-prefix=CALL
// RUN: %exits 1 tuff-run %t/foreign.mlir --device=reference 2>&1 | FileCheck %s --check-prefix=FOREIGN

//--- calls.mlir
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CALL: calls.mlir:[[@LINE+1]]:8: error: 'func.call' op cannot inline @main: it is recursive
  %y = call @main(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

//--- foreign.mlir
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  // FOREIGN: foreign.mlir:[[@LINE+1]]:8: error: the reference interpreter cannot run 'arith.addf'
  %y = arith.addf %x, %x : tensor<4xf32>
  return %y : tensor<4xf32>
}
