//===- CheckLowerable.cpp - Refuses what cannot be compiled ---------------===//
//
// Checks the ops, element types and sizes of every function.
//
//===----------------------------------------------------------------------===//

#include "CheckLowerable.h"

#include "tuff/Dialect/Control.h"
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
  if (!type || (type.getEncoding() && !isa<ExtentsAttr>(type.getEncoding())))
    return refuse() << "only plain ranked tensors are supported";
  if (!kernel::isSupportedElement(type.getElementType()))
    return refuse() << "only f16, bf16, f32, f64, i1, i8 to i64 and ui8 to "
                       "ui64 elements are supported";
  constexpr uint64_t maxElements = uint64_t{1} << 40;
  uint64_t elements = 1;
  for (const Extent &extent : getExtents(type)) {
    if (extent.isUnknown())
      return refuse() << "every extent must be known, or bound by "
                         "--tuff-bind-extents";
    elements = llvm::SaturatingMultiply<uint64_t>(
        elements, extent.asStatic().value_or(1));
  }
  if (elements > maxElements)
    return refuse() << "a tensor may have at most 2^40 elements";
  return success();
}

static LogicalResult checkOp(Operation &op) {
  DenseElementsAttr elements;
  if (isControlOp(&op)) {
    if (failed(checkControlOp(&op)))
      return failure();
  } else if (!isa_and_present<TuffDialect>(op.getDialect()) &&
             !isa<kernel::FusionOp>(op) &&
             !matchPattern(&op, m_Constant(&elements)) &&
             !op.hasTrait<OpTrait::IsTerminator>()) {
    return op.emitOpError(
        "cannot be compiled: a function may hold only tuff ops and dense "
        "constants, scf.for and scf.if, and integer arithmetic for their "
        "bounds and conditions");
  }
  for (Value result : op.getResults())
    if ((!isScalarOp(&op) || isa<ShapedType>(result.getType())) &&
        failed(checkValue(result)))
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
  auto visit = [](Operation *inner) {
    if (failed(checkOp(*inner)))
      return WalkResult::interrupt();
    return isa<kernel::FusionOp>(inner) ? WalkResult::skip()
                                        : WalkResult::advance();
  };
  return failure(
      function.front().walk<WalkOrder::PreOrder>(visit).wasInterrupted());
}

LogicalResult tuff::checkLowerable(ModuleOp module) {
  for (Operation &op : module.getOps())
    if (failed(checkFunction(op)))
      return failure();
  return success();
}
