//===- Reduction.cpp - Reductions along axes ------------------------------===//

#include "tuff/Dialect/Ops/Reduction.h"

#include "Axes.h"
#include "ShapeRules.h"
#include "Syntax.h"

using namespace mlir;
using namespace tuff;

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
