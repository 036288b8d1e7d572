//===- Formulas.h - Parts that several families of rules share ------------===//

#ifndef TUFF_LIB_AUTODIFF_RULES_FORMULAS_H
#define TUFF_LIB_AUTODIFF_RULES_FORMULAS_H

#include "Rules.h"

namespace tuff::autodiff {

/// Returns the clauses of `op`, for an op that has the same ones.
llvm::SmallVector<Setting, 8> getClauses(mlir::Operation *op);

/// Returns `reduced`, a reduction of `x` along `dims`, with those axes kept.
Tensor keepAxes(const Tensor &reduced, const Tensor &x, const Dims &dims);

/// Gives 0 where `divisor` is 0, and so do its derivatives.
Tensor divideOrZero(const Tensor &dividend, const Tensor &divisor);

/// Shares `gradient`, which keeps `dims`, evenly among the chosen elements.
Tensor shareEvenly(const Tensor &gradient, const Tensor &isChosen,
                   const Dims &dims);

/// Adds a rule for a Tuff_AxisOp that may assume an input with axes.
template <typename OpT>
void addAxisRule(Rules &rules, void (*rule)(OpT, Backward &)) {
  rules.add(OpT::getOperationName().split('.').second, [rule](Backward &pass) {
    if (pass.operand(0).rank() == 0)
      pass.decompose();
    else
      rule(llvm::cast<OpT>(pass.op()), pass);
  });
}

/// Factors, or products of them, with the zeros set apart so that one factor
/// can be divided out again.
struct Factors {
  static Factors of(const Tensor &x);

  /// Returns this product without `factor`, which is one of its factors.
  Tensor without(const Factors &factor) const;

  /// The product of those that are not 0.
  Tensor nonzero;
  /// How many are 0.
  Tensor zeroCount;
  /// The sum of those that are 0, which matters to second derivatives alone.
  Tensor zeroSum;
};

/// Multiplies `x` by `zero`, which is 0 but has a gradient. An overflow in `x`
/// makes no NaN.
Tensor timesZero(const Tensor &x, const Tensor &zero);

} // namespace tuff::autodiff

#endif // TUFF_LIB_AUTODIFF_RULES_FORMULAS_H
