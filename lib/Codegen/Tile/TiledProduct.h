//===- TiledProduct.h - The launches of a product -------------------------===//
//
// Packs operands, runs a workgroup for each tile, and adds up a split depth.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_TILE_TILEDPRODUCT_H
#define TUFF_LIB_CODEGEN_TILE_TILEDPRODUCT_H

#include "Tile/Product.h"

namespace tuff {

class TiledProduct {
public:
  /// The sums go on to the epilogue of `op`, or else to a tensor of the type
  /// `scratch`.
  TiledProduct(mlir::Operation *op, std::unique_ptr<Product> described,
               const TargetInfo &target, Parameters &parameters,
               mlir::RankedTensorType scratch = {});

  /// Returns the fusion's new results, or the scratch.
  mlir::FailureOr<Scalars> emit(const LaunchSite &site,
                                llvm::StringRef role) const;

private:
  struct Sum {
    Product::Place place;
    mlir::Value value;
  };

  void choosePacking(const std::optional<MatrixUnits> &units, int64_t room,
                     const TargetInfo &target, Parameters &parameters);
  Extents getGatheredShape() const;
  mlir::FailureOr<Scalars> emitGather(const LaunchSite &site) const;
  /// The product's index at a place of the tiles, and whether it is real.
  std::pair<Index, Guard> getIndex(Product::Place place) const;
  int64_t getStoredWidth() const;
  Scalars addResults(Launch &launch) const;
  /// Gives `e` the sums that are no padding, and returns where they are stored.
  std::pair<llvm::SmallVector<Index>, llvm::SmallVector<Guard>>
  define(Elemental &e, llvm::ArrayRef<Sum> sums) const;
  void write(Launch &launch, llvm::ArrayRef<mlir::Value> buffers,
             llvm::ArrayRef<Sum> sums) const;
  bool hasTotals() const { return tile.split > 1 || size.hasTotals; }
  int64_t chooseAhead() const;
  Extents getPartialShape() const;
  mlir::FailureOr<Scalars> emitTiles(const LaunchSite &site,
                                     llvm::StringRef role,
                                     mlir::Value gathered) const;
  mlir::FailureOr<Scalars> emitTotals(const LaunchSite &site,
                                      mlir::Value partials) const;

  mlir::Operation *op;
  std::unique_ptr<Product> product;
  mlir::RankedTensorType scratch;
  Shape order;
  /// The product's, with rows and columns swapped if it is stored that way.
  ProductSize size;
  Extent flops;
  /// For the row's and the column's factor; null if it is not packed.
  std::array<mlir::RankedTensorType, 2> packedTypes;
  ContractionTile tile{};
  /// The most tiles along the columns that run side by side.
  int64_t maxBand = 1;
};

/// The matrix units that could run the product `op`, which is in a fusion.
std::optional<MatrixUnits> getMatrixUnits(mlir::Operation *op,
                                          const TargetInfo &target);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_TILE_TILEDPRODUCT_H
