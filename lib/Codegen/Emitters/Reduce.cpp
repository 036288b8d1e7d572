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

namespace {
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
        layout(layout) {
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

  /// Runs the stages, whose folds are not split.
  void runStages(ArrayRef<Stage> stages, const SharedFold &anchor) {
    for (const Stage &stage : stages)
      if (!stage.folds.empty() || !stage.results.empty())
        for (auto [fold, states] :
             llvm::zip_equal(stage.folds, run(stage, anchor)))
          finish(fold, states);
  }

  /// Takes this workgroup's share of the steps, and returns each fold's states.
  SmallVector<SmallVector<Scalars>> run(const Stage &stage,
                                        const SharedFold &anchor) {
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
        takeSteps(fold, getStates(number), steps);
      if (!roots.empty())
        writeSteps(anchor, roots, buffers, steps);
    });
    SmallVector<SmallVector<Scalars>> merged;
    for (auto [number, fold] : llvm::enumerate(stage.folds)) {
      merger.merge(fold.get(), getStates(number), getTeam(layout));
      merged.emplace_back(getStates(number));
    }
    return merged;
  }

  /// Leaves `states` in scratch, one tensor for each of their scalars.
  void writePartials(ArrayRef<Scalars> states) {
    for (auto [place, scalar] : llvm::enumerate(states.front())) {
      SmallVector<ElementWrite> writes;
      for (auto [result, state] : llvm::zip_equal(results, states))
        writes.push_back({getPartialOffset(result, part), state[place],
                          isNeeded & Guard::below(member, 1)});
      launch.access.write(launch.access.addResult(makeTensorType(
                              size.results * layout.split, scalar.getType())),
                          writes);
    }
  }

  /// Merges what writePartials() left in an earlier launch.
  SmallVector<Scalars> readPartials(const SharedFold &fold,
                                    ArrayRef<Value> partials) {
    SmallVector<Scalars> empty = start(fold), states = empty;
    loopOverStates(
        e.builder, e.constant(divideCeilSigned(layout.split, layout.team)),
        states, [&](IndexExpr turn) {
          IndexExpr source = turn * layout.team + member;
          for (auto [result, state, none] :
               llvm::zip_equal(results, states, empty)) {
            Scalars partial;
            for (auto [tensor, identity] : llvm::zip_equal(partials, none))
              partial.push_back(e.builder.select(
                  Guard::below(source, layout.split),
                  launch.access.read(tensor, getPartialOffset(result, source)),
                  identity));
            state = fold.get().merge(e, state, partial);
          }
        });
    merger.merge(fold.get(), states, getTeam(layout));
    return states;
  }

  /// Makes the fold's results known to all that follows.
  void finish(const SharedFold &fold, ArrayRef<Scalars> states) {
    for (auto [index, state] :
         llvm::zip_equal(getIndices(fold.op->getResult(0)), states))
      e.define(fold.op->getResults(), index,
               fold.get().finish(e, state, index));
  }

  /// Writes results that have an element for each of the folds'. If `product`
  /// is given, they may have its axes in another order.
  void writeFolded(ArrayRef<size_t> numbers, Operation *product = nullptr) {
    Guard isWriter = isNeeded & Guard::below(member, 1) & Guard::below(part, 1);
    Shape order = product ? getStoredOrder(product) : Shape();
    for (size_t number : numbers) {
      Value root = fusion.getRoots()[number];
      SmallVector<Index> indices = getIndices(root);
      if (!llvm::is_sorted(order))
        indices = llvm::map_to_vector(
            getIndices(product->getResult(0)),
            [&](const Index &index) { return permute(index, order); });
      launch.writeRoot(root, addResult(number), indices,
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

  void takeSteps(const SharedFold &fold, MutableArrayRef<Scalars> states,
                 ArrayRef<IndexExpr> steps) {
    SmallVector<Index> indices = getIndices(fold.op->getResult(0));
    for (IndexExpr step : steps)
      for (auto [index, state] : llvm::zip_equal(indices, states))
        state = fold.get().step(e, state, index,
                                unflatten(step, fold.owner->extents),
                                Guard::below(step, size.steps));
  }

  void writeSteps(const SharedFold &anchor, ArrayRef<Value> roots,
                  ArrayRef<Value> buffers, ArrayRef<IndexExpr> steps) {
    SmallVector<Index> indices;
    SmallVector<Guard> guards;
    for (IndexExpr step : steps) {
      for (const Index &result : getIndices(anchor.op->getResult(0))) {
        indices.push_back(anchor.get().locate(
            result, unflatten(step, anchor.owner->extents)));
        guards.push_back(isNeeded & Guard::below(step, size.steps));
      }
    }
    launch.writeRoots(roots, buffers, indices, guards);
  }

  static Team getTeam(const ReductionLayout &layout) {
    return {layout.team, layout.isRow ? 1 : layout.workgroupSize / layout.team};
  }

  /// Splits an id into its coordinates along the steps and along the results.
  std::pair<IndexExpr, IndexExpr> place(IndexExpr id, int64_t alongSteps,
                                        const Extent &alongResults) const {
    if (layout.isRow)
      return {mod(id, alongSteps), floorDiv(id, alongSteps)};
    return {floorDiv(id, alongResults), mod(id, alongResults)};
  }

  IndexExpr getPartialOffset(IndexExpr result, IndexExpr source) const {
    return layout.isRow ? result * layout.split + source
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
    const SharedFold &anchor = stages.front().folds.front();
    Scalars written(site.fusion->getNumResults());
    kernel::FusionOp fusion = site.fusion;
    SmallVector<size_t> folded, across = getResultsAcross(fusion);
    for (auto [number, root] : llvm::enumerate(fusion.getRoots()))
      if (getVolume(root) == size.results &&
          !llvm::is_contained(across, number))
        folded.push_back(number);
    if (layout.across)
      return emitAcross(site, stages, folded, across);

    SmallVector<std::pair<const SharedFold *, Scalars>> partials;
    auto resume = [&](ReductionKernel &kernel) {
      for (const auto &[fold, tensors] : partials)
        kernel.finish(*fold, kernel.readPartials(*fold, tensors));
    };

    ArrayRef<Stage> left = stages;
    for (; layout.split > 1 && left.size() > 1; left = left.drop_front()) {
      ReductionKernel kernel(site, size, layout, "partial", layout.split);
      resume(kernel);
      for (ArrayRef<Scalars> states : kernel.run(left.front(), anchor))
        kernel.writePartials(states);
      FailureOr<Scalars> tensors = kernel.close(written);
      if (failed(tensors))
        return failure();
      ArrayRef<Value> rest = *tensors;
      for (const SharedFold &fold : left.front().folds) {
        partials.emplace_back(&fold, rest.take_front(fold.owner->stateSize));
        rest = rest.drop_front(fold.owner->stateSize);
      }
    }

    bool broadcastsBack = !stages.back().results.empty();
    ReductionKernel kernel(site, size, layout, layout.isRow ? "row" : "column",
                           broadcastsBack ? layout.split : 1);
    resume(kernel);
    kernel.runStages(left, anchor);
    kernel.writeFolded(folded,
                       getReductionAxes(anchor.op) ? nullptr : anchor.op);
    if (failed(kernel.close(written)))
      return failure();
    return written;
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
    int64_t threads =
        std::min<int64_t>(512, static_cast<int64_t>(llvm::bit_floor<uint64_t>(
                                   site.target.maxWorkgroupSize)));
    ReductionLayout total{.isRow = false,
                          .workgroupSize = threads,
                          .team = threads / 8,
                          .vector = 1,
                          .split = layout.across};
    ReductionKernel kernel(site, columns, total, "column", 1);
    for (auto [fold, tensor] : llvm::zip_equal(folds, *partials))
      kernel.finish(fold, kernel.readPartials(fold, tensor));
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
