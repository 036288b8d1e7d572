//===- Operators.h - A kernel's values with C++ operators -----------------===//
//
// Wraps the values of a kernel so that its arithmetic reads like a formula. One
// formula serves both widths: a literal takes the type of the value it meets.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_MATH_OPERATORS_H
#define TUFF_LIB_CODEGEN_MATH_OPERATORS_H

#include "ScalarMath.h"
#include "Tables.h"

#include <limits>

namespace tuff::scalar {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

struct Handle {
  Handle() = default;
  Handle(const ScalarMath &math, mlir::Value value)
      : math(&math), value(value) {}

  KernelBuilder &getBuilder() const { return math->builder; }
  bool isWide() const { return value.getType().getIntOrFloatBitWidth() == 64; }

  /// Applies `op` with this as its first operand.
  template <typename Result>
  Result apply(ScalarOp op, mlir::Value b = {}, mlir::Value c = {}) const {
    return {*math, getBuilder().apply(op, value, b, c)};
  }

  /// Both are null in a literal.
  const ScalarMath *math = nullptr;
  mlir::Value value;
};

/// An i1.
struct Truth : Handle {
  using Handle::Handle;
};

Truth operator&(Truth a, Truth b);
Truth operator|(Truth a, Truth b);
Truth operator^(Truth a, Truth b);
Truth operator!(Truth a);

/// An i32 or i64. Operators take it as signed.
struct Bits : Handle {
  using Handle::Handle;
  Bits(int64_t literal) : literal(literal) {}

  /// `x` as a value of this one's type.
  Bits like(Bits x) const;

  int64_t literal = 0;
};

Bits operator+(Bits a, Bits b);
Bits operator-(Bits a, Bits b);
Bits operator-(Bits a);
Bits operator*(Bits a, Bits b);
Bits operator&(Bits a, Bits b);
Bits operator|(Bits a, Bits b);
Bits operator^(Bits a, Bits b);
Bits operator<<(Bits a, Bits amount);
Bits operator>>(Bits a, Bits amount);
Bits shiftRightUnsigned(Bits a, Bits amount);
Truth operator<(Bits a, Bits b);
Truth operator==(Bits a, Bits b);
Truth operator!=(Bits a, Bits b);
Truth lessUnsigned(Bits a, Bits b);
Bits min(Bits a, Bits b);
Bits max(Bits a, Bits b);
Bits abs(Bits a);
Bits select(Truth condition, Bits a, Bits b);

/// The lower or upper 32 bits. An i32 is its own lower and upper word.
Bits lowWord(Bits a);
Bits highWord(Bits a);
Bits join(Bits low, Bits high);
/// The whole product of two unsigned i32s, as an i64.
Bits multiplyWords(Bits a, Bits b);

/// An f32 or f64.
struct Real : Handle {
  using Handle::Handle;
  Real(double literal) : literal(literal) {}

  /// `x` as a value of this one's type.
  Real like(Real x) const;
  /// The significant bits, the leading one included.
  int getPrecision() const { return isWide() ? 53 : 24; }
  /// Also the bias of the stored exponent.
  int getMaxExponent() const { return isWide() ? 1023 : 127; }
  /// The lowest bit of the exponent within the upper word.
  int getExponentShift() const { return isWide() ? 20 : 23; }
  llvm::ArrayRef<double> pick(const Table &table) const {
    return isWide() ? table.f64 : table.f32;
  }

  double literal = 0;
};

Real operator+(Real a, Real b);
Real operator-(Real a, Real b);
Real operator-(Real a);
Real operator*(Real a, Real b);
/// The device's division: within 2.5 ULP, for a divisor of moderate size.
Real operator/(Real a, Real b);
/// May round the product too.
Real fma(Real a, Real b, Real c);
Truth operator<(Real a, Real b);
Truth operator<=(Real a, Real b);
Truth operator==(Real a, Real b);
Real abs(Real x);
Real floor(Real x);
Real select(Truth condition, Real a, Real b);
Real polynomial(Real x, const Table &coefficients);
/// `x + x^3 p(x^2)`, given `square` = x^2.
Real oddPolynomial(Real x, Real square, const Table &coefficients);

/// These let NaN through where the target preserves it; see keepNan().
Real atMost(Real x, double bound);
Real atLeast(Real x, double bound);

Bits toBits(Real x);
Real fromBits(Bits bits);
/// The signed, or unsigned, i32 `word` in the type of `like`.
Real toReal(Bits word, Real like);
Real unsignedToReal(Bits word, Real like);

// These read the bits, so a driver that assumes ordinary numbers cannot fold
// them away.

Truth isNan(Real x);
Truth isInfinite(Real x);
Truth isFinite(Real x);
/// False for a subnormal, which `x == 0` may take for zero.
Truth isZero(Real x);
Truth hasSignBit(Real x);
Real copySign(Real magnitude, Real sign);

/// `result`, which is computed from `x` in a way that carries NaN along. On a
/// target that may lose it, NaN is put back.
Real keepNan(Real x, Real result);
/// `comparison` of `a` and `b`, made false for NaN on such a target too.
Truth ifOrdered(Real a, Real b, Truth comparison);

/// `x` with the lower half of its digits cleared. The product of two such heads
/// is exact, with or without a fused multiply-add.
Real head(Real x);

/// 2^`exponent`, which must be a normal number, in the type of `like`.
Real powerOfTwo(Bits exponent, Real like);
/// `x` * 2^`exponent`, for an exponent of up to twice the normal range.
Real scale(Real x, Bits exponent);

struct Factors {
  Real mantissa;
  Bits exponent;
};
/// Writes a positive normal `x` as mantissa * 2^exponent, with the mantissa in
/// [`lowest`, 2 * `lowest`).
Factors factorNormal(Real x, double lowest);
/// The same for any positive finite `x`, even if the device flushes subnormals.
Factors factor(Real x, double lowest);

struct Whole {
  Real real;
  Bits integer;
};
/// The whole number nearest to `x` * `multiplier`, which is below 2^22.
Whole roundProduct(Real x, double multiplier);

} // namespace tuff::scalar

#endif // TUFF_LIB_CODEGEN_MATH_OPERATORS_H
