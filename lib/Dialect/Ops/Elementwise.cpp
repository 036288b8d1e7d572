//===- Elementwise.cpp - Arithmetic on each element -----------------------===//

#include "tuff/Dialect/Ops/Elementwise.h"

#include "ShapeRules.h"
#include "Syntax.h"

using namespace mlir;
using namespace tuff;

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Elementwise.cpp.inc"

namespace tuff {
void registerElementwiseOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Elementwise.cpp.inc"
      >();
}
} // namespace tuff
