//===- Product.h - Matmul and convolution as matrix products --------------===//
//
// Describes an op as a batch of products whose operands are functions. The
// tile library runs large ones, and a fold runs those too thin to tile.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_FOLDS_PRODUCT_H
#define TUFF_LIB_CODEGEN_FOLDS_PRODUCT_H

#include "Folds/Fold.h"
#include "Tile/Contraction.h"

namespace tuff {

/// Rows run along the result's innermost axis, since that is how the tile
/// library stores them.
class Product {
public:
  virtual ~Product() = default;

  /// Null unless `op` is a matmul or a convolution.
  static std::unique_ptr<Product> get(mlir::Operation *op);

  struct Place {
    IndexExpr batch, row, column;
  };

  virtual MaskedElement readRow(Elemental &e, IndexExpr batch, IndexExpr row,
                                IndexExpr depth) const = 0;
  virtual mlir::Value readColumn(Elemental &e, IndexExpr batch,
                                 IndexExpr column, IndexExpr depth) const = 0;
  /// Between places and the result's indices, both ways.
  virtual Index getIndex(const Place &place) const = 0;
  virtual Place getPlace(IndexContext &context, const Index &result) const = 0;
  virtual mlir::Value finish(Elemental &e, mlir::Value sum,
                             const Index &result) const {
    return sum;
  }

  ProductSize size{};
  OperandLayout rowLayout{}, columnLayout{};
  /// The depth as a fold steps through it, outermost first.
  Extents depthExtents;
};

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_FOLDS_PRODUCT_H
