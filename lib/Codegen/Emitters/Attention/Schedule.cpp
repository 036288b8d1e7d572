//===- Schedule.cpp - The schedule of attention ---------------------------===//
//
// Chooses the blocks and orders the launches. With few queries, as in decoding,
// the heads that share keys share a block, and workgroups split the keys.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Attention/Attention.h"

#include "Emitters/Loop.h"
#include "Math/Functions.h"

#include "tuff/Dialect/Ops/Attention.h"
#include "tuff/Dialect/Ops/Shape.h"

#include <cfloat>
#include <numeric>

using namespace mlir;
using namespace tuff;
using scalar::Real;

bool tuff::isAttention(Operation *op) {
  return isa<ScaledDotProductAttentionOp, ScaledDotProductAttentionBackwardOp>(
      op);
}

namespace {
struct AttentionEmitter final : Emitter {
  AttentionEmitter(Attention attention, const AttentionTiling &tiling)
      : attention(std::move(attention)), tiling(tiling) {}

  FailureOr<Scalars> emit(const LaunchSite &site) const override {
    FailureOr<Scalars> first = emitQueryKernel(site, attention, tiling);
    if (failed(first))
      return failure();
    if (!attention.isBackward())
      return tiling.split == 1 ? *first : emitMerge(site, *first);

    Scalars gradients = *first;
    Value statistics = gradients.pop_back_val();
    if (attention.getResultType(1) || attention.getResultType(2)) {
      FailureOr<Scalars> others =
          emitKeyKernel(site, attention, tiling, statistics);
      if (failed(others))
        return failure();
      gradients.append(*others);
    }
    return gradients;
  }

  /// Averages the parts' results by their total weights.
  FailureOr<Scalars> emitMerge(const LaunchSite &site,
                               const Scalars &parts) const {
    Extent rows = attention.items * attention.queries,
           features = getExtents(attention.value).back();
    LoopTiling threads{{rows, features},
                       {1, std::gcd<int64_t>(features.getKnownDivisor(), 2)},
                       128};
    Launch launch(site, "merge", threads.getLaunchSize());
    Elemental &e = launch.elemental;
    Value result = launch.access.addResult(attention.getResultType(0));
    threads.forEachTile(e.builder, [&](ArrayRef<Index> indices,
                                       ArrayRef<Guard>) {
      auto read = [&](Value tensor, int64_t part, IndexExpr column) {
        return Real(e.math,
                    e.emit(tensor, Index{indices[0][0] + part * rows, column}));
      };
      Real level(e.math, e.builder.real(-FLT_MAX)), total = level.like(0);
      for (int64_t part = 0; part < tiling.split; ++part)
        level = level.apply<Real>(ScalarOp::MaxF,
                                  read(parts[1], part, e.constant(0)).value);
      SmallVector<Real> sums(indices.size(), total);
      for (int64_t part = 0; part < tiling.split; ++part) {
        Real weight = ((read(parts[1], part, e.constant(0)) - level) *
                       attention.getLevelUnit())
                          .apply<Real>(ScalarOp::Exp2) *
                      read(parts[1], part, e.constant(1));
        total = total + weight;
        for (auto [at, sum] : llvm::zip_equal(indices, sums))
          sum = scalar::fma(weight, read(parts[0], part, at[1]), sum);
      }
      SmallVector<ElementWrite> writes;
      for (auto [at, sum] : llvm::zip_equal(indices, sums))
        writes.push_back({at[0] * features + at[1],
                          scalar::select(total == 0, 0, sum / total).value});
      launch.access.write(result, writes);
    });
    return launch.finish();
  }

  Attention attention;
  AttentionTiling tiling;
};
} // namespace

/// Causal blocks differ in length, so those of many items should start
/// together, as far as their keys and values fit the cache.
static int64_t chooseBand(const Attention &a, int64_t fold,
                          const TargetInfo &target) {
  if (!a.isCausal)
    return 1;
  int64_t bytes =
      2 *
      (a.keys * (getExtents(a.key).back() + getExtents(a.value).back()))
          .estimate() /
      a.group;
  int64_t band = std::clamp<int64_t>(
      target.computeUnits * (192 << 10) / std::max<int64_t>(bytes, 1), 1, 256);
  while (!floorDiv(a.items, fold).isMultipleOf(band))
    --band;
  return band;
}

std::unique_ptr<Emitter> tuff::createAttentionEmitter(kernel::FusionOp fusion,
                                                      const TargetInfo &target,
                                                      Parameters &parameters) {
  std::optional<Attention> found = Attention::get(getAnchor(fusion), target);
  if (!found) {
    parameters.require(false,
                       "attention that the target's matrix units can run");
    return nullptr;
  }
  const Attention &a = *found;
  int64_t side = a.side,
          most = std::min(target.maxSubgroups,
                          target.maxWorkgroupSize / a.subgroupSize);
  AttentionTiling tiling{};
  if (!a.isBackward() && a.queries.isStatic() &&
      a.queries.min() * a.group <= 4 * side)
    tiling.fold = a.group;
  Extent rows = a.queries * tiling.fold;
  tiling.queries = parameters.choosePowerOfTwo(
      "queries", rows.max() <= 2 * side ? 2 * side : 4 * side, side,
      most * side);
  // Where registers and workgroup memory have room, a subgroup takes twice the
  // queries, which halves its loads of keys, or else a step twice the keys.
  int64_t width =
      a.getTileShape(a.key, 1).inner + a.getTileShape(a.value, 1).inner;
  bool hasRoom = a.isPlain() && tiling.queries >= 4 * side &&
                 target.maxWorkgroupMemory >= 48 << 10;
  bool isNarrow = hasRoom && width <= 8 * side;
  // Few blocks need all the subgroups that they can have.
  bool isFew = (a.items * a.queries).max() < 2 * target.computeUnits * 4 * side;
  tiling.subgroupQueries = parameters.choosePowerOfTwo(
      "subgroup", isNarrow && !a.isBackward() && !isFew ? 2 * side : side, side,
      std::min(2 * side, tiling.queries));
  bool isLong =
      (a.isBackward() ? isNarrow : hasRoom) && tiling.subgroupQueries == side;
  tiling.keys = parameters.choosePowerOfTwo(
      "keys", isLong ? 4 * side : 2 * side, 2 * side, 8 * side);
  parameters.suggest({{"queries", {8 * side}}, {"subgroup", {2 * side}}});
  tiling.band = chooseBand(a, tiling.fold, target);

  if (a.isBackward()) {
    tiling.keptKeys = parameters.choosePowerOfTwo("kept_keys", 4 * side,
                                                  2 * side, most * side);
    tiling.streamedQueries = parameters.choosePowerOfTwo(
        "streamed_queries", isNarrow ? 4 * side : 2 * side, 2 * side,
        std::min(4 * side, tiling.keptKeys));
  } else {
    int64_t blocks = std::max<int64_t>(
        (floorDiv(a.items, tiling.fold) * ceilDiv(rows, tiling.queries))
            .estimate(),
        1);
    int64_t longest = a.keys.isStatic() ? a.keys.min() : 4096;
    tiling.split = parameters.choose(
        "split",
        rows.max() <= 4 * side && longest >= 8 * tiling.keys
            ? std::min<int64_t>({3 * target.computeUnits / blocks,
                                 llvm::divideCeilSigned(longest, tiling.keys),
                                 32})
            : 1,
        1, 64);
  }
  return std::make_unique<AttentionEmitter>(a, tiling);
}
