//===- Reduce.cpp - Kernels whose threads share folds ---------------------===//
//
// Places the steps of each fold on threads, and orders the launches.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Reduce.h"

#include "Emitters/MergeThreads.h"
#include "Emitters/Stages.h"
#include "Views.h"

using namespace mlir;
using namespace tuff;
using llvm::divideCeilSigned;

/// How many partial states a thread loads before it waits for them.
static constexpr int64_t kMaxPartialTurns = 8;

namespace {
/// What a launch has left of a fold: `count` states for each result, in one
/// tensor for each of their scalars.
struct Partials {
  const SharedFold *fold;
  Scalars tensors;
  int64_t count;
};

/// One launch of a reduction.
class ReductionKernel {
public:
  ReductionKernel(const LaunchSite &site, const ReductionSize &size,
                  const ReductionLayout &layout, StringRef role, int64_t parts)
      : launch(
            site, role,
            {layout.workgroupSize,
             layout.across ? layout.across : countBlocks(size, layout) * parts,
             getTeam(layout).usesSubgroups(layout.workgroupSize, site.target)}),
        fusion(site.fusion), e(launch.elemental), merger(e), size(size),
        layout(layout), parts(parts) {
    KernelBuilder &builder = launch.builder;
    int64_t teams = layout.workgroupSize / layout.team;
    Extent blocks = floorDiv(builder.getShape().workgroupCount, parts);
    // Neighbouring workgroups read neighbouring memory, as threads do.
    auto [partId, block] = place(builder.getWorkgroupId(), parts, blocks);
    std::tie(member, ownTeam) =
        place(builder.getThreadId(), layout.team, teams);
    part = partId;
    moveTo(block);
  }

  /// Runs all stages on block after block of rows, and leaves what `folds` have
  /// summed across those rows in scratch.
  void runAcross(ArrayRef<Stage> stages, ArrayRef<SharedFold> folds,
                 ArrayRef<size_t> folded) {
    KernelBuilder &builder = e.builder;
    SmallVector<IndexExpr> steps =
        getSteps(e.constant(0), layout.getTurns(size.steps).getStatic(), 1);
    auto getColumn = [](const SharedFold &fold, IndexExpr step) {
      return unflatten(step, getExtents(fold.op->getResult(0)));
    };
    SmallVector<Scalars> sums;
    for (const SharedFold &fold : folds)
      for (IndexExpr step : steps)
        sums.push_back(fold.get().start(e, getColumn(fold, step)));
    IndexExpr own = builder.getWorkgroupId();
    IndexExpr turns = ceilDiv(countBlocks(size, layout) - own, layout.across);
    loopOverStates(builder, turns, sums, [&](IndexExpr turn) {
      moveTo(turn * layout.across + own);
      runStages(stages, stages.front().folds.front());
      Scalars *sum = sums.begin();
      for (const SharedFold &fold : folds)
        for (IndexExpr step : steps) {
          *sum = fold.get().step(
              e, *sum, getColumn(fold, step),
              unflatten(results.front(), fold.owner->extents), isNeeded);
          ++sum;
        }
      writeFolded(folded);
      // Separates this turn's merges from the next one's.
      if (layout.team > builder.getShape().subgroupSize)
        builder.barrier();
    });

    Scalars *sum = sums.begin();
    for (const SharedFold &fold : folds) {
      SmallVector<ElementWrite> writes;
      for (IndexExpr step : steps) {
        merger.merge(fold.get(), *sum,
                     {layout.workgroupSize / layout.team, layout.team});
        writes.push_back(
            {own * size.steps + step, (sum++)->front(),
             Guard::below(ownTeam, 1) & Guard::below(step, size.steps)});
      }
      launch.access.write(launch.access.addResult(makeTensorType(
                              size.steps * layout.across, fold.owner->type)),
                          writes);
    }
  }

  /// Starts the loads of all stages, if each has just one pass. They would
  /// otherwise be waited for in turn, after each merge.
  void startLoads(ArrayRef<Stage> stages, const SharedFold &anchor,
                  ArrayRef<size_t> folded, Operation *product) {
    Extent turns = layout.getTurns(size.steps);
    if (!turns.isStatic() || turns == 0 || turns.min() > layout.unroll)
      return;
    SmallVector<IndexExpr> steps = getSteps(e.constant(0), turns.min(), 1);
    OperandRange roots = fusion.getRoots();
    launch.lookAhead([&](Elemental &scout) {
      for (const Stage &stage : stages) {
        for (size_t number : stage.results)
          scout.emit(roots[number], locateSteps(anchor, steps));
        for (const SharedFold &fold : stage.folds) {
          SmallVector<Scalars> states = start(fold);
          takeSteps(scout, fold, states, steps);
          finish(scout, fold, states);
        }
      }
      for (size_t number : folded)
        scout.emit(roots[number], locateFolded(roots[number], product));
    });
  }

  /// Runs the stages, whose folds are not split.
  void runStages(ArrayRef<Stage> stages, const SharedFold &anchor) {
    for (const Stage &stage : stages)
      if (!stage.folds.empty() || !stage.results.empty())
        for (auto [fold, states] :
             llvm::zip_equal(stage.folds, run(stage, anchor)))
          finish(fold, states);
  }

  /// Takes this workgroup's share of the steps, and returns each fold's states.
  SmallVector<SmallVector<Scalars>>
  run(const Stage &stage, const SharedFold &anchor, bool isForLeader = false) {
    SmallVector<Scalars> states;
    for (const SharedFold &fold : stage.folds)
      states.append(start(fold));
    auto getStates = [&](size_t fold) {
      return MutableArrayRef(states).slice(fold * results.size(),
                                           results.size());
    };
    Scalars roots, buffers;
    for (size_t number : stage.results) {
      roots.push_back(fusion.getRoots()[number]);
      buffers.push_back(addResult(number));
    }
    forEachPass(states, [&](ArrayRef<IndexExpr> steps) {
      for (auto [number, fold] : llvm::enumerate(stage.folds))
        takeSteps(e, fold, getStates(number), steps);
      if (!roots.empty())
        writeSteps(anchor, roots, buffers, steps);
    });
    SmallVector<SmallVector<Scalars>> merged;
    for (auto [number, fold] : llvm::enumerate(stage.folds)) {
      merger.merge(fold.get(), getStates(number), getTeam(layout, isForLeader));
      merged.emplace_back(getStates(number));
    }
    return merged;
  }

  /// Leaves `states` in scratch, one tensor for each of their scalars.
  void writePartials(ArrayRef<Scalars> states) {
    for (auto [place, scalar] : llvm::enumerate(states.front())) {
      SmallVector<ElementWrite> writes;
      for (auto [result, state] : llvm::zip_equal(results, states))
        writes.push_back({getPartialOffset(result, part, parts), state[place],
                          isNeeded & Guard::below(member, 1)});
      launch.access.write(launch.access.addResult(makeTensorType(
                              size.results * parts, scalar.getType())),
                          writes);
    }
  }

  /// Merges what writePartials() left in an earlier launch.
  SmallVector<Scalars> readPartials(const Partials &partials,
                                    bool isForLeader = false) {
    const SplittableFold &fold = partials.fold->get();
    auto read = [&](IndexExpr result, IndexExpr source) {
      return llvm::map_to_vector<6>(partials.tensors, [&](Value tensor) {
        return launch.access.read(
            tensor, getPartialOffset(result, source, partials.count));
      });
    };
    if (partials.count == 1)
      return llvm::map_to_vector(results, [&](IndexExpr result) {
        return read(result, e.constant(0));
      });
    SmallVector<Scalars> empty = start(*partials.fold), states = empty;
    int64_t turns = divideCeilSigned(partials.count, layout.team),
            passes = divideCeilSigned(turns, kMaxPartialTurns);
    turns = divideCeilSigned(turns, passes);
    loopOverStates(e.builder, e.constant(passes), states, [&](IndexExpr pass) {
      for (int64_t turn = 0; turn < turns; ++turn) {
        IndexExpr source = (pass * turns + turn) * layout.team + member;
        for (auto [result, state, none] :
             llvm::zip_equal(results, states, empty)) {
          Scalars partial = read(result, source);
          for (auto [value, identity] : llvm::zip_equal(partial, none))
            value = e.builder.select(Guard::below(source, partials.count),
                                     value, identity);
          state = fold.merge(e, state, partial);
        }
      }
    });
    merger.merge(fold, states, getTeam(layout, isForLeader));
    return states;
  }

  /// Makes the fold's results known to all that follows.
  void finish(const SharedFold &fold, ArrayRef<Scalars> states) {
    finish(e, fold, states);
  }

  /// Writes results that have an element for each of the folds'. If `product`
  /// is given, they may have its axes in another order.
  void writeFolded(ArrayRef<size_t> numbers, Operation *product = nullptr) {
    Guard isWriter = isNeeded & Guard::below(member, 1) & Guard::below(part, 1);
    for (size_t number : numbers) {
      Value root = fusion.getRoots()[number];
      launch.writeRoot(root, addResult(number), locateFolded(root, product),
                       SmallVector<Guard>(results.size(), isWriter),
                       /*isOwner=*/false);
    }
  }

  /// Ends the launch. Notes the fusion's results in `written`, and returns the
  /// partial states.
  FailureOr<Scalars> close(MutableArrayRef<Value> written) {
    FailureOr<Scalars> tensors = launch.finish();
    if (failed(tensors))
      return failure();
    for (auto [number, tensor] : llvm::zip_first(resultNumbers, *tensors))
      written[number] = tensor;
    return Scalars(ArrayRef(*tensors).drop_front(resultNumbers.size()));
  }

private:
  static Extent countBlocks(const ReductionSize &size,
                            const ReductionLayout &layout) {
    return ceilDiv(size.results, layout.getResultsPerWorkgroup());
  }

  void moveTo(IndexExpr block) {
    // Spare teams repeat the last result, since they must reach the barriers.
    int64_t width = layout.getWidth();
    IndexExpr wanted = block * (layout.workgroupSize / layout.team) + ownTeam;
    Extent count = floorDiv(size.results, width);
    isNeeded = Guard::below(wanted, count);
    results.clear();
    for (int64_t lane = 0; lane < width; ++lane)
      results.push_back(min(wanted, max(count, 1) - 1) * width + lane);
  }

  SmallVector<IndexExpr> getSteps(IndexExpr pass, int64_t unroll,
                                  const Extent &passes) const {
    int64_t width = layout.isRow ? layout.vector : 1;
    IndexExpr first = (layout.across ? pass : part * passes + pass) * unroll;
    SmallVector<IndexExpr> steps;
    for (int64_t turn = 0; turn < unroll; ++turn)
      for (int64_t lane = 0; lane < width; ++lane)
        steps.push_back(((first + turn) * layout.team + member) * width + lane);
    return steps;
  }

  Value addResult(size_t number) {
    resultNumbers.push_back(number);
    return launch.access.addResult(
        cast<ShapedType>(fusion.getResult(number).getType()));
  }

  void finish(Elemental &e, const SharedFold &fold, ArrayRef<Scalars> states) {
    for (auto [index, state] :
         llvm::zip_equal(getIndices(fold.op->getResult(0)), states))
      e.define(fold.op->getResults(), index,
               fold.get().finish(e, state, index));
  }

  /// Where this thread has a result with an element for each of the folds'.
  SmallVector<Index> locateFolded(Value root, Operation *product) const {
    Shape order = product ? getStoredOrder(product) : Shape();
    if (llvm::is_sorted(order))
      return getIndices(root);
    return llvm::map_to_vector(
        getIndices(product->getResult(0)),
        [&](const Index &index) { return permute(index, order); });
  }

  SmallVector<Index> locateSteps(const SharedFold &anchor,
                                 ArrayRef<IndexExpr> steps) const {
    SmallVector<Index> indices;
    for (IndexExpr step : steps)
      for (const Index &result : getIndices(anchor.op->getResult(0)))
        indices.push_back(anchor.get().locate(
            result, unflatten(step, anchor.owner->extents)));
    return indices;
  }

  void takeSteps(Elemental &e, const SharedFold &fold,
                 MutableArrayRef<Scalars> states, ArrayRef<IndexExpr> steps) {
    shareCounts(fold.get(), states);
    SmallVector<Index> indices = getIndices(fold.op->getResult(0));
    for (IndexExpr step : steps)
      for (auto [index, state] : llvm::zip_equal(indices, states))
        state = fold.get().step(e, state, index,
                                unflatten(step, fold.owner->extents),
                                Guard::below(step, size.steps));
  }

  void writeSteps(const SharedFold &anchor, ArrayRef<Value> roots,
                  ArrayRef<Value> buffers, ArrayRef<IndexExpr> steps) {
    SmallVector<Guard> guards;
    for (IndexExpr step : steps)
      guards.append(results.size(), isNeeded & Guard::below(step, size.steps));
    launch.writeRoots(roots, buffers, locateSteps(anchor, steps), guards);
  }

  static Team getTeam(const ReductionLayout &layout, bool isForLeader = false) {
    return {layout.team, layout.isRow ? 1 : layout.workgroupSize / layout.team,
            isForLeader};
  }

  /// Splits an id into its coordinates along the steps and along the results.
  std::pair<IndexExpr, IndexExpr> place(IndexExpr id, int64_t alongSteps,
                                        const Extent &alongResults) const {
    if (layout.isRow)
      return {mod(id, alongSteps), floorDiv(id, alongSteps)};
    return {floorDiv(id, alongResults), mod(id, alongResults)};
  }

  IndexExpr getPartialOffset(IndexExpr result, IndexExpr source,
                             int64_t count) const {
    return layout.isRow ? result * count + source
                        : source * size.results + result;
  }

  SmallVector<Index> getIndices(Value tensor) const {
    return llvm::map_to_vector(results, [&](IndexExpr result) {
      return unflatten(result, getExtents(tensor));
    });
  }

  SmallVector<Scalars> start(const SharedFold &fold) {
    return llvm::map_to_vector(
        getIndices(fold.op->getResult(0)),
        [&](const Index &index) { return fold.get().start(e, index); });
  }

  /// Loops over this thread's steps, some of which may lie past the end.
  void forEachPass(MutableArrayRef<Scalars> states,
                   function_ref<void(ArrayRef<IndexExpr>)> body) {
    Extent turns = layout.getTurns(size.steps);
    if (Extent most = layout.getTurns(size.likelySteps);
        size.isBounded && isKnownAtMost(most, layout.unroll))
      turns = most;
    if (turns == 0)
      return;
    Extent passes = ceilDiv(turns, layout.unroll);
    int64_t unroll =
        turns.isStatic() ? ceilDiv(turns, passes).getStatic() : layout.unroll;
    loopOverStates(e.builder, e.constant(passes), states, [&](IndexExpr pass) {
      body(getSteps(pass, unroll, passes));
    });
  }

  Launch launch;
  kernel::FusionOp fusion;
  Elemental &e;
  ThreadMerger merger;
  const ReductionSize &size;
  const ReductionLayout &layout;
  int64_t parts;
  /// This workgroup among those of a split, this thread in its team, and that
  /// team in the workgroup.
  IndexExpr part, member, ownTeam;
  /// This thread's result elements, in row-major order.
  SmallVector<IndexExpr> results;
  Guard isNeeded;
  /// Which of the fusion's results the launch's first results are.
  SmallVector<size_t> resultNumbers;
};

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
