//===- ScalarMath.h - Arithmetic on elements of any type ------------------===//
//
// What schedules need in order to combine elements. Each `element` is a
// tensor's element type, which says how its scalars are to be read: a narrow
// integer wraps after every op, while a narrow float stays an unrounded f32.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_MATH_SCALARMATH_H
#define TUFF_LIB_CODEGEN_MATH_SCALARMATH_H

#include "tuff/Kernel/KernelBuilder.h"

namespace tuff {

class ScalarMath {
public:
  using Value = mlir::Value;
  using Type = mlir::Type;

  /// Unless the target `preservesSpecials`, NaN is told by its bits.
  ScalarMath(KernelBuilder &builder, bool preservesSpecials)
      : builder(builder), preservesSpecials(preservesSpecials) {}

  /// On booleans, add is `or` and mul is `and`.
  Value add(Value a, Value b, Type element) const;
  Value mul(Value a, Value b, Type element) const;
  Value fma(Value a, Value b, Value c, Type element) const;

  /// False for an integer.
  Value isNan(Value x) const;
  /// These are false if either operand is NaN.
  Value less(Value a, Value b, Type element) const;
  Value lessEqual(Value a, Value b, Type element) const;
  Value equal(Value a, Value b, Type element) const;

  // These may leave out `element` for floats.

  /// Whether `x` displaces `best` in a search for the maximum: NaN always does.
  Value beats(Value x, Value best, Type element = {}) const;
  /// NaN if either operand is.
  Value maximum(Value a, Value b, Type element = {}) const;
  Value minimum(Value a, Value b, Type element = {}) const;

  /// What `tuff.cast` does.
  Value convert(Value x, Type from, Type to) const;

  KernelBuilder &builder;
  const bool preservesSpecials;
};

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_MATH_SCALARMATH_H
