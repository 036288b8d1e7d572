//===- Roots.cpp - Square roots -------------------------------------------===//
//
// The device only ever sees the mantissa, so subnormals have their roots too.
//
//===----------------------------------------------------------------------===//

#include "Functions.h"

namespace tuff::scalar {

/// Writes `x` as mantissa * 4^exponent, with the mantissa in [1, 4).
static Factors factorByFours(Real x) {
  auto [mantissa, exponent] = factor(x, 1);
  return {select((exponent & 1) == 0, mantissa, mantissa * 2), exponent >> 1};
}

static Real inverseRoot(Real mantissa) {
  // In f64 too, Vulkan promises only the digits of an f32.
  Real y = mantissa.apply<Real>(ScalarOp::InverseSqrt);
  for (int step = 0; step < (mantissa.isWide() ? 2 : 0); ++step)
    y = fma(y * 0.5, fma(-(mantissa * y), y, 1), y);
  return y;
}

static Truth isPositiveAndFinite(Real x) {
  return (0 < toBits(x)) & isFinite(x);
}

Real sqrt(Real x) {
  auto [mantissa, exponent] = factorByFours(x);
  Real inverse = inverseRoot(mantissa);
  // One step of Newton's with an exact residual: a square has its exact root.
  Real root = mantissa * inverse;
  Real high = head(root), low = root - high;
  Real residual = fma(-high, high, mantissa);
  residual = fma(high * -2, low, residual);
  residual = fma(-low, low, residual);
  root = fma(residual, inverse * 0.5, root) * powerOfTwo(exponent, x);
  Real special = select(hasSignBit(x) & !isZero(x), kNan, x);
  return select(isPositiveAndFinite(x), root, special);
}

Real rsqrt(Real x) {
  auto [mantissa, exponent] = factorByFours(x);
  Real result = inverseRoot(mantissa) * powerOfTwo(-exponent, x);
  Real special = select(hasSignBit(x) | isNan(x), kNan, x.like(0));
  special = select(isZero(x), copySign(kInfinity, x), special);
  return select(isPositiveAndFinite(x), result, special);
}

Real hypot(Real x, Real y) {
  Real larger = select(abs(x) < abs(y), abs(y), abs(x));
  int limit = x.getMaxExponent() - 1;
  Bits exponent = min(max(factorNormal(larger, 1).exponent, -limit), limit);
  Real down = powerOfTwo(-exponent, x);
  Real u = x * down, v = y * down;
  Real result = sqrt(fma(u, u, v * v)) * powerOfTwo(exponent, x);
  return select(isInfinite(x) | isInfinite(y), kInfinity, result);
}

} // namespace tuff::scalar
