//===- Autodiff.h - Gradients of whole programs ---------------------------===//

#ifndef TUFF_AUTODIFF_AUTODIFF_H
#define TUFF_AUTODIFF_AUTODIFF_H

#include "mlir/IR/BuiltinOps.h"

namespace tuff {

/// Whether --tuff-autodiff has work to do: `module` has a call, or an op of the
/// family Autodiff.
bool hasCallsOrGradients(mlir::ModuleOp module);

/// A function to add, which differentiates another.
struct Derivative {
  enum class Kind { Grad, Vjp };

  Kind kind;
  std::string function;
  /// With none, every float argument.
  llvm::SmallVector<int64_t> wrt;
  bool withResults;
};

/// Adds `@f_grad` or `@f_vjp`, which holds just the op of that name. It takes
/// the arguments of `@f`, and for a vjp the gradients of its float results.
mlir::LogicalResult addDerivative(mlir::ModuleOp module,
                                  const Derivative &derivative);

} // namespace tuff

#endif // TUFF_AUTODIFF_AUTODIFF_H
