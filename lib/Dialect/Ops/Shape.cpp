//===- Shape.cpp - Constants and changes of shape -------------------------===//

#include "tuff/Dialect/Ops/Shape.h"

#include "Syntax.h"

using namespace mlir;
using namespace tuff;

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

FailureOr<TensorTypes> ReshapeOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  RankedTensorType result = getType();
  if (input.hasStaticShape() && result.hasStaticShape() &&
      input.getNumElements() != result.getNumElements())
    return emitOpError() << "expects a result with the "
                         << input.getNumElements() << " elements of " << input
                         << ", but " << result << " has "
                         << result.getNumElements();
  return TensorTypes{input.clone(result.getShape())};
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Shape.cpp.inc"

namespace tuff {
void registerShapeOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Shape.cpp.inc"
      >();
}
} // namespace tuff
