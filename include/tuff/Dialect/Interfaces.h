//===- Interfaces.h - What passes may ask of an op ------------------------===//
//
// Declares the op interfaces and traits, and the types that they return.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_INTERFACES_H
#define TUFF_DIALECT_INTERFACES_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/OpDefinition.h"
#include "tuff/Dialect/Extents.h"
#include "tuff/Dialect/OpSyntax.h"
#include "tuff/Dialect/Scalar.h"

#include <optional>

namespace tuff {

using TensorTypes = llvm::SmallVector<mlir::RankedTensorType, 2>;

/// What replaces the results of a composite op.
using Decomposition = mlir::FailureOr<llvm::SmallVector<mlir::Value>>;

/// A sliding window: one entry per spatial axis, with defaults filled in. Tap
/// `j` of window `i` lies at `i * stride + j * dilation - padding`.
struct Window {
  llvm::SmallVector<int64_t> kernel, stride, padding, paddingEnd, dilation;
};

enum class PoolKind { Max, Average, Adaptive };

/// Marks an op whose result element depends only on the broadcast operands'
/// elements at the same index.
template <typename ConcreteOp>
class Pointwise : public mlir::OpTrait::TraitBase<ConcreteOp, Pointwise> {};

namespace detail {
/// Checks the limits that hold for all tensors, then that the results have the
/// types that the op's shape rule gives.
mlir::LogicalResult verifyShapeRule(mlir::Operation *op);
} // namespace detail

} // namespace tuff

#include "tuff/Dialect/Interfaces.h.inc"

#endif // TUFF_DIALECT_INTERFACES_H
