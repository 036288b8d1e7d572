//===- LaunchPattern.cpp - Launches that share their kernels --------------===//
//
// Placeholder 2 is the symbol `#2`, a name that no program can have.
//
//===----------------------------------------------------------------------===//

#include "LaunchPattern.h"

#include "Assumptions.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace tuff;

Extent LaunchPattern::getPlaceholder(size_t number) {
  return max(Extent::symbol("#" + std::to_string(number)), 1);
}

Value LaunchPattern::addInput(Type type) {
  return launches.addArgument(type, fusion->getLoc());
}

LogicalResult LaunchPattern::record(function_ref<FailureOr<Scalars>()> emit) {
  Operation *before = fusion->getPrevNode();
  FailureOr<Scalars> emitted = emit();
  while (fusion->getPrevNode() != before)
    fusion->getPrevNode()->moveBefore(&launches, launches.begin());
  results = emitted.value_or(Scalars());
  return emitted;
}

Scalars LaunchPattern::launch(ValueRange inputs, ArrayRef<Extent> values,
                              ArrayRef<Extent> conditions) {
  auto fill = [&](const ExtentAtom &atom) -> std::optional<Extent> {
    StringRef name = atom.name;
    size_t number = 0;
    if (name.consume_front("#") && !name.getAsInteger(10, number))
      return values[number];
    return std::nullopt;
  };
  OpBuilder builder(fusion);
  IRMapping mapping;
  mapping.map(launches.getArguments(), inputs);
  for (Operation &op : launches) {
    Operation *copy = builder.clone(op, mapping);
    rewriteExtents(
        copy, [&](const Extent &extent) { return extent.substitute(fill); });
    addConditions(copy, conditions);
  }
  return llvm::map_to_vector<6>(
      results, [&](Value result) { return mapping.lookup(result); });
}

void tuff::addConditions(Operation *launch, ArrayRef<Extent> conditions) {
  auto dispatch = cast<kernel::DispatchOp>(launch);
  ExtentsAttr held = dispatch.getConditionsAttr();
  Extents all(held ? held.getValues() : ArrayRef<Extent>());
  for (const Extent &condition : conditions)
    if (condition.min() < 0 && !llvm::is_contained(all, condition))
      all.push_back(condition);
  if (!all.empty())
    dispatch.setConditionsAttr(ExtentsAttr::get(launch->getContext(), all));
}

Scalars tuff::joinVariants(const LaunchSite &site, ArrayRef<Scalars> variants) {
  if (variants.size() == 1)
    return variants.front();
  OpBuilder builder(site.fusion);
  Scalars joined;
  for (auto [number, first] : llvm::enumerate(variants.front())) {
    Type type = first.getType();
    Scalars choices;
    for (const Scalars &variant : variants) {
      // A variant may have variants of its own.
      if (auto inner = variant[number].getDefiningOp<kernel::EitherOp>()) {
        llvm::append_range(choices, inner.getVariants());
        inner.erase();
      } else {
        choices.push_back(variant[number]);
      }
    }
    joined.push_back(kernel::EitherOp::create(builder, site.fusion->getLoc(),
                                              type, choices));
  }
  return joined;
}
