//===- Contraction.h - One workgroup's tile of a matrix product -----------===//
//
// The main loop that every contraction shares. The caller says where operand
// elements come from and what becomes of the sums, so neither operand has to
// exist as a matrix.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_TILE_CONTRACTION_H
#define TUFF_LIB_CODEGEN_TILE_CONTRACTION_H

#include "Parameters.h"

#include "tuff/Kernel/KernelBuilder.h"
#include "tuff/Target/TargetInfo.h"

namespace tuff {

/// `batches` products of `rows` x `depth` by `depth` x `columns`.
struct ProductSize {
  int64_t batches, rows, columns, depth;
};

struct ContractionTile {
  static ContractionTile choose(const ProductSize &size,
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
};

/// An operand element, which counts as zero unless `exists` holds.
struct MaskedElement {
  mlir::Value value;
  Guard exists;
};

struct TileOperand {
  /// Gives the element in `line`, a row or column of the tile, at `depth`
  /// within `step`. In lines past the matrix's edge, any value will do.
  llvm::function_ref<MaskedElement(IndexExpr line, IndexExpr step,
                                   IndexExpr depth)>
      read;
  /// Whether a thread takes four neighbouring lines, which suits vector
  /// accesses; or four far apart, so that scalar accesses coalesce.
  bool takesNeighbours;
};

struct TileSum {
  IndexExpr row, column;
  mlir::Value value;
};

/// Runs `steps` steps, and returns this thread's sums.
llvm::SmallVector<TileSum> emitContraction(KernelBuilder &builder,
                                           const ContractionTile &tile,
                                           const TileOperand &lhs,
                                           const TileOperand &rhs,
                                           IndexExpr steps);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_TILE_CONTRACTION_H
