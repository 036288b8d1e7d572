//===- ScalarMath.cpp - Floating-point functions of one element -----------===//
//
// Each function keeps its intermediate values finite wherever its result is,
// and lets NaN through by clamping with comparisons, never with min or max.
//
//===----------------------------------------------------------------------===//

#include "ScalarMath.h"

#include <limits>
#include <numbers>

using namespace mlir;
using namespace tuff;

namespace {
constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kLog2E = std::numbers::log2e_v<float>;
/// log 2 in two parts, the first so short that its product with any exponent
/// is exact.
constexpr float kLn2High = 0.693359375F;
constexpr float kLn2Low = static_cast<float>(std::numbers::ln2 - kLn2High);
/// The tanh form of gelu is x * sigmoid(kGeluLinear * x + kGeluCubic * x^3).
constexpr float kGeluLinear =
    static_cast<float>(2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi);
constexpr float kGeluCubic = kGeluLinear * 0.044715F;
constexpr int64_t kMantissaBits = 23;
} // namespace

Value ScalarMath::get(Operand x) {
  return x.value ? x.value : builder.real(x.constant);
}
Value ScalarMath::add(Operand a, Operand b) {
  return builder.apply(ScalarOp::AddF, get(a), get(b));
}
Value ScalarMath::mul(Operand a, Operand b) {
  return builder.apply(ScalarOp::MulF, get(a), get(b));
}
Value ScalarMath::div(Operand a, Operand b) {
  return builder.apply(ScalarOp::DivF, get(a), get(b));
}
Value ScalarMath::fma(Operand a, Operand b, Operand c) {
  return builder.apply(ScalarOp::Fma, get(a), get(b), get(c));
}
Value ScalarMath::less(Operand a, Operand b) {
  return builder.apply(ScalarOp::LessF, get(a), get(b));
}
Value ScalarMath::select(Value condition, Operand a, Operand b) {
  return builder.apply(ScalarOp::Select, condition, get(a), get(b));
}

Value ScalarMath::polynomial(Value x, ArrayRef<float> coefficients) {
  Value sum = get(coefficients.back());
  for (float coefficient : llvm::reverse(coefficients.drop_back()))
    sum = fma(sum, x, coefficient);
  return sum;
}

Value ScalarMath::isNan(Value x) {
  if (preservesSpecials)
    return builder.apply(ScalarOp::UnequalF, x, x);
  Value magnitude =
      builder.apply(ScalarOp::And, builder.apply(ScalarOp::Bitcast, x),
                    builder.integer(INT32_MAX));
  return builder.apply(ScalarOp::LessS,
                       builder.integer(std::bit_cast<int32_t>(kInfinity)),
                       magnitude);
}

Value ScalarMath::beats(Value x, Value best) {
  return builder.apply(ScalarOp::Or, less(best, x), isNan(x));
}

Value ScalarMath::maximum(Value a, Value b) {
  return select(beats(b, a), b, a);
}

Value ScalarMath::exp(Value x) {
  // Beyond these bounds the result is 0 or infinite anyway.
  x = select(less(x, -105.0F), -105.0F, x);
  x = select(less(89.0F, x), 89.0F, x);
  // exp(x) = 2^n * exp(r), with r within log 2 / 2 of zero.
  Value n = builder.apply(ScalarOp::Floor, fma(x, kLog2E, 0.5F));
  Value r = fma(n, -kLn2Low, fma(n, -kLn2High, x));
  Value result = builder.apply(ScalarOp::Exp2, mul(r, kLog2E));
  // 2^n itself may be out of range, so it is applied in two halves.
  Value whole = builder.apply(ScalarOp::FloatToInt, select(isNan(x), 0.0F, n));
  Value half = builder.apply(ScalarOp::ShiftRightS, whole, builder.integer(1));
  for (Value exponent : {half, builder.apply(ScalarOp::SubI, whole, half)}) {
    Value biased =
        builder.apply(ScalarOp::AddI, exponent, builder.integer(127));
    result = mul(result,
                 builder.apply(ScalarOp::Bitcast,
                               builder.apply(ScalarOp::ShiftLeft, biased,
                                             builder.integer(kMantissaBits))));
  }
  return select(isNan(x), x, result);
}

/// log((1 + s) / (1 - s)) by its series, for |s| up to 1/3.
Value ScalarMath::logOfRatio(Value s) {
  return mul(
      s, polynomial(mul(s, s), {2.0F, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9,
                                2.0F / 11, 2.0F / 13, 2.0F / 15}));
}

Value ScalarMath::log(Value x) {
  // A subnormal's bits, read as an integer, are its value times 2^149.
  Value bits = builder.apply(ScalarOp::Bitcast, x);
  Value isSubnormal =
      builder.apply(ScalarOp::LessS, bits, builder.integer(1 << kMantissaBits));
  Value normal = builder.apply(
      ScalarOp::Bitcast,
      select(isSubnormal, builder.apply(ScalarOp::IntToFloat, bits), x));
  // x = 2^n * m, with m between the square roots of 1/2 and 2.
  Value lowest =
      builder.integer(std::bit_cast<int32_t>(std::numbers::sqrt2_v<float> / 2));
  Value shift = builder.integer(kMantissaBits);
  Value exponent =
      builder.apply(ScalarOp::ShiftRightS,
                    builder.apply(ScalarOp::SubI, normal, lowest), shift);
  Value m = builder.apply(
      ScalarOp::Bitcast,
      builder.apply(ScalarOp::SubI, normal,
                    builder.apply(ScalarOp::ShiftLeft, exponent, shift)));
  Value n = add(builder.apply(ScalarOp::IntToFloat, exponent),
                select(isSubnormal, -149.0F, 0.0F));
  Value result =
      fma(n, kLn2High,
          fma(n, kLn2Low, logOfRatio(div(add(m, -1.0F), add(m, 1.0F)))));

  // Integer tests and selections, which no driver may fold away.
  auto replace = [&](Value condition, Value replacement) {
    result = builder.apply(ScalarOp::Select, condition, replacement, result);
  };
  auto bitsOf = [&](float value) {
    return builder.integer(std::bit_cast<int32_t>(value));
  };
  result = builder.apply(ScalarOp::Bitcast, result);
  replace(builder.apply(ScalarOp::LessS,
                        bitsOf(std::numeric_limits<float>::max()), bits),
          bits);
  replace(builder.apply(ScalarOp::LessS, bits, bitsOf(0.0F)),
          bitsOf(std::numeric_limits<float>::quiet_NaN()));
  Value magnitude =
      builder.apply(ScalarOp::And, bits, builder.integer(INT32_MAX));
  replace(builder.apply(ScalarOp::EqualI, magnitude, bitsOf(0.0F)),
          bitsOf(-kInfinity));
  return builder.apply(ScalarOp::Bitcast, result);
}

Value ScalarMath::relu(Value x) { return maximum(get(0.0F), x); }

Value ScalarMath::prelu(Value x, Value slope) {
  return select(less(0.0F, x), x, mul(x, slope));
}

/// exp(-|x|), which lies in [0, 1].
Value ScalarMath::decay(Value x) {
  return exp(builder.apply(ScalarOp::NegF, builder.apply(ScalarOp::AbsF, x)));
}

Value ScalarMath::sigmoid(Value x) {
  Value e = decay(x);
  return div(select(less(x, 0.0F), e, 1.0F), add(e, 1.0F));
}

Value ScalarMath::logSigmoid(Value x) {
  Value e = decay(x);
  Value log1p = logOfRatio(div(e, add(e, 2.0F)));
  return builder.apply(ScalarOp::SubF, select(less(x, 0.0F), x, 0.0F), log1p);
}

/// exp(-x^2 / 2). Rounding x^2 costs as much as a plain exp2 does, so the
/// range reduction of exp() would gain nothing.
Value ScalarMath::gaussian(Value x) {
  Value exponent = mul(mul(x, x), -kLog2E / 2);
  return builder.apply(ScalarOp::Exp2,
                       select(less(-160.0F, exponent), exponent, -160.0F));
}

Value ScalarMath::normalCdf(Value x) {
  // The tail beyond |x| is gaussian(x) * t * p(t), with t = 1 / (1 + |x| / 4).
  // p is fitted for the least relative error on [0, 14.5], which is 5e-7.
  Value t = div(1.0F, fma(builder.apply(ScalarOp::AbsF, x), 0.25F, 1.0F));
  Value tail = mul(mul(gaussian(x), t),
                   polynomial(t, {0.0996502414F, 0.101102382F, 0.084723413F,
                                  0.109573558F, 0.0165161248F, 0.0698181391F,
                                  0.0490006432F, -0.0303847343F}));
  return select(less(x, 0.0F), tail,
                builder.apply(ScalarOp::SubF, get(1.0F), tail));
}

Value ScalarMath::geluLogit(Value x) {
  return mul(x, fma(mul(x, x), kGeluCubic, kGeluLinear));
}

Value ScalarMath::gelu(Value x, bool isTanh) {
  return mul(x, isTanh ? sigmoid(geluLogit(x)) : normalCdf(x));
}

Value ScalarMath::geluSlope(Value x, bool isTanh) {
  if (!isTanh) {
    constexpr auto scale =
        static_cast<float>(std::numbers::inv_sqrtpi / std::numbers::sqrt2);
    return fma(mul(gaussian(x), scale), x, normalCdf(x));
  }
  // With e = decay(u), the slope of sigmoid at u is e / (1 + e)^2. It meets
  // each factor x in turn, since x^3 can overflow where the slope is 0.
  Value logit = geluLogit(x);
  Value e = decay(logit);
  Value sum = add(e, 1.0F);
  Value scaled = mul(div(e, mul(sum, sum)), x);
  return fma(mul(mul(scaled, x), x), 3 * kGeluCubic,
             fma(scaled, kGeluLinear, sigmoid(logit)));
}
