//===- Convolution.cpp - Convolutions -------------------------------------===//
//
// Reads the operands and clauses of convolutions, plain and transposed, for the
// rules in ConvShapes.h.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Convolution.h"

#include "ConvShapes.h"
#include "ShapeRules.h"
#include "Syntax.h"
#include "Windows.h"

using namespace mlir;
using namespace tuff;

#include "tuff/Dialect/Ops/ConvInterface.cpp.inc"

static RankedTensorType getWeightType(Operation *op) {
  return getTensorType(op->getOperand(1));
}

static Window getConvWindow(Operation *op, unsigned rank) {
  return readWindow(op, getWeightType(op).getShape().take_back(rank),
                    /*defaultStride=*/SmallVector<int64_t>(rank, 1));
}

static Extent getConvFlops(Operation *op) {
  Value elements = isa<ConvTransposeOpInterface>(op) ? op->getOperand(0)
                                                     : Value(op->getResult(0));
  return countConvFlops(getTensorType(elements), getWeightType(op));
}

static FailureOr<TensorTypes> computeConvTypes(Operation *op, unsigned rank) {
  if (failed(checkSameElementType(op, op->getOperands())))
    return failure();
  ConvShape conv{getTensorType(op->getOperand(0)),
                 getWeightType(op),
                 op->getNumOperands() == 3 ? getTensorType(op->getOperand(2))
                                           : RankedTensorType(),
                 rank,
                 getConvWindow(op, rank),
                 op->getAttrOfType<IntegerAttr>("groups").getInt(),
                 std::nullopt};
  if (isa<ConvTransposeOpInterface>(op))
    conv.outputPadding = getListOr(op, "output_padding", {});
  FailureOr<RankedTensorType> type = computeConvType(op, conv);
  if (failed(type))
    return failure();
  return TensorTypes{*type};
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Convolution.cpp.inc"

namespace tuff {
void registerConvolutionOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Convolution.cpp.inc"
      >();
}
} // namespace tuff
