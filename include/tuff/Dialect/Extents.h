//===- Extents.h - The extents of tensor types ----------------------------===//
//
// A `?` axis has its expression in the type's encoding, a `#tuff.extents`. Read
// and build shapes with these functions: MLIR's own give `kDynamic` for such an
// axis, and `clone(shape)` keeps an encoding that no longer fits.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_EXTENTS_H
#define TUFF_DIALECT_EXTENTS_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/OpImplementation.h"
#include "tuff/Dialect/Attributes.h"

namespace tuff {

/// Extents that can be given as numbers, and cut up like an ArrayRef.
class Sizes : public Extents {
public:
  Sizes() = default;
  Sizes(const Extent &extent) : SmallVector({extent}) {}
  Sizes(int64_t extent) : Sizes(Extent(extent)) {}
  Sizes(size_t count, const Extent &extent) : SmallVector(count, extent) {}
  Sizes(std::initializer_list<Extent> list) : SmallVector(list) {}
  Sizes(llvm::ArrayRef<Extent> list) : SmallVector(list) {}
  Sizes(llvm::ArrayRef<int64_t> list) : SmallVector(list) {}
  template <typename T>
  Sizes(const llvm::SmallVectorImpl<T> &list) : Sizes(llvm::ArrayRef(list)) {}

  Sizes take_front(size_t n = 1) const { return view().take_front(n); }
  Sizes take_back(size_t n = 1) const { return view().take_back(n); }
  Sizes drop_front(size_t n = 1) const { return view().drop_front(n); }
  Sizes drop_back(size_t n = 1) const { return view().drop_back(n); }
  Sizes slice(size_t first, size_t n) const { return view().slice(first, n); }

  /// The values, which the caller has checked to be static.
  llvm::SmallVector<int64_t> getStatic() const;

private:
  llvm::ArrayRef<Extent> view() const { return *this; }
};

/// A `?` in a type with no encoding is Extent::unknown().
Sizes getExtents(mlir::Type tensor);
inline Sizes getExtents(mlir::Value tensor) {
  return getExtents(tensor.getType());
}
inline Extent getVolume(mlir::Type tensor) {
  return getVolume(getExtents(tensor));
}
inline Extent getVolume(mlir::Value tensor) {
  return getVolume(tensor.getType());
}

/// The type has an encoding if it has a `?` and none of `extents` is unknown.
mlir::RankedTensorType makeTensorType(const Sizes &extents, mlir::Type element);
/// The type with these extents and the element type of `tensor`.
mlir::RankedTensorType withExtents(mlir::Type tensor, const Sizes &extents);

mlir::FailureOr<Extent> parseExtent(mlir::AsmParser &parser);

/// The directive `custom<ExtentList>`, as in `[4, 2 * n]`.
mlir::ParseResult parseExtentList(mlir::AsmParser &parser, ExtentsAttr &list);
void printExtentList(mlir::AsmPrinter &printer, mlir::Operation *,
                     ExtentsAttr list);

inline mlir::Diagnostic &operator<<(mlir::Diagnostic &message,
                                    const Extent &extent) {
  return message << extent.str();
}

} // namespace tuff

#endif // TUFF_DIALECT_EXTENTS_H
