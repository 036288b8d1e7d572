//===- Variants.cpp - The launches of a fusion, for every size ------------===//
//
// Each variant is emitted from a copy of the fusion, in a block of its own, and
// its launches are then moved into the program.
//
//===----------------------------------------------------------------------===//

#include "Variants.h"

#include "Assumptions.h"
#include "Emitters/Emitter.h"
#include "LaunchPattern.h"
#include "Math/Pointwise.h"

using namespace mlir;
using namespace tuff;

bool tuff::isDynamic(kernel::FusionOp fusion) {
  AttrTypeWalker walker;
  walker.addWalk([](ExtentsAttr list) {
    return isStatic(list.getValues()) ? WalkResult::skip()
                                      : WalkResult::interrupt();
  });
  auto isDynamicPart = [&](auto part) {
    return walker.walk(part).wasInterrupted();
  };
  return llvm::any_of(fusion.getInputs().getTypes(), isDynamicPart) ||
         llvm::any_of(fusion.getBody().front(), [&](Operation &op) {
           return llvm::any_of(op.getResultTypes(), isDynamicPart) ||
                  isDynamicPart(op.getAttrDictionary());
         });
}

kernel::FusionOp tuff::cloneInto(Block &block, kernel::FusionOp fusion) {
  kernel::FusionOp copy = fusion.clone();
  block.push_back(copy);
  for (OpOperand &input : copy->getOpOperands())
    input.set(block.addArgument(input.get().getType(), copy.getLoc()));
  return copy;
}

/// Such a fusion uses vectors across the ends of rows, whatever their length.
static bool isFlat(kernel::FusionOp fusion) {
  Extents shape = getExtents(fusion.getResult(0));
  auto isFlatValue = [&](Value value) {
    return getExtents(value) == shape || getVolume(value) == 1;
  };
  return llvm::all_of(fusion.getBody().front().without_terminator(),
                      [&](Operation &op) {
                        return llvm::all_of(op.getOperands(), isFlatValue) &&
                               (op.getNumOperands() == 0 || getScalarRule(&op));
                      });
}

static FailureOr<Scalars> emitSchedule(const LaunchSite &site, Cases &cases) {
  FailureOr<Schedule> schedule =
      resolveSchedule(site.fusion, site.target, cases);
  if (failed(schedule))
    return failure();
  return schedule->emitter->emit(site);
}

/// Adds to a list of extents those that its owner does not hold yet.
static ExtentsAttr extend(MLIRContext *context, ExtentsAttr list,
                          ArrayRef<Extent> more) {
  Extents all(list ? list.getValues() : ArrayRef<Extent>());
  for (const Extent &extent : more)
    if (!llvm::is_contained(all, extent))
      all.push_back(extent);
  return all.empty() ? nullptr : ExtentsAttr::get(context, all);
}

static FailureOr<Scalars> emitVariant(const LaunchSite &site,
                                      const Assumptions &assumptions,
                                      Cases &cases) {
  kernel::FusionOp fusion = site.fusion;
  Block scratch;
  kernel::FusionOp copy = cloneInto(scratch, fusion);
  assumptions.apply(copy);
  for (BlockArgument inner : copy.getBody().getArguments())
    scratch.getArgument(inner.getArgNumber()).setType(inner.getType());
  FailureOr<Scalars> results =
      emitSchedule({copy, site.target, site.kernels}, cases);
  copy.erase();
  if (failed(results))
    return failure();

  Extents conditions = assumptions.conditions;
  for (const Extent &condition : cases.getConditions())
    conditions.push_back(assumptions.undo(condition));
  // The kernels take each of their own symbols to fit 32 bits.
  Extents limits = llvm::filter_to_vector<4>(
      assumptions.meanings,
      [](const Extent &meaning) { return meaning.max() > kMaxSymbolValue; });
  MLIRContext *context = fusion.getContext();
  for (auto [argument, input] :
       llvm::zip_equal(scratch.getArguments(), fusion.getInputs()))
    argument.replaceAllUsesWith(input);
  for (Operation &op : llvm::make_early_inc_range(scratch)) {
    assumptions.undo(&op);
    op.moveBefore(fusion);
    if (auto launch = dyn_cast<kernel::DispatchOp>(op)) {
      launch.setConditionsAttr(
          extend(context, launch.getConditionsAttr(), conditions));
      launch.setLimitsAttr(extend(context, launch.getLimitsAttr(), limits));
    }
  }
  for (auto [result, type] : llvm::zip_equal(*results, fusion.getResultTypes()))
    result.setType(type);
  return results;
}

FailureOr<Scalars> tuff::emitVariants(const LaunchSite &site) {
  kernel::FusionOp fusion = site.fusion;
  if (!isDynamic(fusion) || fusion.getNumResults() == 0) {
    Cases only;
    return emitSchedule(site, only);
  }

  // A sort reads and writes single elements.
  Operation *anchor = getAnchor(fusion);
  bool mayAlign = !isFlat(fusion) && !(anchor && isSort(anchor));
  SmallVector<Scalars> variants;
  for (const Assumptions &assumptions : Assumptions::getAll(fusion, mayAlign)) {
    Cases cases(/*forks=*/!assumptions.isDegenerate);
    do {
      FailureOr<Scalars> results = emitVariant(site, assumptions, cases);
      if (failed(results))
        return failure();
      variants.push_back(*results);
    } while (cases.advance());
  }
  return joinVariants(site, variants);
}
