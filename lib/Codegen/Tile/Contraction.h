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
  Extent batches, rows, columns, depth;
};

struct ContractionTile {
  static ContractionTile choose(const ProductSize &size, mlir::Type element,
                                const TargetInfo &target,
                                Parameters &parameters);

  int64_t getWorkgroupSize() const {
    return rows / threadRows * (columns / threadColumns);
  }

  /// What a workgroup computes, and how deep one step goes.
  int64_t rows, columns, depth;
  /// The block of sums in each thread's registers.
  int64_t threadRows, threadColumns;
  /// Copies of the operand tiles in workgroup memory: two save a barrier.
  int64_t buffers;
  /// How many threads with consecutive ids lie along the rows.
  int64_t lanes;
  mlir::Type element;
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
};

struct TileSum {
  IndexExpr row, column;
  mlir::Value value;
};

/// Runs `steps` steps, and returns this thread's sums.
llvm::SmallVector<TileSum> emitContraction(Elemental &e,
                                           const ContractionTile &tile,
                                           const TileOperand &lhs,
                                           const TileOperand &rhs,
                                           IndexExpr steps);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_TILE_CONTRACTION_H
