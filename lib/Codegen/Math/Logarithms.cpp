//===- Logarithms.cpp - log, and what is built on it ----------------------===//
//
// ln x is n ln 2 + ln m, where m = x / 2^n lies between the square roots of 1/2
// and 2.
//
//===----------------------------------------------------------------------===//

#include "Functions.h"

#include <numbers>

using std::numbers::ln2, std::numbers::sqrt2;

namespace tuff::scalar {

/// ln(1 + f), which is 2 atanh(s) for s = f / (2 + f). Writing 2s as f - s f
/// keeps the division's error out of the leading term.
static Real log1pNearZero(Real f) {
  Real s = f / (f + 2);
  Real z = s * s;
  return fma(s, fma(z * polynomial(z, tables::kAtanh), 2, -f), f);
}

static Real addOctaves(Real logarithm, Bits exponent) {
  Real n = toReal(exponent, logarithm);
  llvm::ArrayRef<double> parts = n.pick(tables::kLn2);
  return fma(n, parts[0], fma(n, parts[1], logarithm));
}

/// `result` if `x` is positive and finite, or else any logarithm of `x`.
static Real withSpecials(Real x, Real result) {
  Real special = select(isZero(x), -kInfinity, select(hasSignBit(x), kNan, x));
  return select((0 < toBits(x)) & isFinite(x), result, special);
}

Real log(Real x) {
  auto [mantissa, exponent] = factor(x, sqrt2 / 2);
  return withSpecials(x, addOctaves(log1pNearZero(mantissa - 1), exponent));
}

Real log2(Real x) {
  auto [mantissa, exponent] = factor(x, sqrt2 / 2);
  Real fraction = log1pNearZero(mantissa - 1);
  return withSpecials(x,
                      fma(fraction, std::numbers::log2e, toReal(exponent, x)));
}

/// ln(1 + x) for a finite `x` above -1.
static Real log1pOfFinite(Real x) {
  Real sum = x + 1;
  Real lost = x - (sum - 1);
  auto [mantissa, exponent] = factorNormal(sum, sqrt2 / 2);
  Real f = fma(lost, powerOfTwo(-min(exponent, 100), x), mantissa - 1);
  return addOctaves(log1pNearZero(f), exponent);
}

Real log1p(Real x) {
  return withSpecials(x + 1, select(abs(x) < 0x1p-60, x, log1pOfFinite(x)));
}

/// ln(1 + `excess`), where 1 + `excess` = x + sqrt(x^2 ± 1). For a large `x`,
/// whose square may overflow, that sum is 2x.
static Real logOfArea(Real x, Real excess) {
  Truth isLarge = 0x1p56 < x;
  Real result = log1pOfFinite(select(isLarge, x, excess));
  return select(isFinite(x), select(isLarge, result + ln2, result), x);
}

Real asinh(Real x) {
  Real a = abs(x);
  Real square = a * a;
  return copySign(logOfArea(a, a + square / (roughSqrt(square + 1) + 1)), x);
}

Real acosh(Real x) {
  Real t = x - 1;
  Real excess = t + roughSqrt(fma(t, t, t * 2));
  return select(x < 1, kNan, logOfArea(x, excess));
}

Real atanh(Real x) {
  // (1 + a) / (1 - a) is 1 + 2a + 2a^2 / (1 - a).
  Real a = abs(x);
  Real twice = a * 2;
  Real result = log1pOfFinite(fma(twice, a / (1 - a), twice)) * 0.5;
  Real special = select(a == 1, kInfinity, a.like(kNan));
  return keepNan(x, copySign(select(a < 1, result, special), x));
}

Real logSigmoid(Real x) {
  // 1 + e lies in [1, 2], so at most one octave comes off.
  Real e = decay(x);
  Truth isHigh = sqrt2 - 1 < e;
  Real rest = log1pNearZero(select(isHigh, fma(e, 0.5, -0.5), e));
  return select(x < 0, x, 0) - select(isHigh, rest + ln2, rest);
}

} // namespace tuff::scalar
