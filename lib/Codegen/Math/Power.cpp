//===- Power.cpp - One float raised to another ----------------------------===//
//
// x^y is 2^(y log2 x). The exponent's whole part can take eleven bits, so the
// logarithm and the product are carried with about half as many digits again.
//
//===----------------------------------------------------------------------===//

#include "Functions.h"

#include <numbers>

namespace tuff::scalar {

namespace {
/// The number high + low. It is "short" if `high` is a head(), and `low` then
/// holds the next digits.
struct Pair {
  Real high, low;
};
} // namespace

static Pair shorten(const Pair &x) {
  Real high = head(x.high + x.low);
  return {high, x.low - (high - x.high)};
}

/// Both factors are short.
static Pair multiply(const Pair &a, const Pair &b) {
  Real cross = a.low * b.high;
  return {a.high * b.high, fma(a.high + a.low, b.low, cross)};
}

static Pair getConstant(const Table &table, Real like) {
  return {like.pick(table)[0], like.pick(table)[1]};
}

/// `whole` + `x`, short, where `whole` is an integer that is zero or the
/// larger.
static Pair addWhole(Real whole, const Pair &x) {
  Real high = head(whole + (x.high + x.low));
  return {high, x.low - ((high - whole) - x.high)};
}

/// log2 x = n + 2 atanh(s) / ln 2, with x = m 2^n and s = (m - 1) / (m + 1).
static Pair extendedLog2(Real x) {
  auto [m, exponent] = factor(x, std::numbers::sqrt2 / 2);
  Real inverse = 1 / (m + 1);
  Real divisorHigh = head(m + 1), divisorLow = m - (divisorHigh - 1);
  Real high = head((m - 1) * inverse);
  Real residual = fma(-high, divisorLow, fma(-high, divisorHigh, m - 1));
  Pair s = {high, residual * inverse};

  Pair square = multiply(s, s);
  Real z = square.high + square.low;
  square.low = fma(z * z, polynomial(z, tables::kAtanhTail), square.low);
  Pair tripled = shorten(multiply(s, addWhole(3, square)));
  Pair fraction = multiply(tripled, getConstant(tables::kAtanhToLog2, x));
  return addWhole(toReal(exponent, x), fraction);
}

/// Rounds so closely that a result such as 10^2 comes out exact.
static Real extendedExp2(const Pair &x) {
  Real sum = x.high + x.low;
  double limit = sum.getMaxExponent() + sum.getPrecision() + 2;
  auto [n, exponent] = roundProduct(sum, 1);
  Pair r =
      multiply(shorten({x.high - n, x.low}), getConstant(tables::kLn2, sum));
  Real rounded = r.high + r.low;
  Real rest =
      fma(rounded * rounded, polynomial(rounded, tables::kExpm1), r.low);
  Real leading = r.high + 1;
  Real result = scale(leading + (((1 - leading) + r.high) + rest), exponent);
  return select(limit < sum, kInfinity, select(sum < -limit, 0, result));
}

Real pow(Real x, Real y) {
  // With this exponent, any base but 1 overflows or underflows.
  Real clamped = atLeast(atMost(y, 0x1p70), -0x1p70);
  Real base = abs(x);
  Pair exponent = {head(clamped), clamped - head(clamped)};
  Real result = extendedExp2(multiply(extendedLog2(base), exponent));

  Truth isExtreme = isZero(x) | isInfinite(x);
  Real extreme = select(isZero(x) ^ hasSignBit(y), 0, x.like(kInfinity));
  result = select(isExtreme, extreme, result);

  Truth isWhole = floor(clamped) == clamped;
  Truth isOdd = isWhole & !(floor(clamped * 0.5) * 2 == clamped);
  result = select(isOdd, copySign(result, x), result);
  Truth isComplex = hasSignBit(x) & !(isExtreme | isWhole);
  result = select(isComplex | isNan(x) | isNan(y), kNan, result);
  return select(isZero(y) | (toBits(x) == toBits(x.like(1))), 1, result);
}

} // namespace tuff::scalar
