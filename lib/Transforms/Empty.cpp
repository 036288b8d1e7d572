//===- Empty.cpp - Tensors with no elements -------------------------------===//
//
// Builds the constant that stands for one.
//
//===----------------------------------------------------------------------===//

#include "tuff/Transforms/Empty.h"

#include "tuff/Dialect/Ops/Shape.h"

using namespace mlir;

Value tuff::buildEmptyTensor(OpBuilder &builder, Location loc, Type type) {
  auto tensor = cast<RankedTensorType>(type);
  if (!tensor.hasStaticShape())
    tensor = RankedTensorType::get(0, tensor.getElementType());
  Value empty = ConstantOp::create(
      builder, loc, DenseElementsAttr::get(tensor, ArrayRef<Attribute>()));
  if (tensor == type)
    return empty;
  return ReshapeOp::create(builder, loc, type, empty);
}
