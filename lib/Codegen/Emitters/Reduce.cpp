//===- Reduce.cpp - Kernels whose threads share folds ---------------------===//
//
// Orders the launches of a reduction.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Reduce.h"

#include "Emitters/ReductionKernel.h"

using namespace mlir;
using namespace tuff;

namespace {
struct ReductionEmitter final : Emitter {
  ReductionEmitter(const ReductionSize &size, const ReductionLayout &layout)
      : size(size), layout(layout) {}

  FailureOr<Scalars> emit(const LaunchSite &site) const override {
    SmallVector<Stage> stages = getStages(site.fusion);
    SharedFold anchor = getAnchorFold(site.fusion);
    Scalars written(site.fusion->getNumResults());
    kernel::FusionOp fusion = site.fusion;
    SmallVector<size_t> folded, across = getResultsAcross(fusion);
    for (auto [number, root] : llvm::enumerate(fusion.getRoots()))
      if (getVolume(root) == size.results &&
          !llvm::is_contained(across, number))
        folded.push_back(number);
    if (layout.across)
      return emitAcross(site, stages, folded, across);

    SmallVector<Partials> partials;
    auto resume = [&](ReductionKernel &kernel) {
      for (const Partials &each : partials)
        kernel.finish(*each.fold, kernel.readPartials(each));
    };

    bool broadcastsBack = !stages.back().results.empty();
    ArrayRef<Stage> left = stages;
    for (; layout.split > 1 && left.size() > 1; left = left.drop_front()) {
      ReductionKernel kernel(site, size, layout, "partial", layout.split);
      resume(kernel);
      for (ArrayRef<Scalars> states :
           kernel.run(left.front(), anchor, /*isForLeader=*/true))
        kernel.writePartials(states);
      FailureOr<Scalars> tensors = kernel.close(written);
      if (failed(tensors))
        return failure();
      ArrayRef<Value> rest = *tensors;
      for (const SharedFold &fold : left.front().folds) {
        partials.push_back({&fold,
                            Scalars(rest.take_front(fold.owner->stateSize)),
                            layout.split});
        rest = rest.drop_front(fold.owner->stateSize);
      }
      if ((broadcastsBack || left.size() > 2) &&
          failed(mergeOnce(site, MutableArrayRef(partials).take_back(
                                     left.front().folds.size()))))
        return failure();
    }

    ReductionLayout last = layout;
    if (layout.split > 1 && !broadcastsBack && !layout.isRow) {
      last = ReductionLayout::getMerging(layout.split, site.target);
    } else if (layout.split > 1 && !layout.isRow && size.steps.isStatic() &&
               llvm::all_of(partials, [](const Partials &each) {
                 return each.count == 1;
               })) {
      last = layout.getUnmerged(size, site.target);
    }
    ReductionKernel kernel(site, size, last, layout.isRow ? "row" : "column",
                           broadcastsBack ? last.split : 1);
    Operation *product = getReductionAxes(anchor.op) ? nullptr : anchor.op;
    // A launch with few workgroups has nothing else to do while it waits.
    if (layout.split == 1 && size.results.isStatic() &&
        size.results.min() * layout.team <=
            site.target.computeUnits * 2048 * layout.getWidth())
      kernel.startLoads(stages, anchor, folded, product);
    resume(kernel);
    kernel.runStages(left, anchor);
    kernel.writeFolded(folded, product);
    if (failed(kernel.close(written)))
      return failure();
    return written;
  }

  /// Merges the parts of columns in a launch of its own, unless that would take
  /// longer than for each later workgroup to do it.
  LogicalResult mergeOnce(const LaunchSite &site,
                          MutableArrayRef<Partials> partials) const {
    int64_t buffers = 0;
    for (const Partials &each : partials)
      buffers += 2 * std::ssize(each.tensors);
    if (layout.isRow || layout.split <= 4 ||
        buffers > site.target.maxStorageBuffers)
      return success();
    ReductionLayout merging =
        ReductionLayout::getMerging(layout.split, site.target);
    ReductionKernel kernel(site, size, merging, "merge", 1);
    SmallVector<SmallVector<Scalars>> states;
    for (const Partials &each : partials)
      states.push_back(kernel.readPartials(each, /*isForLeader=*/true));
    for (ArrayRef<Scalars> each : states)
      kernel.writePartials(each);
    FailureOr<Scalars> tensors = kernel.close({});
    if (failed(tensors))
      return failure();
    const Value *next = tensors->begin();
    for (Partials &each : partials) {
      each.count = 1;
      for (Value &tensor : each.tensors)
        tensor = *next++;
    }
    return success();
  }

  FailureOr<Scalars> emitAcross(const LaunchSite &site, ArrayRef<Stage> stages,
                                ArrayRef<size_t> folded,
                                ArrayRef<size_t> across) const {
    Scalars written(site.fusion->getNumResults());
    SmallVector<SharedFold> folds = getFolds(site.fusion, /*across=*/true);
    ReductionKernel rows(site, size, layout, "row", 1);
    rows.runAcross(stages, folds, folded);
    FailureOr<Scalars> partials = rows.close(written);
    if (failed(partials))
      return failure();

    ReductionSize columns{.results = size.steps, .steps = size.results};
    ReductionLayout total =
        ReductionLayout::getMerging(layout.across, site.target);
    ReductionKernel kernel(site, columns, total, "column", 1);
    for (auto [fold, tensor] : llvm::zip_equal(folds, *partials))
      kernel.finish(fold,
                    kernel.readPartials({&fold, {tensor}, layout.across}));
    kernel.writeFolded(across);
    if (failed(kernel.close(written)))
      return failure();
    return written;
  }

  ReductionSize size;
  ReductionLayout layout;
};
} // namespace

std::unique_ptr<Emitter>
tuff::createReductionEmitter(const ReductionSize &size,
                             const ReductionLayout &layout) {
  return std::make_unique<ReductionEmitter>(size, layout);
}
