//===- FmaContraction.cpp - The FMA main loop -----------------------------===//
//
// Each step starts the next tiles' loads into registers, multiplies the tiles
// that are in workgroup memory, and only then stores what it loaded. Tiles are
// kept depth-major in vectors of several lines, so that both their writes and
// their reads are free of bank conflicts.
//
//===----------------------------------------------------------------------===//

#include "Tile/Contraction.h"

using namespace mlir;
using namespace tuff;

/// The lines in one vector of workgroup memory.
static int64_t getWidth(const ContractionTile &tile) {
  return tile.element.getIntOrFloatBitWidth() == 64 ? 2 : 4;
}

namespace {
/// One operand's tile in workgroup memory.
class SharedTile {
public:
  SharedTile(KernelBuilder &builder, const TileOperand &operand, int64_t lines,
             const ContractionTile &tile)
      : builder(builder), operand(operand),
        type(kernel::getScalarType(tile.element)), width(getWidth(tile)),
        across(lines / width), size(across * tile.depth),
        run(operand.layout == OperandLayout::AlongDepth
                ? std::min(width, tile.depth)
                : 1),
        memory(builder.allocateShared(type, tile.buffers * size * width)) {}

  /// The line that is in `lane` of vector number `vector`.
  IndexExpr getLine(IndexExpr vector, int64_t lane) const {
    return operand.layout == OperandLayout::Spread ? vector + lane * across
                                                   : vector * width + lane;
  }

  /// Starts to load this thread's share of the tile for `step`.
  void fetch(IndexExpr step) {
    fetched.clear();
    // Eight neighbours cover all banks; for vectors of depths, the next threads
    // then continue the same lines in memory.
    int64_t shares = size / run,
            beside = run == 1 ? across : std::min<int64_t>(across, 8);
    for (int64_t first = 0; first < shares;
         first += builder.getShape().workgroupSize) {
      // If there are more threads than shares, the spare ones load copies.
      Index at = unflatten(mod(builder.getThreadId(), shares) + first,
                           {across / beside, shares / across, beside});
      IndexExpr vector = at[0] * beside + at[2];
      for (int64_t i = 0; i < run; ++i) {
        IndexExpr depth = at[1] * run + i;
        Vector &held = fetched.emplace_back(Vector{depth * across + vector});
        for (int64_t lane = 0; lane < width; ++lane)
          held.lanes.push_back(
              operand.read(getLine(vector, lane), step, depth));
      }
    }
  }

  /// Stores what fetch() loaded. Masking waits until here, since it would
  /// otherwise wait for the loads.
  void commit(IndexExpr buffer) {
    builder.when(Guard::below(builder.getThreadId(), size / run), [&] {
      for (const Vector &vector : fetched) {
        Scalars lanes;
        for (const MaskedElement &element : vector.lanes)
          lanes.push_back(builder.select(element.exists, element.value,
                                         builder.zero(type)));
        builder.store(memory, builder.emit(buffer * size + vector.slot), lanes);
      }
    });
  }

  Scalars read(IndexExpr buffer, int64_t depth, ArrayRef<IndexExpr> vectors) {
    Scalars values;
    for (IndexExpr vector : vectors)
      values.append(builder.load(
          memory, builder.emit(buffer * size + vector + depth * across),
          width));
    return values;
  }

private:
  struct Vector {
    IndexExpr slot;
    SmallVector<MaskedElement, 4> lanes;
  };

  KernelBuilder &builder;
  const TileOperand &operand;
  Type type;
  int64_t width;
  /// The vectors at one depth, and in the whole tile.
  int64_t across, size;
  /// The consecutive depths that a thread loads.
  int64_t run;
  Value memory;
  SmallVector<Vector, 4> fetched;
};
} // namespace

/// A thread's vectors lie a whole team apart, so that neighbours read
/// neighbouring vectors.
static SmallVector<IndexExpr> getVectors(IndexExpr position, int64_t threads,
                                         int64_t count) {
  SmallVector<IndexExpr> vectors;
  for (int64_t i = 0; i < count; ++i)
    vectors.push_back(position + i * threads);
  return vectors;
}

void tuff::emitFmaContraction(Elemental &e, const ContractionTile &tile,
                              const TileOperand &lhs, const TileOperand &rhs,
                              IndexExpr steps, SumConsumer consume) {
  KernelBuilder &builder = e.builder;
  int64_t width = getWidth(tile);
  // Each run of 32 threads covers a compact patch, `lanes` threads high.
  int64_t down = tile.rows / tile.blockRows,
          along = tile.columns / tile.blockColumns;
  int64_t patchWidth = std::clamp<int64_t>(32 / tile.lanes, 1, along);
  Index thread =
      unflatten(builder.getThreadId(), {along / patchWidth, down / tile.lanes,
                                        patchWidth, tile.lanes});
  SmallVector<IndexExpr> rows = getVectors(thread[1] * tile.lanes + thread[3],
                                           down, tile.blockRows / width);
  SmallVector<IndexExpr> columns = getVectors(
      thread[0] * patchWidth + thread[2], along, tile.blockColumns / width);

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
          *sum = e.math.fma(a, b, *sum, tile.element);
          ++sum;
        }
    }
  };

  IndexExpr zero = builder.getIndexContext().constant(0);
  fetch(zero);
  commit(zero);
  Scalars sums(tile.blockRows * tile.blockColumns,
               builder.zero(kernel::getScalarType(tile.element)));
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
  for (int64_t j = 0; j < tile.blockColumns; ++j)
    for (int64_t i = 0; i < tile.blockRows; ++i)
      result.push_back({left.getLine(rows[i / width], i % width),
                        right.getLine(columns[j / width], j % width), *sum++});
  consume(result);
}
