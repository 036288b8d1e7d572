//===- Integers.cpp - Integer arithmetic that is always defined -----------===//

#include "Integers.h"

using namespace mlir;

namespace tuff::scalar {

Bits wrap(Bits x, Type element) {
  int width = static_cast<int>(element.getIntOrFloatBitWidth());
  if (width >= 32)
    return x;
  return element.isUnsignedInteger() ? x & ((1 << width) - 1)
                                     : (x << (32 - width)) >> (32 - width);
}

static Division divideWords(Bits a, Bits b) {
  Bits quotient = a.apply<Bits>(ScalarOp::DivU, b.value);
  return {quotient, a - quotient * b};
}

/// Long division, bit by bit. The quotient takes the place of the dividend as
/// that moves into the remainder.
static Scalars divideLong(Bits a, Bits b) {
  KernelBuilder &builder = a.getBuilder();
  return builder.loop(builder.getIndexContext().constant(64),
                      {a.value, a.like(0).value},
                      [&](IndexExpr, Scalars state) -> Scalars {
                        Bits digits(*a.math, state[0]), rest(*a.math, state[1]);
                        Bits next = shiftRightUnsigned(digits, 63);
                        rest = (rest << 1) | next;
                        digits = digits << 1;
                        Truth isShort = lessUnsigned(rest, b);
                        return {select(isShort, digits, digits | 1).value,
                                select(isShort, rest, rest - b).value};
                      });
}

/// `b` is not 0.
static Division divideUnsigned(Bits a, Bits b) {
  if (!a.isWide())
    return divideWords(a, b);
  Scalars results = a.getBuilder().branch(
      (highWord(a | b) == 0).value,
      [&]() -> Scalars {
        Bits dividend = lowWord(a);
        auto [quotient, remainder] = divideWords(dividend, lowWord(b));
        return {join(quotient, 0).value, join(remainder, 0).value};
      },
      [&] { return divideLong(a, b); });
  return {Bits(*a.math, results[0]), Bits(*a.math, results[1])};
}

Division divideTruncating(Bits a, Bits b, Type element) {
  Truth isByZero = b == 0;
  Bits divisor = select(isByZero, 1, b);
  bool isSigned = !element.isUnsignedInteger();
  Bits dividend = isSigned ? abs(a) : a;
  auto [quotient, remainder] =
      divideUnsigned(dividend, isSigned ? abs(divisor) : divisor);
  if (isSigned) {
    quotient = select((a ^ divisor) < 0, -quotient, quotient);
    remainder = select(a < 0, -remainder, remainder);
  }
  return {select(isByZero, -1, quotient), select(isByZero, a, remainder)};
}

Division divideFlooring(Bits a, Bits b, Type element) {
  auto [quotient, remainder] = divideTruncating(a, b, element);
  if (element.isUnsignedInteger())
    return {quotient, remainder};
  Truth overshoots = (remainder ^ b) < 0;
  overshoots = overshoots & (remainder != 0);
  overshoots = overshoots & (b != 0);
  return {select(overshoots, quotient - 1, quotient),
          select(overshoots, remainder + b, remainder)};
}

Bits power(Bits base, Bits exponent, Type element) {
  // Squares and multiplies, in as many steps as a small exponent needs.
  KernelBuilder &builder = base.getBuilder();
  int64_t width = element.getIntOrFloatBitWidth(), fewSteps = 4;
  Bits steps = select(lessUnsigned(exponent, 1 << fewSteps),
                      lowWord(base).like(fewSteps), width);
  Scalars results = builder.loop(
      builder.bindVariable(steps.value, fewSteps, width),
      {base.like(1).value, base.value, exponent.value},
      [&](IndexExpr, Scalars state) -> Scalars {
        Bits product(*base.math, state[0]), square(*base.math, state[1]),
            rest(*base.math, state[2]);
        return {(product * select((lowWord(rest) & 1) == 0, 1, square)).value,
                (square * square).value, (rest >> 1).value};
      });
  Bits result(*base.math, results[0]);
  if (element.isUnsignedInteger())
    return result;
  // For a base of 1 or -1, the bits of a negative exponent give the right sign.
  Truth isFraction = exponent < 0;
  return select(isFraction & (abs(base) != 1), 0, result);
}

Bits shiftLeft(Bits x, Bits count, Type element) {
  int64_t width = element.getIntOrFloatBitWidth();
  Bits shifted = x << (count & (width - 1));
  return select(lessUnsigned(count, width), shifted, 0);
}

Bits shiftRight(Bits x, Bits count, Type element) {
  int64_t width = element.getIntOrFloatBitWidth();
  Truth isShort = lessUnsigned(count, width);
  Bits clamped = select(isShort, count, width - 1);
  return element.isUnsignedInteger()
             ? select(isShort, shiftRightUnsigned(x, clamped), 0)
             : x >> clamped;
}

} // namespace tuff::scalar
