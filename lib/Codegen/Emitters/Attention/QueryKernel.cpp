//===- QueryKernel.cpp - Attention over a stream of keys ------------------===//
//
// Gives the result, or the query's gradient: both are sums over the keys, by
// weights that are known only up to a factor until the last key.
//
// A row's weights are relative to its level. Finding a row's largest score
// takes a trip through memory, so levels rise only when some weight grows too
// large.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Attention/Block.h"

#include "Math/Functions.h"

#include <cfloat>

using namespace mlir;
using namespace tuff;
using scalar::Real;

namespace {
/// What a subgroup knows of one matrix of queries.
struct Strip {
  IndexExpr firstRow;
  /// Backward: each row's product of the result and its gradient, negated.
  Value rowShift, shift;
  /// Those of the step at hand.
  Scalars scores, slopes;

  // These go from step to step.

  Scalars sums;
  /// `level` repeats `rowLevel` along the rows. `total` adds up to the weights.
  Value level, rowLevel, total;
};

class QueryKernel : AttentionBlock {
public:
  QueryKernel(const LaunchSite &site, const Attention &attention,
              const AttentionTiling &tiling)
      : AttentionBlock(site, attention, "queries",
                       tiling.queries / tiling.subgroupQueries,
                       getVolume(getGrid(attention, tiling)),
                       countTileWords(attention, tiling),
                       tiling.subgroupQueries / attention.side),
        tiling(tiling),
        keyShape(attention.getTileShape(attention.key, tiling.keys)),
        valueShape(attention.getTileShape(attention.value, tiling.keys)),
        keys(memory, e.constant(0), keyShape),
        values(memory, e.constant(keyShape.getWords()), valueShape),
        plainKeys(memory,
                  e.constant(keyShape.getWords() + valueShape.getWords()),
                  keyShape),
        hasSums(attention.getResultType(0) != nullptr) {
    Extents grid = getGrid(attention, tiling);
    Index at = unflatten(builder.getWorkgroupId(), grid);
    firstItem = (at[0] * tiling.band + at[2]) * tiling.fold;
    firstRow = ((grid[1] - 1) - at[1]) * tiling.queries;
    part = at[3];
  }

  FailureOr<Scalars> emit() {
    noteFlops();
    // Keys before `clear` are visible to all of the block, and those from
    // `seen` on to none.
    IndexExpr seen = e.constant(attention.keys), clear = seen;
    if (attention.isCausal) {
      IndexExpr query = tiling.fold == 1 ? firstRow : e.constant(0);
      clear = min(clear, max(query + attention.ahead + 1, 0));
      if (tiling.fold == 1)
        seen = min(seen, max(firstRow + tiling.queries + attention.ahead, 0));
    }
    Extent allSteps = max(ceilDiv(attention.keys, tiling.keys), 1),
           share = ceilDiv(allSteps, tiling.split);
    IndexExpr first = part * share,
              end = min(ceilDiv(seen, tiling.keys), first + share),
              middle = max(min(floorDiv(clear, tiling.keys), end), first);
    if (!attention.isPlain())
      middle = first;

    // The first keys and the queries are waited for together.
    fetchStep(first);
    start();
    commitStep();
    auto runSteps = [&](IndexExpr from, IndexExpr to, bool isMasked) {
      setState(builder.rolledLoop(
          to - from, getState(), [&](IndexExpr counter, const Scalars &state) {
            setState(state);
            IndexExpr step = min(from + counter, allSteps - 1);
            scoreStep(step, isMasked);
            // After the branch, so that a driver cannot sink the loads past the
            // work.
            if (share != 1)
              fetchStep(min(step + 1, allSteps - 1));
            addStep();
            builder.barrier();
            if (share != 1)
              commitStep();
            return getState();
          }));
    };
    runSteps(first, middle, /*isMasked=*/false);
    if (!attention.isPlain() || attention.isCausal ||
        !attention.keys.isMultipleOf(tiling.keys))
      runSteps(middle, end, /*isMasked=*/true);
    finish();
    return launch.finish();
  }

private:
  static Extents getGrid(const Attention &a, const AttentionTiling &tiling) {
    return {floorDiv(a.items, tiling.fold * tiling.band),
            ceilDiv(a.queries * tiling.fold, tiling.queries), tiling.band,
            tiling.split};
  }

  static int64_t countTileWords(const Attention &a,
                                const AttentionTiling &tiling) {
    return std::max(a.getTileShape(a.key, tiling.keys).getWords() *
                            (1 + a.isBackward()) +
                        a.getTileShape(a.value, tiling.keys).getWords(),
                    countPassingWords(a, tiling.queries,
                                      tiling.queries / tiling.subgroupQueries));
  }

  void noteFlops() {
    int64_t features = keyShape.inner;
    if (hasSums)
      features += valueShape.inner + attention.isBackward() * keyShape.inner;
    builder.noteFlops(attention.items * attention.queries * attention.keys *
                      features * (attention.isCausal ? 1 : 2));
  }

  /// The item and the query in a row of the block.
  std::pair<IndexExpr, IndexExpr> locateRow(IndexExpr row) const {
    if (tiling.fold == 1)
      return {firstItem, row};
    return {firstItem + floorDiv(row, attention.queries),
            mod(row, attention.queries)};
  }

  /// The number of a row among those of all parts, and whether it exists.
  std::pair<IndexExpr, Guard> numberRow(IndexExpr row) const {
    return {(part * attention.items + firstItem) * attention.queries + row,
            Guard::below(row, attention.queries * tiling.fold)};
  }

  void start() {
    auto locate = [&](IndexExpr line) { return locateRow(firstRow + line); };
    queries = keep(attention.query, tiling.queries, locate);
    if (attention.isBackward() && hasSums)
      gradients = keep(attention.gradient, tiling.queries, locate);
    int64_t width = attention.isBackward() ? keyShape.inner : valueShape.inner;
    for (int64_t row = 0; row < tiling.subgroupQueries; row += side) {
      Strip &strip = strips.emplace_back(
          Strip{firstRow + subgroup * tiling.subgroupQueries + row});
      strip.sums.assign(hasSums ? width / side : 0, fill(0));
      strip.level = fill(-FLT_MAX);
      strip.rowLevel = builder.real(-FLT_MAX);
      strip.total = fill(0);
      if (attention.isBackward()) {
        strip.rowShift = computeShift(strip.firstRow + getOwnRow());
        strip.shift = spreadRows(strip.rowShift);
      }
    }
  }

  Value computeShift(IndexExpr query) {
    int64_t share = valueShape.inner / lanesPerRow;
    Value sum = builder.real(0.0F);
    for (int64_t i = 0; i < share; ++i) {
      auto read = [&](Value tensor) {
        auto [value, exists] = attention.read(
            e, tensor, firstItem, query, mod(lane, lanesPerRow) * share + i);
        return builder.select(exists, value, builder.real(0.0F));
      };
      Value gradient = read(attention.gradient);
      sum = builder.apply(ScalarOp::Fma, gradient, read(attention.output), sum);
    }
    return builder.apply(ScalarOp::NegF, mergeRow(sum, ScalarOp::AddF));
  }

  SmallVector<Value *> getChanging() {
    SmallVector<Value *> all;
    for (Strip &strip : strips) {
      llvm::append_range(all, llvm::make_pointer_range(strip.sums));
      all.append({&strip.level, &strip.rowLevel, &strip.total});
    }
    return all;
  }
  Scalars getState() {
    return Scalars(llvm::make_pointee_range(getChanging()));
  }
  void setState(const Scalars &state) {
    for (auto [place, value] : llvm::zip_equal(getChanging(), state))
      *place = value;
  }

  void fetchStep(IndexExpr step) {
    auto locate = [&](IndexExpr line) {
      return std::pair(floorDiv(firstItem, attention.group),
                       step * tiling.keys + line);
    };
    fetchedKeys = fetch(attention.key, tiling.keys, locate);
    if (hasSums)
      fetchedValues = fetch(attention.value, tiling.keys, locate);
  }

  void commitStep() {
    keys.commit(separate(fetchedKeys));
    values.commit(attention.isBackward() ? separate(fetchedValues)
                                         : fetchedValues);
    if (attention.isBackward() && hasSums)
      plainKeys.commit(fetchedKeys);
    builder.barrier();
  }

  /// Turns products into scores.
  void applyMasks(Strip &strip, IndexExpr step) {
    Value places = loadPlaces();
    int64_t count = std::ssize(strip.scores);
    Scalars state = strip.scores;
    if (attention.softcap && attention.isBackward())
      state.append(strip.scores);
    state =
        builder.forEachSlot(places, state, [&](Value slot, Scalars &elements) {
          Index place = getPlace(places, slot);
          auto [item, query] = locateRow(strip.firstRow + place[0]);
          for (int64_t i = 0; i < count; ++i) {
            auto [score, slope] = attention.getScore(
                e, elements[i], item, query,
                step * tiling.keys + getStreamed(i, place[1]));
            elements[i] = score;
            if (std::ssize(elements) > count)
              elements[count + i] = slope;
          }
        });
    strip.scores.assign(state.begin(), state.begin() + count);
    strip.slopes.assign(state.begin() + count, state.end());
  }

  Value getLargest(const Strip &strip, Value slot) {
    Value largest;
    for (Value scores : strip.scores) {
      Value score = builder.getElement(scores, slot);
      largest = largest ? builder.apply(ScalarOp::MaxF, largest, score) : score;
    }
    return largest;
  }

  /// Raises each level to its row's largest score, plus `margin` powers of two.
  void raiseLevels(Strip &strip, float margin) {
    Value largest = builder
                        .forEachSlot(strip.level, {strip.level},
                                     [&](Value slot, Scalars &elements) {
                                       elements[0] = getLargest(strip, slot);
                                     })
                        .front();
    Real level(e.math, attention.getLevel(builder,
                                          reduceRows(largest, ScalarOp::MaxF)));
    strip.rowLevel =
        builder.apply(ScalarOp::MaxF, strip.rowLevel,
                      (level + margin / attention.getLevelUnit()).value);
    Value before = std::exchange(strip.level, spreadRows(strip.rowLevel));
    strip.sums.push_back(strip.total);
    scale(strip.sums, [&](Value slot) {
      Real rise = Real(e.math, builder.getElement(before, slot)) -
                  Real(e.math, builder.getElement(strip.level, slot));
      return builder.apply(ScalarOp::Exp2,
                           (rise * attention.getLevelUnit()).value);
    });
    strip.total = strip.sums.pop_back_val();
  }

  void scale(Scalars &matrices, function_ref<Value(Value slot)> getFactor) {
    matrices = builder.forEachSlot(
        matrices.front(), matrices, [&](Value slot, Scalars &elements) {
          Value factor = getFactor(slot);
          for (Value &element : elements)
            element = builder.apply(ScalarOp::MulF, element, factor);
        });
  }

  void scoreStep(IndexExpr step, bool isMasked) {
    for (Strip &strip : strips)
      strip.scores.assign(tiling.keys / side, fill(0));
    for (int64_t i = 0; i < tiling.keys / side; ++i)
      multiplyByLines(queries, keys, i,
                      llvm::map_to_vector(strips, [&](Strip &strip) {
                        return &strip.scores[i];
                      }));
    Value highest = builder.real(-FLT_MAX);
    for (Strip &strip : strips) {
      if (isMasked)
        applyMasks(strip, step);
      highest =
          builder
              .forEachSlot(strip.level, {highest},
                           [&](Value slot, Scalars &state) {
                             state[0] = builder.apply(
                                 ScalarOp::MaxF, state[0],
                                 attention.getExponent(
                                     builder, getLargest(strip, slot),
                                     builder.getElement(strip.level, slot)));
                           })
              .front();
    }

    // Weights reach 2^8. Those that multiply gradients stay at 1 or below.
    float margin = attention.isBackward() ? 4 : 0;
    Value isCalm =
        builder.apply(ScalarOp::LessEqualF, highest,
                      builder.real(attention.isBackward() ? 0.0F : 8.0F));
    Scalars before = getState();
    setState(builder.branch(
        builder.holdsInSubgroup(
            builder.apply(ScalarOp::Xor, isCalm, builder.boolean(true))),
        [&] {
          for (Strip &strip : strips)
            raiseLevels(strip, margin);
          return getState();
        },
        [&] { return before; }));
  }

  /// The packed weights of two matrices of scores. Backward, `changes` has the
  /// gradients of the two, less their rows' mean.
  Value weigh(Strip &strip, int64_t pair, ArrayRef<Value> changes) {
    Scalars state = builder.forEachSlot(
        strip.level, {strip.total, strip.level},
        [&](Value slot, Scalars &elements) {
          Scalars weights;
          for (int64_t i : {2 * pair, 2 * pair + 1}) {
            Value weight = builder.apply(
                ScalarOp::Exp2,
                attention.getExponent(builder,
                                      builder.getElement(strip.scores[i], slot),
                                      builder.getElement(strip.level, slot)));
            elements[0] = builder.apply(ScalarOp::AddF, elements[0], weight);
            if (!changes.empty())
              weight = builder.apply(ScalarOp::MulF, weight,
                                     builder.getElement(changes[i % 2], slot));
            if (!strip.slopes.empty())
              weight = builder.apply(ScalarOp::MulF, weight,
                                     builder.getElement(strip.slopes[i], slot));
            weights.push_back(weight);
          }
          elements[1] = packPair(weights[0], weights[1]);
        });
    strip.total = state[0];
    return state[1];
  }

  void addStep() {
    for (int64_t pair = 0; pair < tiling.keys / side / 2; ++pair) {
      SmallVector<Scalars, 2> changes(strips.size());
      if (!gradients.empty()) {
        for (auto [strip, own] : llvm::zip_equal(strips, changes))
          own.assign(2, strip.shift);
        for (int64_t half = 0; half < 2; ++half)
          multiplyByLines(gradients, values, 2 * pair + half,
                          llvm::map_to_vector(changes, [&](Scalars &own) {
                            return &own[half];
                          }));
      }
      Scalars words;
      for (auto [strip, own] : llvm::zip_equal(strips, changes))
        words.push_back(weigh(strip, pair, own));
      if (hasSums)
        addWeighted(unpack(words), attention.isBackward() ? plainKeys : values,
                    pair, llvm::map_to_vector(strips, [](Strip &strip) {
                      return &strip.sums;
                    }));
    }
  }

  Scalars getStatistics(const Strip &strip, Real total) {
    if (!attention.isBackward())
      return {strip.rowLevel, total.value};
    // A row that sees nothing gets weights of 0.
    Real logarithm = scalar::select(total == 0, FLT_MAX, scalar::log2(total));
    Real level(e.math, strip.rowLevel);
    if (attention.isPlain())
      level = scalar::select(total == 0, FLT_MAX, level + logarithm);
    return {level.value, strip.rowShift, logarithm.value};
  }

  void finish() {
    Extent rows = attention.items * attention.queries * tiling.split;
    Value source = attention.isBackward() ? attention.query : attention.value;
    Extent features = getExtents(source).back();
    Type f32 = builder.getTypes().getF32Type();
    Value result, statistics;
    if (hasSums)
      result = launch.access.addResult(
          tiling.split == 1 ? attention.getResultType(0)
                            : makeTensorType({rows, features}, f32));
    if (attention.isBackward() || tiling.split > 1)
      statistics = launch.access.addResult(makeTensorType({rows, 4}, f32));

    for (Strip &strip : strips) {
      Real total(e.math, reduceRows(strip.total, ScalarOp::AddF));
      if (statistics) {
        auto [number, exists] = numberRow(strip.firstRow + getOwnRow());
        exists &= Guard::below(mod(lane, lanesPerRow), 1);
        Scalars row = getStatistics(strip, total);
        row.resize(4, builder.real(0.0F));
        SmallVector<ElementWrite> writes;
        for (int64_t i = 0; i < 4; ++i)
          writes.push_back({number * 4 + i, row[i], exists});
        launch.access.write(statistics, writes);
      }
      if (!hasSums)
        continue;
      Value factors = spreadRows(
          scalar::select(total == 0, 0,
                         (attention.isBackward() ? attention.scale : 1.0) /
                             total)
              .value);
      scale(strip.sums,
            [&](Value slot) { return builder.getElement(factors, slot); });
      write(result, strip.sums, features.getStatic(),
            [&](IndexExpr row) { return numberRow(strip.firstRow + row); });
    }
  }

  const AttentionTiling &tiling;
  TileShape keyShape, valueShape;
  /// Tiles that give scores or their gradients have their lines separated.
  MatrixTile keys, values, plainKeys;
  /// False if only the statistics are needed.
  bool hasSums;
  IndexExpr firstItem, firstRow, part;
  SmallVector<Scalars, 2> queries, gradients;
  SmallVector<Strip, 2> strips;
  TilePieces fetchedKeys, fetchedValues;
};
} // namespace

FailureOr<Scalars> tuff::emitQueryKernel(const LaunchSite &site,
                                         const Attention &attention,
                                         const AttentionTiling &tiling) {
  return QueryKernel(site, attention, tiling).emit();
}
