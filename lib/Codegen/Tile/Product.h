//===- Product.h - An op as a batch of matrix products --------------------===//
//
// The operands are functions, so neither has to exist as a matrix. The tile
// library runs large products, and a fold runs those too thin to tile.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_TILE_PRODUCT_H
#define TUFF_LIB_CODEGEN_TILE_PRODUCT_H

#include "Tile/Factor.h"

namespace tuff {

/// Rows run along the result's last axis.
class Product {
public:
  virtual ~Product() = default;

  /// Null unless `op` is a matmul or a convolution.
  static std::unique_ptr<Product> get(mlir::Operation *op);

  struct Place {
    IndexExpr batch, row, column;
  };

  /// What tiles will do with the product.
  struct Use {
    bool hasMatrices;
    /// Whether there is a binding to spare for a copy of an operand.
    bool mayPack;
    /// The elements of an operand that are loaded together.
    int64_t width;
    /// The axis of the result that is innermost in memory.
    int64_t storedAxis;
    /// If tiles can slide, what the channels must be a multiple of; or else 0.
    int64_t leastRun;
    int64_t computeUnits;
  };
  /// Orders and pads the lines and the depth, so that tiles can load vectors.
  virtual void arrange(const Use &use, Parameters &parameters) = 0;

  virtual MaskedElement readRow(Elemental &e, IndexExpr batch, IndexExpr row,
                                IndexExpr depth) const = 0;
  virtual MaskedElement readColumn(Elemental &e, IndexExpr batch,
                                   IndexExpr column, IndexExpr depth) const = 0;
  /// The depth of one product of the batch, which is at most that of `size`.
  virtual IndexExpr getDepth(IndexExpr batch) const {
    return batch.context().constant(size.depth);
  }
  /// The index of the result at `place`, and whether that is no padding.
  virtual std::pair<Index, Guard> getIndex(const Place &place) const = 0;
  /// The reverse, for a product that get() gave and that is not arranged.
  virtual Place getPlace(IndexContext &context, const Index &result) const {
    llvm_unreachable("this product is never a fold");
  }
  virtual mlir::Value finish(Elemental &e, mlir::Value sum,
                             const Index &result) const {
    return sum;
  }

  ProductSize size{};
  Factor rowFactor, columnFactor;
  OperandLayout rowLayout{}, columnLayout{};
  /// The depth as a fold steps through it, outermost first.
  Extents depthExtents;

  // Known once it is arranged.

  /// Whether a copy of the columns' operand would be the matrices themselves.
  bool gathersColumns = false;
  /// Whether neighbouring columns, not rows, are neighbours in the result.
  bool isStoredAlongColumns = false;
  /// A length of runs of such neighbours that start at multiples of it.
  Extent storedRun = 1;
  /// How many columns take turns within such a run of rows.
  int64_t interleaved = 1;
  /// The rows are so many strands of one length, which take turns in the
  /// result, as the taps of a weight's gradient do.
  int64_t strands = 1;
  /// With `size.slide` above 1, the depth goes through so many channels for
  /// each of those taps, and then on to the next channels.
  int64_t chunk = 0;
  /// How many consecutive batches read the same rows.
  int64_t relatedBatches = 1;
};

std::unique_ptr<Product> getMatmulProduct(mlir::Operation *op);
std::unique_ptr<Product> getConvolutionProduct(mlir::Operation *op);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_TILE_PRODUCT_H
