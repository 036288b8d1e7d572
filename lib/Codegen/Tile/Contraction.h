//===- Contraction.h - One workgroup's tile of a matrix product -----------===//
//
// The main loop that every contraction shares. The caller says where operand
// elements come from and what becomes of the sums, so neither operand has to
// exist as a matrix.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_TILE_CONTRACTION_H
#define TUFF_LIB_CODEGEN_TILE_CONTRACTION_H

#include "Elemental.h"
#include "Parameters.h"

#include "tuff/Target/TargetInfo.h"

namespace tuff {

/// `batches` products of `rows` x `depth` by `depth` x `columns`.
struct ProductSize {
  /// A large tile costs a small product little, unlike the reverse, so this
  /// errs on the high side.
  int64_t guess(const Extent &lines) const {
    return lines.isStatic()
               ? lines.getStatic()
               : std::clamp<int64_t>(lines.estimate(), likelyLines, 1 << 20);
  }

  Extent batches, rows, columns, depth;
  /// Stands for a dynamic number of rows or columns.
  int64_t likelyLines = 1024;
  /// See ContractionTile::slide. The depth of a tile must then divide `run`.
  int64_t slide = 1, run = 0;
  /// The bytes that the epilogue loads for each result.
  int64_t epilogueBytes = 0;
  /// Whether the sums pass through scratch even if the depth is not split.
  bool hasTotals = false;
};

/// How a product runs on cooperative matrices.
struct MatrixUnits {
  /// Empty if the target cannot multiply these two operands that way.
  static std::optional<MatrixUnits> get(mlir::Value lhs, mlir::Value rhs,
                                        llvm::StringRef precision,
                                        const TargetInfo &target);

  int64_t getOperandBytes() const {
    return operand.getIntOrFloatBitWidth() / 8;
  }

  mlir::Type operand;
  MatrixShape shape;
  int64_t subgroupSize;
  /// Whether the operands are f32, and are rounded on their way to the tiles.
  bool narrows = false;
  /// With 2, each f32 is split into a leading and a trailing bf16.
  int64_t parts = 1;
};

struct ContractionTile {
  /// Uses `units` if there are any. With `maySplit`, there is room for scratch.
  static ContractionTile choose(const ProductSize &size, mlir::Type element,
                                std::optional<MatrixUnits> units, bool maySplit,
                                const TargetInfo &target,
                                Parameters &parameters);

  int64_t getWorkgroupSize() const {
    return rows / blockRows * (columns / blockColumns) *
           (units ? units->subgroupSize : 1);
  }

  /// What a workgroup computes, and how deep one step goes.
  int64_t rows, columns, depth;
  /// The sums in the registers of one thread, or with matrices of one subgroup.
  int64_t blockRows, blockColumns;
  mlir::Type element;
  /// How many workgroups share the depth of one tile.
  int64_t split = 1;

  // With FMA.

  /// Copies of the operand tiles in workgroup memory: two save a barrier.
  int64_t buffers = 1;
  /// How many threads with consecutive ids lie along the rows.
  int64_t lanes = 1;

  // With matrices.

  std::optional<MatrixUnits> units;
  /// With 1, the last multiplies of a step wait until the next is being stored
  /// and read. With 2, half of them come before the next loads, not after.
  int64_t pipeline = 0;
  /// For how many lines of a subgroup's matrices the epilogue loads ahead.
  int64_t ahead = 0;
  /// A step takes `depth` for each of so many taps of a convolution. A pixel's
  /// next tap is the next pixel's present one, so pixels are loaded only once.
  int64_t slide = 1;
};

/// An operand element, which counts as zero unless `exists` holds.
struct MaskedElement {
  mlir::Value value;
  Guard exists;
};

/// Which elements of an operand a thread loads together.
enum class OperandLayout : uint8_t {
  /// Neighbouring lines, as a vector.
  Neighbours,
  /// Lines far apart, so that neighbouring threads' scalar accesses coalesce.
  Spread,
  /// A vector of depths from each of several neighbouring lines.
  AlongDepth,
};

/// The layout for an operand that is contiguous over runs of `lines` lines.
inline OperandLayout getLayoutAlongLines(const Extent &lines) {
  return lines.isMultipleOf(4) ? OperandLayout::Neighbours
                               : OperandLayout::Spread;
}

struct TileOperand {
  /// Gives the element in `line`, a row or column of the tile, at `depth`
  /// within `step`. In lines past the matrix's edge, any value will do.
  llvm::function_ref<MaskedElement(IndexExpr line, IndexExpr step,
                                   IndexExpr depth)>
      read;
  OperandLayout layout;
  /// Whether its lines are those pixels.
  bool slides = false;
};

struct TileSum {
  IndexExpr row, column;
  mlir::Value value;
};

/// The neighbouring sums that make a vector of the result.
struct StoredBlock {
  int64_t rows = 1, columns = 1;
};

/// Takes some of this thread's sums. It may be called in a loop.
using SumConsumer = llvm::function_ref<void(llvm::ArrayRef<TileSum>)>;

/// Each runs `steps` steps. With matrices there is at least one, and `prepare`
/// may be told of sums ahead of time, without their values.
void emitFmaContraction(Elemental &e, const ContractionTile &tile,
                        const TileOperand &lhs, const TileOperand &rhs,
                        IndexExpr steps, SumConsumer consume);
void emitMatrixContraction(Elemental &e, const ContractionTile &tile,
                           const MatrixUnits &units, const TileOperand &lhs,
                           const TileOperand &rhs, IndexExpr steps,
                           StoredBlock block, SumConsumer prepare,
                           SumConsumer consume);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_TILE_CONTRACTION_H
