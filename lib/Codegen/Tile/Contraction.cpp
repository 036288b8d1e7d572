//===- Contraction.cpp - The FMA main loop --------------------------------===//
//
// Each step starts the next tiles' loads into registers, multiplies the tiles
// that are in workgroup memory, and only then stores what it loaded. Tiles are
// kept depth-major in vectors of four lines, so that both their writes and
// their reads are free of bank conflicts.
//
//===----------------------------------------------------------------------===//

#include "Tile/Contraction.h"

using namespace mlir;
using namespace tuff;

static constexpr int64_t kWidth = 4;

namespace {
/// One operand's tile in workgroup memory.
class SharedTile {
public:
  SharedTile(KernelBuilder &builder, const TileOperand &operand, int64_t lines,
             const ContractionTile &tile)
      : builder(builder), operand(operand), across(lines / kWidth),
        size(across * tile.depth),
        memory(builder.allocateShared(builder.real(0).getType(),
                                      tile.buffers * size * kWidth)) {}

  /// The line that is in `lane` of vector number `vector`.
  IndexExpr getLine(IndexExpr vector, int64_t lane) const {
    return operand.takesNeighbours ? vector * kWidth + lane
                                   : vector + lane * across;
  }

  /// Starts to load this thread's share of the tile for `step`.
  void fetch(IndexExpr step) {
    fetched.clear();
    for (int64_t first = 0; first < size;
         first += builder.getShape().workgroupSize) {
      // If there are more threads than vectors, the spare ones load copies.
      IndexExpr slot = mod(builder.getThreadId(), size) + first;
      for (int64_t lane = 0; lane < kWidth; ++lane)
        fetched.push_back(operand.read(getLine(mod(slot, across), lane), step,
                                       floorDiv(slot, across)));
    }
  }

  /// Stores what fetch() loaded. Masking waits until here, since it would
  /// otherwise wait for the loads.
  void commit(IndexExpr buffer) {
    builder.when(Guard::below(builder.getThreadId(), size), [&] {
      IndexExpr slot = builder.getThreadId();
      for (ArrayRef<MaskedElement> rest = fetched; !rest.empty();
           rest = rest.drop_front(kWidth)) {
        Scalars lanes;
        for (const MaskedElement &element : rest.take_front(kWidth))
          lanes.push_back(
              builder.select(element.exists, element.value, builder.real(0)));
        builder.store(memory, builder.emit(buffer * size + slot), lanes);
        slot = slot + builder.getShape().workgroupSize;
      }
    });
  }

  Scalars read(IndexExpr buffer, int64_t depth, ArrayRef<IndexExpr> vectors) {
    Scalars values;
    for (IndexExpr vector : vectors)
      values.append(builder.load(
          memory, builder.emit(buffer * size + vector + depth * across),
          kWidth));
    return values;
  }

private:
  KernelBuilder &builder;
  const TileOperand &operand;
  /// The vectors at one depth, and in the whole tile.
  int64_t across, size;
  Value memory;
  SmallVector<MaskedElement> fetched;
};
} // namespace

/// A thread's vectors lie a whole team apart, so that neighbours read
/// neighbouring vectors.
static SmallVector<IndexExpr> getVectors(IndexExpr position, int64_t threads,
                                         int64_t lines) {
  SmallVector<IndexExpr> vectors;
  for (int64_t i = 0; i < lines / kWidth; ++i)
    vectors.push_back(position + i * threads);
  return vectors;
}

SmallVector<TileSum> tuff::emitContraction(KernelBuilder &builder,
                                           const ContractionTile &tile,
                                           const TileOperand &lhs,
                                           const TileOperand &rhs,
                                           IndexExpr steps) {
  // Each run of 32 threads covers a compact patch, `lanes` threads high.
  int64_t down = tile.rows / tile.threadRows,
          along = tile.columns / tile.threadColumns;
  int64_t patchWidth = std::clamp<int64_t>(32 / tile.lanes, 1, along);
  Index thread =
      unflatten(builder.getThreadId(), {along / patchWidth, down / tile.lanes,
                                        patchWidth, tile.lanes});
  SmallVector<IndexExpr> rows =
      getVectors(thread[1] * tile.lanes + thread[3], down, tile.threadRows);
  SmallVector<IndexExpr> columns =
      getVectors(thread[0] * patchWidth + thread[2], along, tile.threadColumns);

  SharedTile left(builder, lhs, tile.rows, tile),
      right(builder, rhs, tile.columns, tile);
  auto fetch = [&](IndexExpr step) {
    left.fetch(step);
    right.fetch(step);
  };
  auto commit = [&](IndexExpr step) {
    left.commit(mod(step, tile.buffers));
    right.commit(mod(step, tile.buffers));
    // Separates these writes from the next step's reads.
    builder.barrier();
  };
  auto multiply = [&](IndexExpr step, Scalars &sums) {
    for (int64_t depth = 0; depth < tile.depth; ++depth) {
      Scalars as = left.read(mod(step, tile.buffers), depth, rows);
      Scalars bs = right.read(mod(step, tile.buffers), depth, columns);
      Value *sum = sums.begin();
      for (Value b : bs)
        for (Value a : as) {
          *sum = builder.apply(ScalarOp::Fma, a, b, *sum);
          ++sum;
        }
    }
  };

  IndexExpr zero = builder.getIndexContext().constant(0);
  fetch(zero);
  commit(zero);
  Scalars sums(tile.threadRows * tile.threadColumns, builder.real(0));
  sums = builder.loop(steps, sums, [&](IndexExpr step, Scalars state) {
    // The last step fetches its own tiles again, which are in the cache.
    fetch(max(min(step + 1, steps - 1), 0));
    multiply(step, state);
    // With one buffer, separates this step's reads from the writes over them.
    if (tile.buffers == 1)
      builder.barrier();
    commit(step + 1);
    return state;
  });

  SmallVector<TileSum> result;
  const Value *sum = sums.begin();
  for (int64_t j = 0; j < tile.threadColumns; ++j)
    for (int64_t i = 0; i < tile.threadRows; ++i)
      result.push_back({left.getLine(rows[i / kWidth], i % kWidth),
                        right.getLine(columns[j / kWidth], j % kWidth),
                        *sum++});
  return result;
}
