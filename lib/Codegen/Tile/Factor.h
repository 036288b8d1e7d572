//===- Factor.h - An operand of a product ---------------------------------===//
//
// Tiles load vectors along one axis of each operand. Where that axis is not
// contiguous or not aligned, a launch before the product makes a copy in which
// it is, with the prologue applied and zeros as padding.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_TILE_FACTOR_H
#define TUFF_LIB_CODEGEN_TILE_FACTOR_H

#include "Launch.h"
#include "Tile/Contraction.h"

namespace tuff {

class Factor {
public:
  Factor() = default;
  /// The groups of a convolution lie along `groupAxis`.
  explicit Factor(mlir::Value tensor, size_t groupAxis = 0, int64_t groups = 1)
      : tensor(tensor), groupAxis(groupAxis), groups(groups) {}

  mlir::Value getTensor() const { return tensor; }
  /// Whether vectors along `axis` can be loaded as the tensor lies.
  bool isVectorized(size_t axis) const;

  /// Has vectors run along `axis`. Returns its extent in one group, padded to a
  /// multiple of `width`, or of 4 if that holds it all.
  Extent setVectorAxis(size_t axis, int64_t width);
  bool canPack() const { return axis.has_value(); }
  bool needsPacking() const { return axis && !isVectorized(*axis); }
  /// The axes before the vectors' and after it, the groups, and the vectors'.
  Extents getPackedShape() const;
  /// Adds the launch, after which read() takes from the copy.
  mlir::LogicalResult pack(const LaunchSite &site, mlir::RankedTensorType type);

  /// Along the axis of groups, `index` counts within `group`.
  mlir::Value read(Elemental &e, Index index, IndexExpr group) const;
  /// Holds unless `at`, which is below `padded`, is past the end of `along`
  /// and read() may give something else than 0 there.
  Guard isReal(size_t along, IndexExpr at, const Extent &padded) const;

private:
  Extent getLength(size_t along) const;

  mlir::Value tensor, packed;
  size_t groupAxis = 0;
  int64_t groups = 1;
  std::optional<size_t> axis;
  Extent paddedLength;
};

/// Null if such a copy of an operand would be too large to bind.
mlir::RankedTensorType getCopyType(const Extents &shape, mlir::Type element,
                                   const TargetInfo &target);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_TILE_FACTOR_H
