//===- Gaussian.cpp - The error function and gelu -------------------------===//
//
// The tail of the bell curve is the curve itself times a smooth factor, which
// keeps its relative accuracy until it underflows.
//
//===----------------------------------------------------------------------===//

#include "Functions.h"

#include <cmath>
#include <numbers>

using std::numbers::inv_sqrtpi, std::numbers::sqrt2;

namespace tuff::scalar {

/// The tanh form of gelu is x * sigmoid(kGeluLinear * x + kGeluCubic * x^3).
constexpr double kGeluLinear = 2 * sqrt2 * inv_sqrtpi;
constexpr double kGeluCubic = kGeluLinear * 0.044715;

namespace {
struct Bell {
  /// exp(-c x^2)
  Real height;
  /// erfc(sqrt(c) |x|) / 2
  Real tail;
};
} // namespace

/// `c` is a power of two.
static Bell measureBell(Real x, double c, bool isNarrow = false) {
  double width = 1 / std::sqrt(c);
  Real a = atMost(abs(x), (x.isWide() ? 27.4 : 10.3) * width);
  // An error in the square would be magnified by its size.
  Real high = head(a), low = a - high;
  Real square = high * -c * high;
  Real height =
      isNarrow
          ? (a * (-c * std::numbers::log2e) * a).apply<Real>(ScalarOp::Exp2)
          : expOfSum(square, low * -c * (a + high));
  Real inverse = 1 / fma(a, 2 / width, 6);
  Real factor = polynomial(fma(a * (4 / width), inverse, -1), tables::kErfc);
  return {height, factor * inverse * height};
}

Real erf(Real x) {
  Real inner = fma(x, polynomial(x * x, tables::kErf), x);
  Real outer = copySign(fma(measureBell(x, 1).tail, -2, 1), x);
  return keepNan(x, select(abs(x) < 1, inner, outer));
}

Real erfc(Real x) {
  Real outer = measureBell(x, 1).tail * 2;
  // Near 0 the subtraction loses nothing, and erfc(0) is exactly 1.
  Real inner = 1 - fma(x, polynomial(x * x, tables::kErf), x);
  return keepNan(x,
                 select(abs(x) < 0.5, inner, select(x < 0, 2 - outer, outer)));
}

static Real normalCdf(Real x, const Bell &bell) {
  return select(x < 0, bell.tail, 1 - bell.tail);
}

Real gelu(Real x, bool isNarrow) {
  return x * normalCdf(x, measureBell(x, 0.5, isNarrow));
}

Real geluSlope(Real x, bool isNarrow) {
  Bell bell = measureBell(x, 0.5, isNarrow);
  Real cdf = normalCdf(x, bell);
  return fma(bell.height * (inv_sqrtpi / sqrt2), x, cdf);
}

static Real geluLogit(Real x) {
  return x * fma(x * x, kGeluCubic, kGeluLinear);
}

Real tanhGelu(Real x) { return x * sigmoid(geluLogit(x)); }

Real tanhGeluSlope(Real x) {
  // With e = decay(u), the slope of sigmoid at u is e / (1 + e)^2. It meets
  // each factor x in turn, since x^3 can overflow where the slope is 0.
  Real logit = geluLogit(x);
  Real gate = sigmoid(logit);
  Real e = decay(logit);
  Real scaled = e / ((e + 1) * (e + 1)) * x;
  Real lower = fma(scaled, kGeluLinear, gate);
  return fma(scaled * x * x, 3 * kGeluCubic, lower);
}

} // namespace tuff::scalar
