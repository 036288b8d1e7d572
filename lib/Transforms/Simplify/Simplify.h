//===- Simplify.h - The steps of simplification ---------------------------===//
//
// Each takes time linear in the function's length, and enters its regions.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_TRANSFORMS_SIMPLIFY_SIMPLIFY_H
#define TUFF_LIB_TRANSFORMS_SIMPLIFY_SIMPLIFY_H

#include "mlir/IR/Builders.h"

namespace tuff {
class HostTensor;
} // namespace tuff

namespace tuff::simplify {

/// A rule builds something simpler than an open op of one result, which is not
/// empty, and returns a value that broadcasts to that result. Or it builds
/// nothing and returns null. It looks no further than a few producers back.
mlir::Value applyViewRules(mlir::OpBuilder &builder, mlir::Operation *op);
mlir::Value applyArithmeticRules(mlir::OpBuilder &builder, mlir::Operation *op);

/// Applies the rules, merges equal ops and drops unused ones.
void rewrite(mlir::Operation *function);

void eraseDeadOps(mlir::Operation *function);

/// Has `max_pool` take its result from an equal `max_pool_with_indices`.
void shareMaxPools(mlir::Operation *function);

mlir::DenseElementsAttr toAttribute(const HostTensor &tensor);

/// Replaces ops on constants by their results. Returns whether there were any.
bool foldConstants(mlir::Operation *function);

/// Moves constant scales and shifts of each channel into the weights of the
/// layer before them. Returns whether there were any.
bool foldScales(mlir::Operation *function);

/// All of the above.
void simplifyFunction(mlir::Operation *function);

} // namespace tuff::simplify

#endif // TUFF_LIB_TRANSFORMS_SIMPLIFY_SIMPLIFY_H
