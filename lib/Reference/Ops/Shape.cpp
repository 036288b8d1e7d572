//===- Shape.cpp - Constants and reshapes on the host ---------------------===//

#include "tuff/Dialect/Ops/Shape.h"

#include "Evaluate.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::reference;

namespace tuff::reference {
Evaluation evaluateShape(Operation *op, Operands operands) {
  if (DenseElementsAttr elements; matchPattern(op, m_Constant(&elements)))
    return asResult(HostTensor::fromAttribute(elements));
  if (isa<ReshapeOp>(op))
    return asResult(HostTensor(getResultType(op), operands[0]->getBytes()));
  return std::nullopt;
}
} // namespace tuff::reference
