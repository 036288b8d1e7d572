//===- Reduction.cpp - Reductions along axes ------------------------------===//

#include "tuff/Dialect/Ops/Reduction.h"

#include "ShapeRules.h"
#include "Syntax.h"

using namespace mlir;
using namespace tuff;

static FailureOr<TensorTypes>
computeReducedTypes(Operation *op, ArrayRef<int64_t> dims, bool keepdim) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  if (failed(checkDims(op, input, dims)))
    return failure();
  return TensorTypes{
      input.clone(getReducedShape(input.getShape(), dims, keepdim))};
}

FailureOr<TensorTypes> AmaxOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  for (int64_t axis : getAxes())
    if (input.getDimSize(axis) == 0)
      return emitOpError() << "has no maximum along the empty axis " << axis
                           << " of " << input;
  return computeReducedTypes(*this, getDim(), getKeepdim());
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Reduction.cpp.inc"

namespace tuff {
void registerReductionOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Reduction.cpp.inc"
      >();
}
} // namespace tuff
