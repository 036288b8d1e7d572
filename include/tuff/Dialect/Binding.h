//===- Binding.h - Ties every `?` to the arguments ------------------------===//
//
// Binding names the `?` axes of a function's arguments, and takes the names
// through its ops. Specializing then puts numbers in their place.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_BINDING_H
#define TUFF_DIALECT_BINDING_H

#include "mlir/IR/OwningOpRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tuff {

/// Checks that `type` has no encoding, or extents that fit it.
mlir::LogicalResult checkEncoding(mlir::Operation *op,
                                  mlir::RankedTensorType type);

/// Whether `function` has a `?`, or a clause that names one.
bool hasDynamicExtents(mlir::FunctionOpInterface function);

/// Gives each `?` an expression of symbols, each of which stands alone on some
/// axis of an argument. What the ops require of these, and cannot be solved,
/// goes into `tuff.requires`. The function must hold no calls.
mlir::LogicalResult bindExtents(mlir::FunctionOpInterface function);

/// Returns a static copy of `function`, in no module, for arguments of `types`.
/// Refuses those that a compiled module would refuse.
mlir::FailureOr<mlir::OwningOpRef<mlir::Operation *>>
specialize(mlir::FunctionOpInterface function, mlir::TypeRange types);

} // namespace tuff

#endif // TUFF_DIALECT_BINDING_H
