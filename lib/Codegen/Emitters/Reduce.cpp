//===- Reduce.cpp - Kernels whose threads share folds ---------------------===//
//
// Places the steps of each fold on threads, and orders the launches.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Reduce.h"

#include "Emitters/MergeThreads.h"
#include "Emitters/Stages.h"

#include "tuff/Dialect/Ops/Indexing.h"

using namespace mlir;
using namespace tuff;
using llvm::divideCeilSigned;

/// Forks the schedule by the number of steps, where that is dynamic. A kernel
/// that `rereads` holds a row in registers, and idles where it is shorter.
static void boundSize(ReductionSize &size, bool rereads,
                      Parameters &parameters) {
  static constexpr int64_t fine[] = {32,   128,  256,  512,  1024,
                                     2048, 4096, 8192, 32768},
                           coarse[] = {32, 256, 2048, 32768},
                           once[] = {64, 1024, 32768};
  ArrayRef<int64_t> limits = once;
  if (rereads)
    limits = size.steps.isMultipleOf(4) ? ArrayRef(fine) : ArrayRef(coarse);
  std::optional<int64_t> steps = parameters.getBound(size.steps, limits);
  size.isBounded = steps.has_value();
  size.likelySteps = steps.value_or(1 << 20);

  // Few results need more threads each. Bounded dynamic rows already fork.
  constexpr int64_t many = 1 << 16, few = 256;
  bool forks = size.likelySteps > 32 && (size.steps.isStatic() || !steps);
  size.likelyResults =
      parameters
          .getBound(size.results, forks ? ArrayRef(few) : ArrayRef<int64_t>())
          .value_or(many);
}

std::optional<ReductionSize> ReductionSize::get(kernel::FusionOp fusion,
                                                Parameters &parameters) {
  SmallVector<SharedFold> folds = getFolds(fusion);
  if (!parameters.require(!folds.empty() &&
                              llvm::all_of(folds,
                                           [](const SharedFold &fold) {
                                             return fold.owner->asSplittable();
                                           }),
                          "a reduction, a product or forward pooling"))
    return std::nullopt;
  const SharedFold &first = folds.front();
  ReductionSize size{getVolume(first.op->getResult(0)),
                     getVolume(first.owner->extents)};
  Extents whole = getExtents(first.op->getOperand(0));
  auto isAlike = [&](const SharedFold &fold) {
    return fold.owner->extents == first.owner->extents &&
           getVolume(fold.op->getResult(0)) == size.results;
  };
  auto isWritable = [&](Value root) {
    return getVolume(root) == size.results ||
           (getExtents(root) == whole && getReductionAxes(first.op));
  };
  if (!parameters.require(llvm::all_of(folds, isAlike),
                          "reductions over the same extents") ||
      !parameters.require(
          llvm::all_of(fusion.getRoots(), isWritable),
          "results shaped like a reduction's operand or result"))
    return std::nullopt;
  boundSize(size,
            folds.size() > 1 || llvm::any_of(fusion.getRoots(),
                                             [&](Value root) {
                                               return getVolume(root) !=
                                                      size.results;
                                             }),
            parameters);
  size.maxVector = 1;
  int64_t largest = 0;
  for (Value input : fusion.getInputs())
    if (getVolume(input).estimate() > largest) {
      largest = getVolume(input).estimate();
      size.maxVector = std::min<int64_t>(
          kernel::getMaxVectorWidth(cast<ShapedType>(input.getType())), 8);
    }

  size.splitBuffers = fusion.getNumOperands() + fusion.getNumResults();
  for (const SharedFold &fold : folds)
    size.splitBuffers += fold.owner->stateSize;
  // All checks of indices share one status.
  size.splitBuffers += llvm::any_of(fusion.getBody().front(),
                                    llvm::IsaPred<GatherOp, IndexSelectOp>);
  return size;
}

static int64_t getResultsPerWorkgroup(const ReductionLayout &layout) {
  return layout.workgroupSize / layout.team *
         (layout.isRow ? 1 : layout.vector);
}

/// The vectors, or single steps in a column, that each thread takes.
static Extent getTurns(const Extent &steps, const ReductionLayout &layout) {
  return ceilDiv(steps, layout.split * layout.team *
                            (layout.isRow ? layout.vector : 1));
}

void ReductionLayout::chooseSplit(const ReductionSize &size,
                                  int64_t heldElements,
                                  const TargetInfo &target,
                                  Parameters &parameters) {
  // More launches pay only if threads have long loops on an idle device.
  int64_t threads =
      divideCeilSigned(size.likelyResults, getResultsPerWorkgroup(*this)) *
      workgroupSize;
  int64_t turns = getTurns(size.likelySteps, *this).getStatic();
  bool staysWhole = turns * vector <= heldElements ||
                    size.splitBuffers > target.maxStorageBuffers;
  split = parameters.choose(
      "split",
      staysWhole ? 1
                 : std::min(target.computeUnits * 2048 / threads, turns / 4),
      1, 4096);
  turns = getTurns(size.likelySteps, *this).getStatic();
  unroll = parameters.choose(
      "unroll", turns * vector <= heldElements ? turns : 16 / vector, 1, 128);
}

namespace {
/// One launch of a reduction.
class ReductionKernel {
public:
  ReductionKernel(const LaunchSite &site, const ReductionSize &size,
                  const ReductionLayout &layout, StringRef role, int64_t parts)
      : launch(
            site, role,
            {layout.workgroupSize,
             ceilDiv(size.results, getResultsPerWorkgroup(layout)) * parts,
             getTeam(layout).usesSubgroups(layout.workgroupSize, site.target)}),
        fusion(site.fusion), e(launch.elemental), merger(e), size(size),
        layout(layout) {
    KernelBuilder &builder = launch.builder;
    int64_t teams = layout.workgroupSize / layout.team;
    Extent blocks = floorDiv(builder.getShape().workgroupCount, parts);
    // Neighbouring workgroups read neighbouring memory, as threads do.
    auto [partId, block] = place(builder.getWorkgroupId(), parts, blocks);
    auto [memberId, team] = place(builder.getThreadId(), layout.team, teams);
    part = partId;
    member = memberId;
    // Spare teams repeat the last result, since they must reach the barriers.
    int64_t width = layout.isRow ? 1 : layout.vector;
    IndexExpr wanted = block * teams + team;
    Extent count = floorDiv(size.results, width);
    isNeeded = Guard::below(wanted, count);
    for (int64_t lane = 0; lane < width; ++lane)
      results.push_back(min(wanted, max(count, 1) - 1) * width + lane);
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

  /// Writes the results that have an element for each of the folds'.
  void writeFolded() {
    Guard isWriter = isNeeded & Guard::below(member, 1) & Guard::below(part, 1);
    for (auto [number, root] : llvm::enumerate(fusion.getRoots()))
      if (getVolume(root) == size.results)
        launch.writeRoot(root, addResult(number), getIndices(root),
                         SmallVector<Guard>(results.size(), isWriter),
                         /*isOwner=*/false);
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
    Extent turns = getTurns(size.steps, layout);
    if (Extent most = getTurns(size.likelySteps, layout);
        size.isBounded && isKnownAtMost(most, layout.unroll))
      turns = most;
    if (turns == 0)
      return;
    Extent passes = ceilDiv(turns, layout.unroll);
    int64_t unroll =
        turns.isStatic() ? ceilDiv(turns, passes).getStatic() : layout.unroll;
    int64_t width = layout.isRow ? layout.vector : 1;
    loopOverStates(e.builder, e.constant(passes), states, [&](IndexExpr pass) {
      SmallVector<IndexExpr> steps;
      for (int64_t turn = 0; turn < unroll; ++turn)
        for (int64_t lane = 0; lane < width; ++lane)
          steps.push_back(
              (((part * passes + pass) * unroll + turn) * layout.team +
               member) *
                  width +
              lane);
      body(steps);
    });
  }

  Launch launch;
  kernel::FusionOp fusion;
  Elemental &e;
  ThreadMerger merger;
  const ReductionSize &size;
  const ReductionLayout &layout;
  /// This workgroup among those of a split, and this thread in its team.
  IndexExpr part, member;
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
    for (const Stage &stage : left.drop_back(!broadcastsBack))
      for (auto [fold, states] :
           llvm::zip_equal(stage.folds, kernel.run(stage, anchor)))
        kernel.finish(fold, states);
    kernel.writeFolded();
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
