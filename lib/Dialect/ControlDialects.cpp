//===- ControlDialects.cpp - The dialects of control flow -----------------===//
//
// The only file that includes the tensor dialect.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Control.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

void tuff::addControlDialects(DialectRegistry &registry) {
  registry
      .insert<arith::ArithDialect, scf::SCFDialect, tensor::TensorDialect>();
}
