//===- Reduction.cpp - Reductions along axes ------------------------------===//

#include "tuff/Dialect/Ops/Reduction.h"

#include "Axes.h"
#include "ShapeRules.h"
#include "Syntax.h"

using namespace mlir;
using namespace tuff;

template <typename OpTy>
static FailureOr<TensorTypes> computeWithIndicesTypes(OpTy op, StringRef what) {
  FailureOr<TensorTypes> types =
      computeExtremeTypes(op, what, op.getDim(), op.getKeepdim());
  if (failed(types) ||
      failed(checkIndicesHold(op,
                              getExtent(op.getInput().getType(), op.getDim()))))
    return failure();
  types->push_back(withResultElement(op, types->front().getShape(), 1));
  return types;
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
