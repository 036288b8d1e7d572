//===- KeyKernel.cpp - The gradients of keys and values -------------------===//
//
// A subgroup keeps one matrix of keys, so the rows of its scores are keys and
// the columns queries. The query kernel has left each query's statistics, so
// weights are final at once, and no sum needs atomics.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Attention/Block.h"

#include <cfloat>
#include <numeric>

using namespace mlir;
using namespace tuff;
using kernel::MatrixType;

namespace {
/// In the order that the query kernel writes them.
enum Statistic : uint8_t { Level, Shift, Logarithm, StatisticCount };

/// One streamed tensor, as lines to multiply by and as lines to add up.
struct Stream {
  Value tensor;
  MatrixTile separated, plain;
  TilePieces fetched;
};

class KeyKernel : AttentionBlock {
public:
  KeyKernel(const LaunchSite &site, const Attention &attention,
            const AttentionTiling &tiling, Value statistics)
      : AttentionBlock(site, attention, "keys",
                       tiling.keptKeys / attention.side,
                       getVolume(getGrid(attention, tiling)),
                       countTileWords(attention, tiling), 2),
        tiling(tiling), length(tiling.streamedQueries), statistics(statistics),
        queries(addStream(attention.query)),
        gradients(addStream(attention.gradient)) {
    Extents grid = getGrid(attention, tiling);
    Index at = unflatten(builder.getWorkgroupId(), grid);
    keyItem = at[0] * grid[2] + at[2];
    firstKey = at[1] * tiling.keptKeys;
  }

  FailureOr<Scalars> emit() {
    int64_t keyWidth = attention.getTileShape(attention.key, 1).inner,
            valueWidth = attention.getTileShape(attention.value, 1).inner;
    builder.noteFlops(attention.items * attention.queries * attention.keys *
                      (keyWidth + valueWidth) * (attention.isCausal ? 2 : 4));
    auto locate = [&](IndexExpr line) {
      return std::pair(keyItem, firstKey + line);
    };
    keys = keep(attention.key, tiling.keptKeys, locate);
    values = keep(attention.value, tiling.keptKeys, locate);

    // Earlier queries see none of these keys.
    Extent allSteps = max(ceilDiv(attention.queries, length), 1);
    IndexExpr first = e.constant(0);
    if (attention.isCausal)
      first = min(floorDiv(max(firstKey - attention.ahead, 0), length),
                  allSteps - 1);
    // Later ones see them all. Keys past the end are never stored.
    IndexExpr clear = attention.isPlain() ? first : e.constant(allSteps);
    if (attention.isPlain() && attention.isCausal)
      clear = min(
          ceilDiv(max(firstKey + (tiling.keptKeys - 1) - attention.ahead, 0),
                  length),
          allSteps);
    IndexExpr masked = max(clear - first, 0) * attention.group,
              count = (allSteps - first) * attention.group;
    auto locateStep = [&](IndexExpr turn) {
      return std::pair(
          keyItem * attention.group + mod(turn, attention.group),
          min(first + floorDiv(turn, attention.group), allSteps - 1) * length);
    };

    fetchStep(locateStep(e.constant(0)));
    commitStep();
    int64_t keyCount = keyWidth / side;
    Scalars sums(keyCount + valueWidth / side, fill(0));
    auto runTurns = [&](IndexExpr from, IndexExpr to, bool isMasked) {
      sums = builder.rolledLoop(
          to - from, sums, [&](IndexExpr counter, const Scalars &state) {
            IndexExpr turn = from + counter;
            fetchStep(locateStep(turn + 1));
            Scalars ofKeys(ArrayRef(state).take_front(keyCount)),
                ofValues(ArrayRef(state).drop_front(keyCount));
            for (int64_t pair = 0; pair < length / side / 2; ++pair) {
              SmallVector<Scalars, 2> weights =
                  unpack(weigh(locateStep(turn), pair, isMasked));
              addWeighted(weights[0], gradients.plain, pair, &ofValues);
              addWeighted(weights[1], queries.plain, pair, &ofKeys);
            }
            builder.barrier();
            commitStep();
            ofKeys.append(ofValues);
            return ofKeys;
          });
    };
    runTurns(e.constant(0), masked, /*isMasked=*/true);
    if (attention.isPlain())
      runTurns(masked, count, /*isMasked=*/false);

    Scalars ofKeys = builder.forEachSlot(
        sums.front(), Scalars(ArrayRef(sums).take_front(keyCount)),
        [&](Value, Scalars &elements) {
          for (Value &element : elements)
            element = builder.apply(
                ScalarOp::MulF, element,
                builder.real(static_cast<float>(attention.scale)));
        });
    writeResult(1, attention.key, ofKeys);
    writeResult(2, attention.value, ArrayRef(sums).drop_front(keyCount));
    return launch.finish();
  }

private:
  /// An item, and the first query.
  using Step = std::pair<IndexExpr, IndexExpr>;

  static Extents getGrid(const Attention &a, const AttentionTiling &tiling) {
    Extent items = floorDiv(a.items, a.group);
    int64_t band = std::gcd(items.getKnownDivisor(), tiling.band);
    return {floorDiv(items, band), ceilDiv(a.keys, tiling.keptKeys), band};
  }

  static int64_t countTileWords(const Attention &a,
                                const AttentionTiling &tiling) {
    int64_t length = tiling.streamedQueries;
    return std::max(
        2 * (a.getTileShape(a.key, length).getWords() +
             a.getTileShape(a.value, length).getWords()) +
            StatisticCount * length,
        countPassingWords(a, tiling.keptKeys, tiling.keptKeys / a.side));
  }

  Stream addStream(Value tensor) {
    TileShape shape = attention.getTileShape(tensor, length);
    IndexExpr start =
        e.constant(std::exchange(used, used + 2 * shape.getWords()));
    return {tensor, MatrixTile(memory, start, shape),
            MatrixTile(memory, start + shape.getWords(), shape)};
  }

  void fetchStep(const Step &step) {
    for (Stream *stream : {&queries, &gradients})
      stream->fetched = fetch(stream->tensor, length, [&](IndexExpr line) {
        return std::pair(step.first, step.second + line);
      });
    IndexExpr query = step.second + mod(builder.getThreadId(), length);
    isQuery = Guard::below(query, attention.queries);
    fetchedStatistics.clear();
    for (int64_t i = 0; i < (attention.isPlain() ? Logarithm : StatisticCount);
         ++i)
      fetchedStatistics.push_back(
          e.emit(statistics,
                 Index{step.first * attention.queries + query, e.constant(i)}));
  }

  void commitStep() {
    for (Stream *stream : {&queries, &gradients}) {
      stream->separated.commit(separate(stream->fetched));
      stream->plain.commit(stream->fetched);
    }
    // Queries past the end get weights of 0.
    IndexExpr thread = builder.getThreadId();
    builder.when(Guard::below(thread, length), [&] {
      for (int64_t i = 0; i < std::ssize(fetchedStatistics); ++i)
        memory.storeReal(
            separate(mod(thread, length)) + (used + i * length),
            builder.select(isQuery, fetchedStatistics[i],
                           builder.real(i == Shift ? 0 : FLT_MAX)));
    });
    builder.barrier();
  }

  /// Repeats the statistic of each query of matrix `number` down its column.
  Value spread(Statistic statistic, int64_t number) {
    return memory.loadMatrix(
        attention.getType(MatrixType::Sums),
        e.constant(used + statistic * length + number * side), 0);
  }

  /// The packed weights of a pair of matrices, and their scores' gradients.
  Scalars weigh(const Step &step, int64_t pair, bool isMasked) {
    std::array<Value, 2> scores, changes, levels, logarithms;
    for (int64_t half = 0; half < 2; ++half) {
      int64_t number = 2 * pair + half;
      scores[half] = fill(0);
      multiplyByLines(keys, queries.separated, number, &scores[half]);
      changes[half] = spread(Shift, number);
      multiplyByLines(values, gradients.separated, number, &changes[half]);
      levels[half] = spread(Level, number);
      if (!attention.isPlain())
        logarithms[half] = spread(Logarithm, number);
    }
    Value places = isMasked ? loadPlaces() : Value();
    return builder.forEachSlot(
        scores[0], {scores[0], scores[1]}, [&](Value slot, Scalars &words) {
          Index place = isMasked ? getPlace(places, slot) : Index();
          std::array<Value, 2> weights, slopes;
          for (int64_t half = 0; half < 2; ++half) {
            auto at = [&](Value matrix) {
              return builder.getElement(matrix, slot);
            };
            auto [score, slope] =
                isMasked
                    ? attention.getScore(
                          e, words[half], step.first,
                          step.second + getStreamed(2 * pair + half, place[1]),
                          firstKey + subgroup * side + place[0])
                    : Attention::Score{words[half]};
            Value exponent =
                attention.getExponent(builder, score, at(levels[half]));
            if (logarithms[half])
              exponent =
                  builder.apply(ScalarOp::SubF, exponent, at(logarithms[half]));
            weights[half] = builder.apply(ScalarOp::Exp2, exponent);
            slopes[half] =
                builder.apply(ScalarOp::MulF, weights[half], at(changes[half]));
            if (slope)
              slopes[half] = builder.apply(ScalarOp::MulF, slopes[half], slope);
          }
          words = {packPair(weights[0], weights[1]),
                   packPair(slopes[0], slopes[1])};
        });
  }

  void writeResult(unsigned number, Value like, ArrayRef<Value> sums) {
    if (RankedTensorType type = attention.getResultType(number))
      write(launch.access.addResult(type), sums,
            getExtents(like).back().getStatic(), [&](IndexExpr row) {
              IndexExpr key = firstKey + subgroup * side + row;
              return std::pair(keyItem * attention.keys + key,
                               Guard::below(key, attention.keys));
            });
  }

  const AttentionTiling &tiling;
  /// The queries of a step, and the words that the streams take.
  int64_t length, used = 0;
  Value statistics;
  Stream queries, gradients;
  IndexExpr keyItem, firstKey;
  SmallVector<Scalars, 2> keys, values;
  Scalars fetchedStatistics;
  Guard isQuery;
};
} // namespace

FailureOr<Scalars> tuff::emitKeyKernel(const LaunchSite &site,
                                       const Attention &attention,
                                       const AttentionTiling &tiling,
                                       Value statistics) {
  return KeyKernel(site, attention, tiling, statistics).emit();
}
