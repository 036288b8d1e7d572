//===- Reduction.cpp - Reductions along axes ------------------------------===//

#include "tuff/Dialect/Ops/Reduction.h"

#include "ShapeRules.h"
#include "Syntax.h"

using namespace mlir;
using namespace tuff;

static SmallVector<int64_t> getReducedAxes(RankedTensorType input,
                                           ArrayRef<int64_t> dims) {
  SmallVector<int64_t> axes;
  for (int64_t axis = 0, rank = input.getRank(); axis < rank; ++axis)
    if (dims.empty() || llvm::is_contained(dims, axis) ||
        llvm::is_contained(dims, axis - rank))
      axes.push_back(axis);
  return axes;
}

static FailureOr<TensorTypes>
computeReducedTypes(Operation *op, ArrayRef<int64_t> dims, bool keepdim) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  for (int64_t dim : dims)
    if (failed(checkDim(op, input, dim)))
      return failure();
  SmallVector<int64_t> axes = getReducedAxes(input, dims);
  if (dims.size() > std::max<size_t>(axes.size(), 1))
    return op->emitOpError()
           << "expects dim to name each axis once, but got [" << dims << "]";

  SmallVector<int64_t> shape;
  for (int64_t axis = 0; axis < input.getRank(); ++axis) {
    if (!llvm::is_contained(axes, axis))
      shape.push_back(input.getDimSize(axis));
    else if (keepdim)
      shape.push_back(1);
  }
  return TensorTypes{input.clone(shape)};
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

void TuffDialect::registerReductionOps() {
  addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Reduction.cpp.inc"
      >();
}
