//===- Block.h - One workgroup of an attention kernel ---------------------===//
//
// Which thread has which element of a matrix is hidden, so whatever works on
// rows or changes a matrix's use passes through workgroup memory.
//
// Two matrices of scores become operands together: each slot packs its two
// weights into one word. That interleaves their columns, so a pair of matrices
// has the even and the odd ones among twice as many streamed positions.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_EMITTERS_ATTENTION_BLOCK_H
#define TUFF_LIB_CODEGEN_EMITTERS_ATTENTION_BLOCK_H

#include "Emitters/Attention/Attention.h"

namespace tuff {

class AttentionBlock {
protected:
  /// The first `tileWords` of memory are the kernel's own. Up to `pairs`
  /// matrices of words become operands at once.
  AttentionBlock(const LaunchSite &site, const Attention &attention,
                 llvm::StringRef role, int64_t subgroups,
                 const Extent &workgroups, int64_t tileWords, int64_t pairs);

  /// Gives the item and the position of a line of a tile.
  using Locator =
      llvm::function_ref<std::pair<IndexExpr, IndexExpr>(IndexExpr)>;
  TilePieces fetch(mlir::Value tensor, int64_t lines, Locator locate);
  /// Has the even lines of each pair of matrices come before the odd ones.
  IndexExpr separate(IndexExpr line) const;
  TilePieces separate(TilePieces pieces) const;

  /// Reads `lines` lines of `tensor`, and returns this subgroup's share as left
  /// operands: for each matrix of lines, those of the features.
  llvm::SmallVector<Scalars, 2> keep(mlir::Value tensor, int64_t lines,
                                     Locator locate);
  /// Adds to each of `sums` the product of that entry of `kept` with matrix
  /// `number` of the tile's lines.
  void multiplyByLines(llvm::ArrayRef<Scalars> kept, const MatrixTile &tile,
                       int64_t number, llvm::ArrayRef<mlir::Value *> sums);
  /// For each matrix of packed weights, the two left operands that it holds.
  llvm::SmallVector<Scalars, 2> unpack(llvm::ArrayRef<mlir::Value> words);
  /// Adds to each of `sums` the lines of pair `pair` of the tile, by `weights`.
  void addWeighted(llvm::ArrayRef<Scalars> weights, const MatrixTile &tile,
                   int64_t pair, llvm::ArrayRef<Scalars *> sums);
  mlir::Value packPair(mlir::Value even, mlir::Value odd);

  /// A matrix that says where each slot lies, and the row and column from it.
  mlir::Value loadPlaces();
  Index getPlace(mlir::Value places, mlir::Value slot);
  /// The streamed position at `column` of matrix `number`.
  IndexExpr getStreamed(int64_t number, IndexExpr column) const {
    return column * 2 + (number / 2 * 2 * side + number % 2);
  }

  // Each row of a matrix belongs to some neighbouring threads.

  IndexExpr getOwnRow() const { return floorDiv(lane, lanesPerRow); }
  mlir::Value mergeRow(mlir::Value value, ScalarOp op);
  mlir::Value reduceRows(mlir::Value matrix, ScalarOp op);
  mlir::Value spreadRows(mlir::Value value);

  /// Writes `sums` to lines of `features` elements. `locate` gives the line in
  /// the buffer for a row of theirs, and whether it exists. All tiles must be
  /// free.
  void write(mlir::Value buffer, llvm::ArrayRef<mlir::Value> sums,
             int64_t features,
             llvm::function_ref<std::pair<IndexExpr, Guard>(IndexExpr)> locate);

  /// The words that keep() and write() need.
  static int64_t countPassingWords(const Attention &attention, int64_t lines,
                                   int64_t subgroups);
  mlir::Value fill(double value) {
    return builder.fillMatrix(attention.getType(kernel::MatrixType::Sums),
                              value);
  }

  const Attention &attention;
  int64_t side, lanesPerRow;
  /// Of two matrices of operands side by side.
  TileShape pairShape;
  Launch launch;
  Elemental &e;
  KernelBuilder &builder;
  SharedWords memory;
  IndexExpr subgroup, lane;
  /// Where the table of places starts, and this subgroup's own words.
  IndexExpr placesStart, scratch;
};

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_EMITTERS_ATTENTION_BLOCK_H
