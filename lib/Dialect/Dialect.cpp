//===- Dialect.cpp - The tuff dialect -------------------------------------===//
//
// Registers the families of ops, and checks the `tuff.*` attributes that other
// ops and function arguments carry.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Dialect.h"

#include "tuff/Dialect/Attributes.h"
#include "tuff/Dialect/Ops/Shape.h"

using namespace mlir;
using namespace tuff;

#include "tuff/Dialect/Dialect.cpp.inc"

namespace tuff {
#define TUFF_FAMILY(Name) void register##Name##Ops(TuffDialect &dialect);
#include "Families.inc"
#undef TUFF_FAMILY
} // namespace tuff

void TuffDialect::initialize() {
  registerAttributes();
#define TUFF_FAMILY(Name) register##Name##Ops(*this);
#include "Families.inc"
#undef TUFF_FAMILY
}

Operation *TuffDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                            Type type, Location loc) {
  auto elements = dyn_cast<DenseElementsAttr>(value);
  if (!elements || elements.getType() != type)
    return nullptr;
  return ConstantOp::create(builder, loc, elements);
}

LogicalResult TuffDialect::verifyOperationAttribute(Operation *op,
                                                    NamedAttribute attribute) {
  if (attribute.getName() == "tuff.recomputed" &&
      isa<IntegerAttr>(attribute.getValue()))
    return success();
  if (attribute.getName() == RequirementAttr::kAttrName) {
    auto list = dyn_cast<ArrayAttr>(attribute.getValue());
    if (list && llvm::all_of(list, llvm::IsaPred<RequirementAttr>))
      return success();
    return op->emitOpError()
           << "expects '" << RequirementAttr::kAttrName
           << "' to be a list of #tuff.requirement<...>, but got "
           << attribute.getValue();
  }
  if (attribute.getName() != ScheduleAttr::kAttrName)
    return op->emitOpError()
           << "has unknown attribute '" << attribute.getName().strref()
           << "'; an op takes only '" << ScheduleAttr::kAttrName << "'";
  if (!isa<ScheduleAttr>(attribute.getValue()))
    return op->emitOpError()
           << "expects '" << ScheduleAttr::kAttrName
           << "' to be a #tuff.schedule<...>, but got " << attribute.getValue();
  return success();
}

LogicalResult TuffDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                    unsigned argIndex,
                                                    NamedAttribute attribute) {
  if (attribute.getName() != kDonateAttrName)
    return op->emitOpError()
           << "has unknown attribute '" << attribute.getName().strref()
           << "' on argument " << argIndex << "; an argument takes only '"
           << kDonateAttrName << "'";
  if (!isa<UnitAttr>(attribute.getValue()))
    return op->emitOpError()
           << "expects '" << kDonateAttrName << "' to have no value, but got "
           << attribute.getValue();
  return success();
}

LogicalResult TuffDialect::verifyRegionResultAttribute(
    Operation *op, unsigned, unsigned resultIndex, NamedAttribute attribute) {
  return op->emitOpError() << "has unknown attribute '"
                           << attribute.getName().strref() << "' on result "
                           << resultIndex;
}
