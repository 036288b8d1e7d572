//===- CheckLowerable.cpp - Refuses what cannot be compiled ---------------===//
//
// Checks the ops, element types and sizes of every function.
//
//===----------------------------------------------------------------------===//

#include "CheckLowerable.h"

#include "tuff/Dialect/Dialect.h"
#include "tuff/Kernel/Ops.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace tuff;

static LogicalResult checkValue(Value value) {
  auto refuse = [&] {
    return emitError(value.getLoc())
           << "cannot compile a value of type " << value.getType() << ": ";
  };
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type || type.getEncoding())
    return refuse() << "only plain ranked tensors are supported";
  if (!kernel::isSupportedElement(type.getElementType()))
    return refuse() << "only f16, bf16, f32, f64, i1, i8 to i64 and ui8 to "
                       "ui64 elements are supported";
  if (!type.hasStaticShape())
    return refuse() << "every extent must be known";
  constexpr uint64_t maxElements = uint64_t{1} << 40;
  uint64_t elements = 1;
  for (uint64_t extent : type.getShape())
    elements = llvm::SaturatingMultiply(elements, extent);
  if (elements > maxElements)
    return refuse() << "a tensor may have at most 2^40 elements";
  return success();
}

static LogicalResult checkOp(Operation &op) {
  DenseElementsAttr elements;
  if (!isa_and_present<TuffDialect>(op.getDialect()) &&
      !isa<kernel::FusionOp>(op) && !matchPattern(&op, m_Constant(&elements)) &&
      !op.hasTrait<OpTrait::IsTerminator>())
    return op.emitOpError("cannot be compiled: a function may hold only tuff "
                          "ops and dense constants");
  for (Value result : op.getResults())
    if (failed(checkValue(result)))
      return failure();
  return success();
}

static LogicalResult checkFunction(Operation &op) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  if (!function)
    return op.emitOpError(
        "cannot be compiled: a module may hold only functions");
  if (!function.getFunctionBody().hasOneBlock())
    return function.emitOpError(
        "cannot be compiled: its body must be one block");
  for (Value argument : function.getArguments())
    if (failed(checkValue(argument)))
      return failure();
  for (Operation &inner : function.front())
    if (failed(checkOp(inner)))
      return failure();
  return success();
}

LogicalResult tuff::checkLowerable(ModuleOp module) {
  for (Operation &op : module.getOps())
    if (failed(checkFunction(op)))
      return failure();
  return success();
}
