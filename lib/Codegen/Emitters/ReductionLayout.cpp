//===- ReductionLayout.cpp - The size and the split of a reduction --------===//
//
// What the row and column schedules both need to know before they choose.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Reduce.h"

#include "Emitters/Stages.h"

#include "tuff/Dialect/Ops/Indexing.h"

#include <numeric>

using namespace mlir;
using namespace tuff;
using llvm::divideCeilSigned;

/// Forks the schedule by the number of steps, where that is dynamic. A kernel
/// that `rereads` holds a row in registers, and idles where it is shorter.
static void boundSize(ReductionSize &size, bool rereads,
                      Parameters &parameters) {
  static constexpr int64_t fine[] = {32,   128,  256,  512,  1024,
                                     2048, 4096, 8192, 16384},
                           coarse[] = {32, 256, 1024, 2048},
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
  SharedFold first = getAnchorFold(fusion);
  ReductionSize size{getVolume(first.op->getResult(0)),
                     getVolume(first.owner->extents)};
  Extents whole = getExtents(first.op->getOperand(0));
  auto isAlike = [&](const SharedFold &fold) {
    Extent results = getVolume(fold.op->getResult(0));
    return fold.owner->extents == first.owner->extents &&
           (results == size.results ||
            (results == 1 && !getReductionAxes(first.op)));
  };
  SmallVector<size_t> across = getResultsAcross(fusion);
  auto isWritable = [&](const auto &numbered) {
    auto [number, root] = numbered;
    return getVolume(root) == size.results ||
           (getExtents(root) == whole && getReductionAxes(first.op)) ||
           llvm::is_contained(across, number);
  };
  if (!parameters.require(llvm::all_of(folds, isAlike),
                          "reductions over the same extents") ||
      !parameters.require(
          llvm::all_of(llvm::enumerate(fusion.getRoots()), isWritable),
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

/// Looks below `parts` for a split whose passes all are full, and so need no
/// guards.
static int64_t findEvenSplit(const Extent &steps, int64_t team, int64_t parts,
                             int64_t perPass) {
  for (int64_t split = parts; steps.isStatic() && 3 * split > 2 * parts;
       --split) {
    int64_t turns = steps.min() / (split * team);
    if (turns > 0 && steps.isMultipleOf(split * team) &&
        turns % divideCeilSigned(turns, perPass) == 0)
      return split;
  }
  return parts;
}

void ReductionLayout::chooseSplit(const ReductionSize &size,
                                  int64_t heldElements,
                                  const TargetInfo &target,
                                  Parameters &parameters) {
  // More launches pay only if threads have long loops on an idle device.
  int64_t threads =
      divideCeilSigned(size.likelyResults, getResultsPerWorkgroup()) *
      workgroupSize;
  int64_t turns = getTurns(size.likelySteps).getStatic();
  bool staysWhole = turns * vector <= heldElements ||
                    size.splitBuffers > target.maxStorageBuffers;
  int64_t parts =
      std::min(target.computeUnits * 2048 / threads, turns / (isRow ? 4 : 6));
  int64_t perPass = isRow ? std::max<int64_t>(16 / vector / rows, 1)
                          : std::min<int64_t>(32 / vector, 8);
  if (!isRow && !staysWhole)
    parts = findEvenSplit(size.steps, team, parts, perPass);
  split = parameters.choose("split", staysWhole ? 1 : parts, 1, 4096);
  turns = getTurns(size.likelySteps).getStatic();
  unroll = parameters.choose(
      "unroll", turns * vector <= heldElements ? turns : perPass, 1, 128);
}

ReductionLayout ReductionLayout::getMerging(int64_t count,
                                            const TargetInfo &target) {
  // Teams are as large as reading whole sectors allows.
  uint64_t most = llvm::bit_floor<uint64_t>(
      std::min<int64_t>(target.maxWorkgroupSize, 512) / 8);
  auto team = static_cast<int64_t>(
      std::min(llvm::PowerOf2Ceil(divideCeilSigned(count, 4)), most));
  return {.isRow = false,
          .workgroupSize = std::max<int64_t>(8 * team, 128),
          .team = team,
          .vector = 1};
}

ReductionLayout ReductionLayout::getUnmerged(const ReductionSize &size,
                                             const TargetInfo &target) const {
  // Short workgroups, which go along whole rows, fill the device evenly.
  ReductionLayout last = *this;
  last.vector = std::gcd<int64_t>(size.results.getKnownDivisor(), 4);
  auto across = static_cast<int64_t>(llvm::PowerOf2Ceil(
      std::clamp<int64_t>(size.likelyResults / last.vector, 1, 32)));
  last.team = std::max<int64_t>(workgroupSize / across, 1);
  int64_t vectors = size.likelyResults / last.vector * size.steps.min();
  last.unroll = vectors >= 8 * target.computeUnits * 2048 ? 8 : 4;
  last.split = divideCeilSigned(size.steps.min(), last.team * last.unroll);
  return last;
}
