//===- MatrixContraction.cpp - The main loop on matrix units --------------===//
//
// Each step starts the next tiles' loads into registers, multiplies the tiles
// in workgroup memory, and then stores what it loaded. An operand keeps the
// order that it has in memory, since a matrix can be read from either.
//
// The tile's columns are the left matrices, so the rows of a matrix of sums run
// along the result's innermost axis.
//
//===----------------------------------------------------------------------===//

#include "Tile/MatrixMemory.h"

using namespace mlir;
using namespace tuff;
using kernel::MatrixType;

namespace {
/// The matrices of one depth that a subgroup multiplies: for each of its lines
/// of matrices, the parts.
struct Fragments {
  Scalars left, right;
};

/// One side of the product.
class MatrixOperand {
public:
  static TileShape getShape(const TileOperand &operand, int64_t lines,
                            const ContractionTile &tile,
                            const MatrixUnits &units) {
    // Eight lines at a time are spread over the banks.
    if (operand.slides)
      return {units.operand, lines + 8, tile.depth};
    return operand.layout == OperandLayout::AlongDepth
               ? TileShape{units.operand, tile.slide * lines, tile.depth}
               : TileShape{units.operand, tile.slide * tile.depth, lines};
  }

  MatrixOperand(SharedWords &memory, int64_t start, const TileShape &shape,
                const TileOperand &operand, MatrixType type,
                const MatrixUnits &units, int64_t slide)
      : builder(memory.builder), shape(shape), operand(operand), type(type),
        tapLines(operand.slides ? 1 : shape.outer / slide),
        isAlongDepth(operand.layout == OperandLayout::AlongDepth),
        vector(kernel::kVectorBytes /
               (units.narrows ? 4 : units.getOperandBytes())) {
    for (int64_t part = 0; part < units.parts; ++part)
      parts.emplace_back(
          memory,
          builder.getIndexContext().constant(start + part * shape.getWords()),
          shape);
  }

  void fetch(IndexExpr step) {
    fetched = fetchTile(
        builder, shape, vector, [&](IndexExpr outer, IndexExpr inner) {
          if (!isAlongDepth)
            return operand.read(inner, step, outer);
          return operand.slides
                     ? operand.read(outer, step, inner)
                     : operand.read(mod(outer, tapLines), step,
                                    floorDiv(outer, tapLines) * shape.inner +
                                        inner);
        });
  }

  void commit() {
    parts.front().commit(fetched);
    if (parts.size() > 1)
      parts.back().commit(getTrailingParts(builder, fetched));
  }

  /// The matrices for `count` lines from `first` on.
  Scalars load(IndexExpr first, int64_t count, int64_t depth) const {
    bool isLeft = type.getUse() == MatrixType::Left;
    if (isAlongDepth) {
      first = first + depth / shape.inner * tapLines;
      depth %= shape.inner;
    }
    IndexExpr at = first.context().constant(depth);
    Scalars matrices;
    for (int64_t line = 0; line < count;
         line += isLeft ? type.getRows() : type.getColumns())
      for (const MatrixTile &part : parts)
        matrices.push_back(isAlongDepth
                               ? part.load(type, first + line, at, !isLeft)
                               : part.load(type, at, first + line, isLeft));
    return matrices;
  }

private:
  KernelBuilder &builder;
  TileShape shape;
  const TileOperand &operand;
  MatrixType type;
  /// Along the depth, how far the lines of one tap are from those of the next.
  int64_t tapLines;
  bool isAlongDepth;
  /// The elements in the widest load.
  int64_t vector;
  SmallVector<MatrixTile, 2> parts;
  TilePieces fetched;
};

class MainLoop {
public:
  MainLoop(KernelBuilder &builder, const ContractionTile &tile,
           const MatrixUnits &units, const TileOperand &lhs,
           const TileOperand &rhs)
      : builder(builder), tile(tile), units(units),
        down(tile.blockColumns / units.shape.rows),
        along(tile.blockRows / units.shape.columns),
        leftShape(MatrixOperand::getShape(rhs, tile.columns, tile, units)),
        rightShape(MatrixOperand::getShape(lhs, tile.rows, tile, units)),
        memory(builder, countWords(), getWidth()),
        left(memory, 0, leftShape, rhs, getType(MatrixType::Left), units,
             tile.slide),
        right(memory, units.parts * leftShape.getWords(), rightShape, lhs,
              getType(MatrixType::Right), units, tile.slide),
        subgroup(floorDiv(builder.getThreadId(), units.subgroupSize)),
        firstRow(mod(subgroup, tile.rows / tile.blockRows) * tile.blockRows),
        firstColumn(floorDiv(subgroup, tile.rows / tile.blockRows) *
                    tile.blockColumns) {}

  /// Leaves the last step in workgroup memory.
  void run(IndexExpr steps) {
    auto zeros = [&](MatrixType::Use use, int64_t count) {
      return Scalars(count, builder.fillMatrix(getType(use), 0));
    };
    sums = zeros(MatrixType::Sums, down * along);
    if (tile.pipeline)
      waiting = {zeros(MatrixType::Left, down * units.parts),
                 zeros(MatrixType::Right, along * units.parts)};

    fetch(steps.context().constant(0));
    commit();
    setState(builder.rolledLoop(steps - 1, getState(),
                                [&](IndexExpr step, const Scalars &state) {
                                  setState(state);
                                  fetch(step + 1);
                                  multiplyTiles();
                                  commit();
                                  if (tile.pipeline == 2)
                                    multiply(waiting, 0, down / 2);
                                  return getState();
                                }));
  }

  /// The epilogue's first loads take the place of those of a further step.
  void finish(StoredBlock block, SumConsumer prepare, SumConsumer consume) {
    auto getLine = [&](int64_t i) {
      return ArrayRef(sums).slice(i * along, along);
    };
    auto locate = [&](int64_t i, ArrayRef<TileSum> local) {
      return llvm::map_to_vector(local, [&](const TileSum &sum) {
        return TileSum{firstRow + sum.row,
                       firstColumn + sum.column + i * units.shape.rows,
                       sum.value};
      });
    };
    auto foresee = [&](int64_t i) {
      if (tile.ahead > 0 && i < down)
        prepare(locate(i, foreseeSums(builder, getLine(i), block)));
    };
    for (int64_t i = 0; i < tile.ahead; ++i)
      foresee(i);
    multiplyTiles();
    if (tile.pipeline)
      multiply(waiting, 0, down);
    for (int64_t i = 0; i < down; ++i) {
      foresee(i + tile.ahead);
      unloadSums(
          memory, subgroup * getStagingSize(), getLine(i), block,
          [&](ArrayRef<TileSum> local) { consume(locate(i, local)); },
          /*isUnrolled=*/tile.ahead > 0);
    }
  }

private:
  MatrixType getType(MatrixType::Use use) const {
    auto [rows, columns, depth] = units.shape;
    Type element = units.operand;
    if (use == MatrixType::Sums && element.isFloat())
      element = builder.getTypes().getF32Type();
    else if (use == MatrixType::Sums)
      element = IntegerType::get(element.getContext(), 32,
                                 cast<IntegerType>(element).getSignedness());
    return MatrixType::get(element.getContext(), element,
                           use == MatrixType::Right ? depth : rows,
                           use == MatrixType::Left ? depth : columns, use);
  }

  int64_t getStagingSize() const {
    return getStagingWords(units.shape.rows, tile.blockRows);
  }

  int64_t countWords() const {
    return std::max(
        units.parts * (leftShape.getWords() + rightShape.getWords()),
        tile.getWorkgroupSize() / units.subgroupSize * getStagingSize());
  }

  /// The least of what a thread stores at once, and of a matrix's lines.
  int64_t getWidth() const {
    auto [rows, columns, depth] = units.shape;
    return std::min<int64_t>(units.narrows ? 2 : 4,
                             std::min({rows, columns, depth}) *
                                 units.getOperandBytes() / 4);
  }

  Scalars getState() const {
    Scalars state = sums;
    state.append(waiting.left);
    state.append(waiting.right);
    return state;
  }

  void setState(ArrayRef<Value> state) {
    for (Scalars *part : {&sums, &waiting.left, &waiting.right})
      for (Value &value : *part)
        value = state.consume_front();
  }

  void fetch(IndexExpr step) {
    left.fetch(step);
    right.fetch(step);
  }

  void commit() {
    left.commit();
    right.commit();
  }

  Fragments load(int64_t depth) const {
    return {left.load(firstColumn, tile.blockColumns, depth),
            right.load(firstRow, tile.blockRows, depth)};
  }

  /// Adds to the lines [first, end) of the matrices of sums.
  void multiply(const Fragments &operands, int64_t first, int64_t end) {
    // The small products come first. That of two trailing parts is left out.
    static constexpr std::pair<int, int> kProducts[] = {{1, 0}, {0, 1}, {0, 0}};
    for (auto [a, b] : ArrayRef(kProducts).take_back(2 * units.parts - 1))
      for (int64_t i = first; i < end; ++i)
        for (int64_t j = 0; j < along; ++j)
          sums[i * along + j] = builder.multiplyMatrices(
              operands.left[i * units.parts + a],
              operands.right[j * units.parts + b], sums[i * along + j]);
  }

  /// Has barriers after the writes of the tiles, and before those of the next.
  void multiplyTiles() {
    if (tile.pipeline == 1)
      multiply(waiting, 0, down / 2);
    builder.barrier();
    for (int64_t depth = 0; depth < tile.slide * tile.depth;
         depth += units.shape.depth) {
      Fragments next = load(depth);
      if (tile.pipeline)
        multiply(std::exchange(waiting, next), depth == 0 ? down / 2 : 0, down);
      else
        multiply(next, 0, down);
    }
    builder.barrier();
  }

  KernelBuilder &builder;
  const ContractionTile &tile;
  const MatrixUnits &units;
  /// A subgroup's matrices of sums.
  int64_t down, along;
  TileShape leftShape, rightShape;
  SharedWords memory;
  MatrixOperand left, right;
  IndexExpr subgroup, firstRow, firstColumn;
  Scalars sums;
  /// Operands that are loaded, and not yet wholly multiplied.
  Fragments waiting;
};
} // namespace

void tuff::emitMatrixContraction(Elemental &e, const ContractionTile &tile,
                                 const MatrixUnits &units,
                                 const TileOperand &lhs, const TileOperand &rhs,
                                 IndexExpr steps, StoredBlock block,
                                 SumConsumer prepare, SumConsumer consume) {
  MainLoop loop(e.builder, tile, units, lhs, rhs);
  loop.run(steps);
  loop.finish(block, prepare, consume);
}
