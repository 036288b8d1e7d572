//===- Builder.cpp - Builds ops without naming their types ----------------===//

#include "tuff/Dialect/Builder.h"

#include "ShapeRules.h"
#include "tuff/Dialect/Ops/Elementwise.h"

using namespace mlir;
using namespace tuff;

Value TensorBuilder::cast(Value input, Type elementType) {
  RankedTensorType type = getTensorType(input);
  if (type.getElementType() == elementType)
    return input;
  return CastOp::create(builder, loc, type.clone(elementType), input);
}

Value TensorBuilder::create(StringRef name, ValueRange operands,
                            ArrayRef<NamedAttribute> clauses) {
  // A shape rule is a method of the op, so the op starts with a stand-in type.
  // It is inserted, and so seen by listeners, only once it has the right one.
  Operation *op = Operation::create(
      OperationState(loc, name, operands, operands[0].getType(), clauses));
  FailureOr<TensorTypes> types =
      llvm::cast<ShapeRuleOpInterface>(op).computeResultTypes();
  assert(succeeded(types) && "built an invalid op");
  op->getResult(0).setType(types->front());
  return builder.insert(op)->getResult(0);
}
