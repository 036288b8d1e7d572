//===- MatrixMemory.h - Workgroup memory for cooperative matrices ---------===//
//
// A kernel has one array of words, so that its sums can pass through the memory
// that held its operands.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_TILE_MATRIXMEMORY_H
#define TUFF_LIB_CODEGEN_TILE_MATRIXMEMORY_H

#include "Tile/Contraction.h"

namespace tuff {

class SharedWords {
public:
  /// Every access moves vectors of `width` words, or parts of one.
  SharedWords(KernelBuilder &builder, int64_t count, int64_t width);

  /// Positions and pitches count words, and are aligned.
  Scalars load(IndexExpr position, int64_t count);
  void store(IndexExpr position, llvm::ArrayRef<mlir::Value> words);
  /// The same for one f32.
  void storeReal(IndexExpr position, mlir::Value value);
  mlir::Value loadMatrix(kernel::MatrixType type, IndexExpr position,
                         int64_t pitch, bool isColumnMajor = false);
  void storeMatrix(mlir::Value matrix, IndexExpr position, int64_t pitch);

  KernelBuilder &builder;

private:
  int64_t width;
  mlir::Value memory;
};

/// `outer` lines of `inner` narrow elements each.
struct TileShape {
  int64_t getElementsPerWord() const {
    return 32 / element.getIntOrFloatBitWidth();
  }
  /// An odd multiple of 16 bytes, so that eight lines cover all banks.
  int64_t getPitch() const {
    return (llvm::divideCeilSigned(inner, 4 * getElementsPerWord()) | 1) * 4;
  }
  int64_t getWords() const { return outer * getPitch(); }

  mlir::Type element;
  int64_t outer, inner;
};

/// Neighbouring elements of one line, on their way from a tensor to a tile.
struct TilePiece {
  IndexExpr outer, inner;
  Guard isInTile;
  llvm::SmallVector<MaskedElement, 8> elements;
};
using TilePieces = llvm::SmallVector<TilePiece, 0>;

/// Starts to load this thread's share of a tile, in pieces of `length`.
TilePieces fetchTile(
    KernelBuilder &builder, const TileShape &shape, int64_t length,
    llvm::function_ref<MaskedElement(IndexExpr outer, IndexExpr inner)> read);

/// What is left of the f32 elements of `pieces` once they are rounded to bf16.
TilePieces getTrailingParts(KernelBuilder &builder, TilePieces pieces);

class MatrixTile {
public:
  MatrixTile(SharedWords &memory, IndexExpr start, const TileShape &shape)
      : memory(&memory), start(start), shape(shape) {}

  /// Masking waits until here, since it would otherwise wait for the loads.
  void commit(const TilePieces &pieces) const;
  /// The matrix with its corner at `outer` and `inner`, whose columns are lines
  /// of the tile if it `isColumnMajor`.
  mlir::Value load(kernel::MatrixType type, IndexExpr outer, int64_t inner,
                   bool isColumnMajor) const {
    return load(type, outer, outer.context().constant(inner), isColumnMajor);
  }
  mlir::Value load(kernel::MatrixType type, IndexExpr outer, IndexExpr inner,
                   bool isColumnMajor) const;

private:
  IndexExpr locate(IndexExpr outer, IndexExpr inner) const;

  SharedWords *memory;
  IndexExpr start;
  TileShape shape;
};

/// The words that unloadSums() takes for `lines` lines of `length` sums.
inline int64_t getStagingWords(int64_t lines, int64_t length) {
  return lines * (length + 8);
}

/// Hands the threads of a subgroup the elements of `sums`, which lie side by
/// side, through the words from `start` on. A TileSum's row counts along a
/// line. With `isUnrolled`, `consume` is called in no loop.
void unloadSums(SharedWords &memory, IndexExpr start,
                llvm::ArrayRef<mlir::Value> sums, StoredBlock block,
                SumConsumer consume, bool isUnrolled = false);

/// The places, without values, of all that unloadSums() will give this thread.
llvm::SmallVector<TileSum> foreseeSums(KernelBuilder &builder,
                                       llvm::ArrayRef<mlir::Value> sums,
                                       StoredBlock block);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_TILE_MATRIXMEMORY_H
