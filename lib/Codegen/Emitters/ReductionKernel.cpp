//===- ReductionKernel.cpp - One launch of a reduction --------------------===//

#include "Emitters/ReductionKernel.h"

#include "Views.h"

using namespace mlir;
using namespace tuff;
using llvm::divideCeilSigned;

/// How many partial states a thread loads before it waits for them.
static constexpr int64_t kMaxPartialTurns = 8;

ReductionKernel::ReductionKernel(const LaunchSite &site,
                                 const ReductionSize &size,
                                 const ReductionLayout &layout, StringRef role,
                                 int64_t parts)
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
  std::tie(member, ownTeam) = place(builder.getThreadId(), layout.team, teams);
  part = partId;
  moveTo(block);
}

void ReductionKernel::runAcross(ArrayRef<Stage> stages,
                                ArrayRef<SharedFold> folds,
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
        *sum = fold.get().step(e, *sum, getColumn(fold, step),
                               unflatten(results.front(), fold.owner->extents),
                               isNeeded);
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

void ReductionKernel::startLoads(ArrayRef<Stage> stages,
                                 const SharedFold &anchor,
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

void ReductionKernel::runStages(ArrayRef<Stage> stages,
                                const SharedFold &anchor) {
  for (const Stage &stage : stages)
    if (!stage.folds.empty() || !stage.results.empty())
      for (auto [fold, states] :
           llvm::zip_equal(stage.folds, run(stage, anchor)))
        finish(fold, states);
}

SmallVector<SmallVector<Scalars>> ReductionKernel::run(const Stage &stage,
                                                       const SharedFold &anchor,
                                                       bool isForLeader) {
  SmallVector<Scalars> states;
  for (const SharedFold &fold : stage.folds)
    states.append(start(fold));
  auto getStates = [&](size_t fold) {
    return MutableArrayRef(states).slice(fold * results.size(), results.size());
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

void ReductionKernel::writePartials(ArrayRef<Scalars> states) {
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

SmallVector<Scalars> ReductionKernel::readPartials(const Partials &partials,
                                                   bool isForLeader) {
  const SplittableFold &fold = partials.fold->get();
  auto read = [&](IndexExpr result, IndexExpr source) {
    return llvm::map_to_vector<6>(partials.tensors, [&](Value tensor) {
      return launch.access.read(
          tensor, getPartialOffset(result, source, partials.count));
    });
  };
  if (partials.count == 1)
    return llvm::map_to_vector(
        results, [&](IndexExpr result) { return read(result, e.constant(0)); });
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
          value = e.builder.select(Guard::below(source, partials.count), value,
                                   identity);
        state = fold.merge(e, state, partial);
      }
    }
  });
  merger.merge(fold, states, getTeam(layout, isForLeader));
  return states;
}

void ReductionKernel::finish(const SharedFold &fold, ArrayRef<Scalars> states) {
  finish(e, fold, states);
}

void ReductionKernel::writeFolded(ArrayRef<size_t> numbers,
                                  Operation *product) {
  Guard isWriter = isNeeded & Guard::below(member, 1) & Guard::below(part, 1);
  for (size_t number : numbers) {
    Value root = fusion.getRoots()[number];
    launch.writeRoot(root, addResult(number), locateFolded(root, product),
                     SmallVector<Guard>(results.size(), isWriter),
                     /*isOwner=*/false);
  }
}

FailureOr<Scalars> ReductionKernel::close(MutableArrayRef<Value> written) {
  FailureOr<Scalars> tensors = launch.finish();
  if (failed(tensors))
    return failure();
  for (auto [number, tensor] : llvm::zip_first(resultNumbers, *tensors))
    written[number] = tensor;
  return Scalars(ArrayRef(*tensors).drop_front(resultNumbers.size()));
}

Extent ReductionKernel::countBlocks(const ReductionSize &size,
                                    const ReductionLayout &layout) {
  return ceilDiv(size.results, layout.getResultsPerWorkgroup());
}

void ReductionKernel::moveTo(IndexExpr block) {
  // Spare teams repeat the last result, since they must reach the barriers.
  int64_t width = layout.getWidth();
  IndexExpr wanted = block * (layout.workgroupSize / layout.team) + ownTeam;
  Extent count = floorDiv(size.results, width);
  isNeeded = Guard::below(wanted, count);
  results.clear();
  for (int64_t lane = 0; lane < width; ++lane)
    results.push_back(min(wanted, max(count, 1) - 1) * width + lane);
}

SmallVector<IndexExpr> ReductionKernel::getSteps(IndexExpr pass, int64_t unroll,
                                                 const Extent &passes) const {
  int64_t width = layout.isRow ? layout.vector : 1;
  IndexExpr first = (layout.across ? pass : part * passes + pass) * unroll;
  SmallVector<IndexExpr> steps;
  for (int64_t turn = 0; turn < unroll; ++turn)
    for (int64_t lane = 0; lane < width; ++lane)
      steps.push_back(((first + turn) * layout.team + member) * width + lane);
  return steps;
}

Value ReductionKernel::addResult(size_t number) {
  resultNumbers.push_back(number);
  return launch.access.addResult(
      cast<ShapedType>(fusion.getResult(number).getType()));
}

void ReductionKernel::finish(Elemental &e, const SharedFold &fold,
                             ArrayRef<Scalars> states) {
  for (auto [index, state] :
       llvm::zip_equal(getIndices(fold.op->getResult(0)), states))
    e.define(fold.op->getResults(), index, fold.get().finish(e, state, index));
}

SmallVector<Index> ReductionKernel::locateFolded(Value root,
                                                 Operation *product) const {
  Shape order = product ? getStoredOrder(product) : Shape();
  if (llvm::is_sorted(order))
    return getIndices(root);
  return llvm::map_to_vector(
      getIndices(product->getResult(0)),
      [&](const Index &index) { return permute(index, order); });
}

SmallVector<Index>
ReductionKernel::locateSteps(const SharedFold &anchor,
                             ArrayRef<IndexExpr> steps) const {
  SmallVector<Index> indices;
  for (IndexExpr step : steps)
    for (const Index &result : getIndices(anchor.op->getResult(0)))
      indices.push_back(
          anchor.get().locate(result, unflatten(step, anchor.owner->extents)));
  return indices;
}

void ReductionKernel::takeSteps(Elemental &e, const SharedFold &fold,
                                MutableArrayRef<Scalars> states,
                                ArrayRef<IndexExpr> steps) {
  shareCounts(fold.get(), states);
  SmallVector<Index> indices = getIndices(fold.op->getResult(0));
  for (IndexExpr step : steps)
    for (auto [index, state] : llvm::zip_equal(indices, states))
      state =
          fold.get().step(e, state, index, unflatten(step, fold.owner->extents),
                          Guard::below(step, size.steps));
}

void ReductionKernel::writeSteps(const SharedFold &anchor,
                                 ArrayRef<Value> roots, ArrayRef<Value> buffers,
                                 ArrayRef<IndexExpr> steps) {
  SmallVector<Guard> guards;
  for (IndexExpr step : steps)
    guards.append(results.size(), isNeeded & Guard::below(step, size.steps));
  launch.writeRoots(roots, buffers, locateSteps(anchor, steps), guards);
}

Team ReductionKernel::getTeam(const ReductionLayout &layout, bool isForLeader) {
  return {layout.team, layout.isRow ? 1 : layout.workgroupSize / layout.team,
          isForLeader};
}

std::pair<IndexExpr, IndexExpr>
ReductionKernel::place(IndexExpr id, int64_t alongSteps,
                       const Extent &alongResults) const {
  if (layout.isRow)
    return {mod(id, alongSteps), floorDiv(id, alongSteps)};
  return {floorDiv(id, alongResults), mod(id, alongResults)};
}

IndexExpr ReductionKernel::getPartialOffset(IndexExpr result, IndexExpr source,
                                            int64_t count) const {
  return layout.isRow ? result * count + source
                      : source * size.results + result;
}

SmallVector<Index> ReductionKernel::getIndices(Value tensor) const {
  return llvm::map_to_vector(results, [&](IndexExpr result) {
    return unflatten(result, getExtents(tensor));
  });
}

SmallVector<Scalars> ReductionKernel::start(const SharedFold &fold) {
  return llvm::map_to_vector(
      getIndices(fold.op->getResult(0)),
      [&](const Index &index) { return fold.get().start(e, index); });
}

void ReductionKernel::forEachPass(
    MutableArrayRef<Scalars> states,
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
  loopOverStates(e.builder, e.constant(passes), states,
                 [&](IndexExpr pass) { body(getSteps(pass, unroll, passes)); });
}
