//===- Division.cpp - Quotients and remainders of floats ------------------===//
//
// A quotient is corrected by its exact residual, so that 6 / 3 is 2 and the
// rounding is IEEE's in all but the nearest of ties.
//
//===----------------------------------------------------------------------===//

#include "Functions.h"

#include <cmath>

using namespace mlir;

namespace tuff::scalar {

/// `a - short * b`, where `short` has at most half the digits.
static Real subtractProduct(Real a, Real shortFactor, Real b) {
  Real tail = b - head(b);
  return fma(-shortFactor, tail, fma(-shortFactor, head(b), a));
}

Real divideModerate(Real a, Real b) {
  Real inverse = 1 / b;
  Real quotient = a * inverse;
  Real residual = subtractProduct(a, head(quotient), b);
  residual = subtractProduct(residual, quotient - head(quotient), b);
  return fma(residual, inverse, quotient);
}

Real divide(Real a, Real b) {
  int top = a.getMaxExponent();
  double large = std::ldexp(1, top / 2);
  Real factor = select(abs(b) < 1 / large, large, b.like(1));
  factor = select(large < abs(b), 1 / large, factor);
  a = a * factor;
  b = b * factor;

  // Near either end of the range the residual would overflow or underflow, so
  // the dividend moves inward by a power of two, and the quotient back.
  int residualBits = 3 * a.getPrecision() / 2;
  double lift = std::ldexp(1, residualBits + 4);
  Truth isBig = 1 < abs(a);
  a = a * select(isBig, 0.25, a.like(lift));

  // What is still out of that range ends as 0, a subnormal, infinity or NaN.
  Real quotient = a * (1 / b);
  Truth isModerate = std::ldexp(1, residualBits - top) < abs(quotient);
  isModerate = isModerate & (abs(quotient) < std::ldexp(1, top));
  return select(isModerate, divideModerate(a, b), quotient) *
         select(isBig, 4, a.like(1 / lift));
}

Real fmod(Real a, Real b) {
  Factors dividend = factor(abs(a), 1), divisor = factor(abs(b), 1);
  Truth isInvalid = (!isFinite(a)) | isNan(b) | (b == 0);
  Truth isSmaller = abs(a) < abs(b);
  Bits gap = select(isInvalid | isSmaller, 0,
                    max(dividend.exponent - divisor.exponent, 0));

  // Long division, in digits so short that each step is exact. The remainder
  // has either sign until the end.
  int digitBits = a.getPrecision() / 2 - 3;
  Real inverse = 1 / divisor.mantissa;
  KernelBuilder &builder = a.getBuilder();
  IndexExpr total = builder.bindVariable(
      gap.value, 0, 2 * a.getMaxExponent() + a.getPrecision());
  Scalars state = builder.loop(
      floorDiv(total, digitBits) + 1, {dividend.mantissa.value},
      [&](IndexExpr step, Scalars state) -> Scalars {
        Bits done(*a.math, builder.emit(step * digitBits));
        Real rest =
            Real(*a.math, state[0]) * powerOfTwo(min(gap - done, digitBits), a);
        Real digit = (rest * inverse).apply<Real>(ScalarOp::RoundEven);
        return {subtractProduct(rest, digit, divisor.mantissa).value};
      });
  Real rest(*a.math, state[0]);
  rest = select(rest < 0, rest + divisor.mantissa, rest);
  Real result = copySign(scale(rest, divisor.exponent), a);
  return select(isInvalid, kNan, select(isSmaller, a, result));
}

/// Whether `rest`, from a truncating division by `b`, differs from it in sign.
static Truth overshoots(Real rest, Real b) {
  return (0 < abs(rest)) & (hasSignBit(rest) ^ hasSignBit(b));
}

Real remainder(Real a, Real b) {
  Real rest = fmod(a, b);
  return select(overshoots(rest, b), rest + b, rest);
}

Real floorDivide(Real a, Real b) {
  // Flooring the rounded quotient would take 1 / 0.1 for 10 rather than 9.
  Real rest = fmod(a, b);
  Real whole = divide(a - rest, b);
  whole = select(overshoots(rest, b), whole - 1, whole);
  Real below = floor(whole);
  whole = select(0.5 < whole - below, below + 1, below);
  Real sign = fromBits(toBits(a) ^ toBits(b));
  return select(b == 0, divide(a, b), copySign(whole, sign));
}

} // namespace tuff::scalar
