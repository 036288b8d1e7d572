//===- Scalar.h - An integer or a float -----------------------------------===//
//
// The value of a clause that stands for an element, such as a fill value.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_SCALAR_H
#define TUFF_DIALECT_SCALAR_H

#include "mlir/IR/BuiltinAttributes.h"

#include <concepts>

namespace tuff {

/// Holds any i64, ui64 or f64 exactly.
class Scalar {
public:
  template <std::integral T>
  Scalar(T value)
      : real(static_cast<double>(value)), bits(static_cast<int64_t>(value)),
        integer(true) {}
  Scalar(double value) : real(value) {}

  /// Returns whether `attribute` is an i64, a ui64 or an f64.
  static bool isScalar(mlir::Attribute attribute);
  static Scalar fromAttr(mlir::Attribute attribute);
  mlir::TypedAttr toAttr(mlir::MLIRContext *context) const;

  bool isInteger() const { return integer; }
  double toDouble() const { return real; }

  /// Returns an integer's low 64 bits. A float is first truncated, and clamped
  /// to what i64 or ui64 holds; NaN gives 0.
  int64_t toInteger() const;

  /// Returns the value as an element of `type`. Floats round to nearest,
  /// integers wrap, and for i1 all but zero is true.
  mlir::TypedAttr toElement(mlir::Type type) const;

  /// Returns false if `type` is an integer type other than i1, and the value
  /// is not finite or lies outside its range once truncated.
  bool fits(mlir::Type type) const;

  /// Returns the value as a clause spells it: `3`, `3.0`, `1e-05` or `-inf`.
  std::string str() const;

private:
  double real;
  int64_t bits = 0;
  bool integer = false;
};

/// Returns the least or the greatest element of `type`: for floats, an
/// infinity.
Scalar getLowest(mlir::Type type);
Scalar getHighest(mlir::Type type);

} // namespace tuff

#endif // TUFF_DIALECT_SCALAR_H
