//===- Match.h - What rewrites ask of ops and values ----------------------===//
//
// Rewrites touch only open ops, and look through no others.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_TRANSFORMS_SIMPLIFY_MATCH_H
#define TUFF_LIB_TRANSFORMS_SIMPLIFY_MATCH_H

#include "tuff/Dialect/Builder.h"
#include "tuff/Dialect/Ops/Shape.h"

namespace tuff::simplify {

/// Returns whether `op` is a tuff op with no pinned schedule, and with an
/// expression for every `?`.
bool isOpen(mlir::Operation *op);

/// `names` holds names without "tuff.", each between spaces: " abs neg ".
bool isNamed(mlir::Operation *op, llvm::StringRef names);

/// Returns the open op that gives `value`, if it has one of `names`.
mlir::Operation *getProducer(mlir::Value value, llvm::StringRef names);
template <typename OpTy>
OpTy getProducer(mlir::Value value) {
  auto op = value.getDefiningOp<OpTy>();
  return op && isOpen(op) ? op : nullptr;
}

mlir::Type getElement(mlir::Value tensor);
int64_t getRank(mlir::Value tensor);

/// Returns whether an axis of extent `from` broadcasts to `to` as it is.
inline bool isUnstretched(const Extent &from, const Extent &to) {
  return from != 1 || to == 1;
}

/// These give null unless `value` is a constant, or has one known element.
mlir::DenseElementsAttr getConstant(mlir::Value value);
mlir::TypedAttr getSplat(mlir::Value value);

/// Returns whether every element is `number`, with its sign if a float zero.
bool isSplatOf(mlir::Value value, double number);

/// Builds a tensor of `extents` that holds `element` throughout.
Tensor buildSplat(const TensorBuilder &b, mlir::TypedAttr element,
                  const Sizes &extents);

/// Builds a copy of `op`, which has one result, with new operands and extents.
mlir::Operation *rebuild(mlir::OpBuilder &builder, mlir::Operation *op,
                         mlir::ValueRange operands, const Sizes &extents);

/// Returns the axes of an op with the clauses `dim` and `keepdim` and one
/// result, in order; or nothing for another op.
std::optional<Dims> getReducedAxes(mlir::Operation *op);

/// A slice's clauses along one axis.
struct Bounds {
  static Bounds whole(const Extent &extent) { return {0, extent, 1}; }
  /// Gives nothing unless `range` is static.
  static std::optional<Bounds> of(const AxisRange &range);

  Extent start, end;
  int64_t step;
};

/// Returns the clauses for every axis, with the defaults written out.
llvm::SmallVector<Bounds> getBounds(SliceOp slice);

/// Builds the slice of `input` that is known to have `extents`.
Tensor buildSlice(const Tensor &input, llvm::ArrayRef<Bounds> bounds,
                  const Sizes &extents);

/// Returns the `pad` clause for the amounts of every axis, first axis first.
Sizes getPadClause(llvm::ArrayRef<AxisPadding> padding);

/// Gives each op that is built the attributes, such as `tuff.recomputed`, of
/// the op that it helps to replace, and lists it.
struct Successors final : mlir::OpBuilder::Listener {
  explicit Successors(mlir::Operation *replaced)
      : marks(replaced->getDiscardableAttrDictionary()) {}
  void notifyOperationInserted(mlir::Operation *op,
                               mlir::OpBuilder::InsertPoint) override;

  mlir::DictionaryAttr marks;
  llvm::SmallVector<mlir::Operation *> ops;
};

} // namespace tuff::simplify

#endif // TUFF_LIB_TRANSFORMS_SIMPLIFY_MATCH_H
