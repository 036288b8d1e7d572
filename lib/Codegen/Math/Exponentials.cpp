//===- Exponentials.cpp - exp, and what is built on it --------------------===//
//
// e^x is 2^n * e^r, where r = x - n ln 2 lies within (ln 2) / 2 of zero.
// Arguments are first clamped to just beyond where the result saturates.
//
//===----------------------------------------------------------------------===//

#include "Functions.h"

#include <numbers>

using std::numbers::ln2;

namespace tuff::scalar {

namespace {
/// The number (1 + excess) * 2^exponent.
struct Power {
  Real excess;
  Bits exponent;
};
} // namespace

static Real expm1NearZero(Real r) {
  return fma(r * r, polynomial(r, tables::kExpm1), r);
}

static Power raise(Real high, std::optional<Real> low = {}) {
  auto [n, exponent] = roundProduct(high, std::numbers::log2e);
  llvm::ArrayRef<double> parts = high.pick(tables::kLn2);
  Real r = fma(n, -parts[0], high);
  r = low ? r + fma(n, -parts[1], *low) : fma(n, -parts[1], r);
  return {expm1NearZero(r), exponent};
}

static Real toReal(const Power &power) {
  return scale(power.excess + 1, power.exponent);
}

/// 2 to this power overflows, and its reciprocal rounds to zero.
static double getExponentLimit(Real x) {
  return x.getMaxExponent() + x.getPrecision() + 2;
}

static Real clamp(Real x, double limit) {
  return atLeast(atMost(x, limit), -limit);
}

Real exp(Real x) {
  return keepNan(x, toReal(raise(clamp(x, getExponentLimit(x) * ln2))));
}

Real expOfSum(Real high, Real low) { return toReal(raise(high, low)); }

Real decay(Real x) {
  return keepNan(x, toReal(raise(-atMost(abs(x), getExponentLimit(x) * ln2))));
}

Real exp2(Real x) {
  Real clamped = clamp(x, getExponentLimit(x));
  auto [n, exponent] = roundProduct(clamped, 1);
  return keepNan(x, toReal({expm1NearZero((clamped - n) * ln2), exponent}));
}

/// (e^x - 1) / 2^`shift`, which is finite wherever it can be. `x` is not far
/// below zero.
static Real shiftedExpm1(Real x, int shift) {
  auto [excess, exponent] =
      raise(atMost(x, (x.getMaxExponent() + shift + 1.25) * ln2));
  // 2^n p + (2^n - 1), with all terms halved since 2^n itself may overflow.
  double unit = 1.0 / (1 << shift);
  Real power = powerOfTwo(exponent - (shift + 1), x);
  return fma(power, excess, power - unit / 2) * 2;
}

/// `result`, or `x` where it is too small to differ from it.
static Real unlessTiny(Real x, Real result) {
  return keepNan(x, select(abs(x) < 0x1p-60, x, result));
}

Real expm1(Real x) { return unlessTiny(x, shiftedExpm1(atLeast(x, -40), 0)); }

/// h / (2h + 1), where h = (e^x - 1) / 2. That is (1 - e^-x) / 2.
static Real mirror(Real half) {
  half = atMost(half, 0x1p60);
  return half / fma(half, 2, 1);
}

Real sinh(Real x) {
  Real half = shiftedExpm1(abs(x), 1);
  return unlessTiny(x, copySign(half + mirror(half), x));
}

Real cosh(Real x) {
  Real half = shiftedExpm1(abs(x), 1);
  return keepNan(x, (half - mirror(half)) + 1);
}

Real tanh(Real x) {
  // With e = e^2x - 1, this is e / (e + 2), or 1 - 2 / (e + 2), which an
  // inexact division cannot carry past 1.
  auto [excess, exponent] = raise(atMost(abs(x), 20) * 2);
  Real power = powerOfTwo(exponent, x);
  Real e = fma(power, excess, power - 1);
  Truth isSmall = e < 2;
  Real ratio = select(isSmall, e, 2) / (e + 2);
  return keepNan(x, copySign(select(isSmall, ratio, 1 - ratio), x));
}

Real sigmoid(Real x) {
  Real e = decay(x);
  return select(x < 0, e, 1) / (e + 1);
}

} // namespace tuff::scalar
