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

/// A `?` in a type with no encoding is Extent::unknown().
Extents getExtents(mlir::Type tensor);
inline Extents getExtents(mlir::Value tensor) {
  return getExtents(tensor.getType());
}
inline Extent getVolume(mlir::Type tensor) {
  return getVolume(getExtents(tensor));
}
inline Extent getVolume(mlir::Value tensor) {
  return getVolume(tensor.getType());
}

/// The type has an encoding if it has a `?` and none of `extents` is unknown.
mlir::RankedTensorType makeTensorType(llvm::ArrayRef<Extent> extents,
                                      mlir::Type element);
/// The type with these extents and the element type of `tensor`.
mlir::RankedTensorType withExtents(mlir::Type tensor,
                                   llvm::ArrayRef<Extent> extents);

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
