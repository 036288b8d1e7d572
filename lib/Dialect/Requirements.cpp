//===- Requirements.cpp - What ops require of extents ---------------------===//
//
// Also substitutes for the symbols in a program.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Requirements.h"

#include "mlir/IR/AttrTypeSubElements.h"
#include "tuff/Dialect/Ops/Rearrange.h"
#include "tuff/Dialect/Ops/Shape.h"

using namespace mlir;
using namespace tuff;
using Kind = Condition::Kind;

static ConditionRecorder *&getActiveRecorder() {
  static thread_local ConditionRecorder *recorder = nullptr;
  return recorder;
}

ConditionRecorder::ConditionRecorder()
    : outer(std::exchange(getActiveRecorder(), this)) {}

ConditionRecorder::~ConditionRecorder() { getActiveRecorder() = outer; }

static void record(Kind kind, const Extent &lhs, const Extent &rhs,
                   const Twine &rule) {
  if (getActiveRecorder() && !lhs.isUnknown() && !rhs.isUnknown())
    getActiveRecorder()->conditions.push_back({kind, lhs, rhs, rule.str()});
}

static bool mayBeEqual(const Extent &lhs, const Extent &rhs,
                       const Twine &rule) {
  if (lhs == rhs)
    return true;
  if (isKnownLess(lhs, rhs) || isKnownLess(rhs, lhs))
    return false;
  record(Kind::Equal, lhs, rhs, rule);
  return true;
}

bool tuff::mayEqual(const Extent &lhs, const Extent &rhs) {
  return mayBeEqual(lhs, rhs, "extents that agree");
}

bool tuff::mayMatch(const Sizes &lhs, const Sizes &rhs) {
  return llvm::equal(lhs, rhs, mayEqual);
}

bool tuff::mayBeAtMost(const Extent &lhs, const Extent &rhs,
                       const Twine &rule) {
  if (isKnownAtMost(lhs, rhs))
    return true;
  if (isKnownLess(rhs, lhs))
    return false;
  record(Kind::AtMost, lhs, rhs, rule);
  return true;
}

bool tuff::mayDivide(const Extent &divisor, const Extent &value,
                     const Twine &rule) {
  return mayBeEqual(mod(value, divisor), 0, rule);
}

void tuff::requireStatic(Type tensor, int64_t axis, StringRef name) {
  if (Extent extent = getExtents(tensor)[axis]; !extent.isStatic())
    record(Kind::Static, extent, 0, "axis " + Twine(axis) + " of " + name);
}

LogicalResult tuff::refuseDynamic(Operation *op, const Condition &condition) {
  return op->emitOpError() << "needs " << condition.rule
                           << " to be static, but it is " << condition.lhs;
}

RequirementAttr Condition::toRequirement(Location loc,
                                         const Twine &subject) const {
  bool isEquality = kind == Kind::Equal;
  return RequirementAttr::get(loc.getContext(), rhs - lhs, isEquality,
                              (subject + " expects " + rule + " (" + lhs.str() +
                               (isEquality ? " == " : " <= ") + rhs.str() + ")")
                                  .str(),
                              loc);
}

SmallVector<RequirementAttr> tuff::getRequirements(Operation *function) {
  auto list = function->getAttrOfType<ArrayAttr>(RequirementAttr::kAttrName);
  if (!list)
    return {};
  return llvm::to_vector(list.getAsRange<RequirementAttr>());
}

static bool implies(RequirementAttr known, RequirementAttr other) {
  if (!other.getIsEquality())
    return isKnownAtMost(known.getValue(), other.getValue());
  return known.getIsEquality() && (known.getValue() == other.getValue() ||
                                   known.getValue() == -other.getValue());
}

void tuff::addRequirement(Operation *function, RequirementAttr requirement) {
  SmallVector<Attribute> list;
  for (RequirementAttr known : getRequirements(function)) {
    if (implies(known, requirement))
      return;
    list.push_back(known);
  }
  list.push_back(requirement);
  function->setAttr(RequirementAttr::kAttrName,
                    ArrayAttr::get(function->getContext(), list));
}

Extent tuff::substituteSymbols(const Extent &extent, SymbolValues values) {
  return extent.substitute([&](const ExtentAtom &atom) {
    return atom.kind == ExtentAtom::Kind::Symbol ? values(atom.name)
                                                 : std::nullopt;
  });
}

/// A bound that becomes a negative number must not start to count from the end.
static void protectBounds(Operation *slice, SymbolValues values) {
  for (StringRef name : {"start", "end"}) {
    Sizes bounds = slice->getAttrOfType<ExtentsAttr>(name).getValues();
    for (Extent &bound : bounds)
      if (!bound.isStatic() &&
          substituteSymbols(bound, values).asStatic().value_or(0) < 0)
        bound = -INT64_MAX;
    slice->setAttr(name, ExtentsAttr::get(slice->getContext(), bounds));
  }
}

void tuff::substituteSymbols(Operation *root, SymbolValues values) {
  auto rewrite = [&](Sizes extents) {
    for (Extent &extent : extents)
      extent = substituteSymbols(extent, values);
    return extents;
  };
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](RankedTensorType type) {
    if (isa_and_present<ExtentsAttr>(type.getEncoding()))
      type = withExtents(type, rewrite(getExtents(type)));
    return std::pair<Type, WalkResult>(type, WalkResult::skip());
  });
  replacer.addReplacement([&](ExtentsAttr list) -> Attribute {
    return ExtentsAttr::get(list.getContext(), rewrite(list.getValues()));
  });
  replacer.addReplacement([&](RequirementAttr old) -> Attribute {
    return RequirementAttr::get(
        old.getContext(), substituteSymbols(old.getValue(), values),
        old.getIsEquality(), old.getMessage(), old.getLoc());
  });
  root->walk([&](Operation *op) {
    if (isa<SliceOp, SliceAssignOp, SliceFillOp>(op))
      protectBounds(op, values);
    replacer.replaceElementsIn(op, /*replaceAttrs=*/true,
                               /*replaceLocs=*/false, /*replaceTypes=*/true);
  });
}
