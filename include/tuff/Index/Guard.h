//===- Guard.h - Conditions on index expressions --------------------------===//
//
// A guard is a conjunction of inequalities. Those that ranges decide are
// dropped, and the rest are normalised so that the lanes of an aligned vector
// share one guard.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_INDEX_GUARD_H
#define TUFF_INDEX_GUARD_H

#include "tuff/Index/IndexExpr.h"

namespace tuff {

class Guard {
public:
  /// Always holds.
  Guard() = default;

  /// Holds where `value >= 0`. All of `4 * t + c - 8 >= 0` for c in [0, 3]
  /// become `t - 2 >= 0`.
  static Guard nonNegative(IndexExpr value);
  /// Holds where `value < limit`.
  static Guard below(IndexExpr value, const Extent &limit) {
    return nonNegative((limit - 1) - value);
  }
  /// Holds where `0 <= value < limit`.
  static Guard within(IndexExpr value, const Extent &limit) {
    return nonNegative(value) & below(value, limit);
  }

  bool isAlways() const { return !never && tests.empty(); }
  bool isNever() const { return never; }
  /// The expressions that must all be at least 0.
  llvm::ArrayRef<IndexExpr> getTests() const { return tests; }

  Guard &operator&=(const Guard &other);
  friend Guard operator&(Guard lhs, const Guard &rhs) { return lhs &= rhs; }
  bool operator==(const Guard &other) const = default;

private:
  bool never = false;
  llvm::SmallVector<IndexExpr, 4> tests;
};

} // namespace tuff

#endif // TUFF_INDEX_GUARD_H
