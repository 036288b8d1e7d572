//===- Circular.cpp - Sine, cosine, tangent and their inverses ------------===//
//
// An angle is first reduced by whole quarter turns: with a few products if it
// is of an everyday size, and otherwise with the digits of 2 / pi.
//
//===----------------------------------------------------------------------===//

#include "Functions.h"

#include <numbers>

using namespace mlir;
using std::numbers::pi;

namespace tuff::scalar {

namespace {
/// The angle `turns` * pi / 2 + `rest`, where `rest` is within pi / 4 of zero.
/// Only the two lowest bits of `turns` count.
struct Angle {
  Real rest;
  Bits turns;
};

/// A long number, with its most significant word first.
using Words = SmallVector<Bits>;
} // namespace

/// `count` words of 2 / pi, from the bit at `position`. A word of zeros stands
/// before the point. `position` is below 32 * `span`, a power of two.
static Words readTwoOverPi(Bits position, int span, int count) {
  Words words = {position.like(0)};
  for (uint32_t word :
       ArrayRef(tables::kTwoOverPi).take_front(span + count - 1))
    words.push_back(position.like(word));
  for (int step = span / 2; step > 0; step /= 2) {
    Truth stays = (position & 32 * step) == 0;
    for (int i = 0; i < count + step; ++i)
      words[i] = select(stays, words[i], words[i + step]);
  }
  Bits shift = position & 31;
  for (int i = 0; i < count; ++i) {
    Bits next = shiftRightUnsigned(words[i + 1], 1);
    next = shiftRightUnsigned(next, 31 - shift);
    words[i] = (words[i] << shift) | next;
  }
  words.truncate(count);
  return words;
}

/// Adds `words` * `factor` to the upper end of `sum`, dropping the overflow.
static void addProduct(Words &sum, ArrayRef<Bits> words, Bits factor) {
  Bits carry = factor.like(0);
  for (size_t i = words.size(); i-- > 0;) {
    Bits total = multiplyWords(words[i], factor) + join(sum[i], 0);
    total = total + join(carry, 0);
    sum[i] = lowWord(total);
    carry = highWord(total);
  }
}

/// Payne and Hanek's reduction. The digits of 2 / pi that would add only whole
/// circles are skipped; the rest, times the mantissa, give the turns in their
/// top two bits and the fraction of a turn below.
static Angle reduceHuge(Real x) {
  int fractionBits = x.getPrecision() - 1, count = x.isWide() ? 6 : 3;
  Bits position = factorNormal(x, 1).exponent + (30 - fractionBits);
  Words window = readTwoOverPi(position, x.isWide() ? 32 : 8, count);

  int64_t leadingOne = int64_t{1} << fractionBits;
  Bits mantissa = (toBits(x) & (leadingOne - 1)) | leadingOne;
  Words product(count, position.like(0));
  addProduct(product, window, lowWord(mantissa));
  if (x.isWide())
    addProduct(product, ArrayRef(window).drop_front(), highWord(mantissa));

  // Past half a turn, the rest is counted back from the next one.
  Bits back = (product[0] << 2) >> 31;
  Real fraction = unsignedToReal(product.back() ^ back, x);
  for (int i = count - 2; i >= 0; --i) {
    Bits word = (product[i] ^ back) & (i == 0 ? (1 << 30) - 1 : -1);
    fraction = fma(fraction, 0x1p-32, unsignedToReal(word, x));
  }
  Real rest = fraction * (pi * 0x1p-31);
  rest = select(back == 0, rest, -rest);
  return {select(isFinite(x), rest, kNan), (product[0] >> 30) - back};
}

/// Reduces |x|.
static Angle reduce(Real x) {
  Real angle = abs(x);
  auto [n, turns] = roundProduct(angle, 2 / pi);
  Real rest = angle;
  for (double part : x.pick(tables::kHalfPi))
    rest = fma(n, -part, rest);

  // Below this, the products of n with the parts of pi / 2 are exact.
  Bits limit = highWord(toBits(x.like(x.isWide() ? 0x1p22 : 0x1p13)));
  Scalars everyday = {rest.value, turns.value};
  Scalars reduced = x.getBuilder().branch(
      lessUnsigned(highWord(toBits(angle)), limit).value,
      [&] { return everyday; },
      [&]() -> Scalars {
        Angle huge = reduceHuge(angle);
        return {huge.rest.value, huge.turns.value};
      });
  return {Real(*x.math, reduced[0]), Bits(*x.math, reduced[1])};
}

static Real sinNearZero(Real r) {
  return oddPolynomial(r, r * r, tables::kSin);
}

static Real cosNearZero(Real r) {
  return fma(r * r, polynomial(r * r, tables::kCos), 1);
}

static Real sinOf(Real rest, Bits turns) {
  Real sine = sinNearZero(rest), cosine = cosNearZero(rest);
  Real result = select((turns & 1) == 0, sine, cosine);
  return select((turns & 2) == 0, result, -result);
}

/// Extends an odd function from |x| to `x`.
static Real mirror(Real result, Real x) {
  return fromBits(toBits(result) ^ toBits(copySign(0, x)));
}

Real sin(Real x) {
  auto [rest, turns] = reduce(x);
  return mirror(sinOf(rest, turns), x);
}

Real cos(Real x) {
  auto [rest, turns] = reduce(x);
  return sinOf(rest, turns + 1);
}

Real tan(Real x) {
  auto [rest, turns] = reduce(x);
  Real sine = sinNearZero(rest), cosine = cosNearZero(rest);
  Truth isEven = (turns & 1) == 0;
  Real above = select(isEven, sine, -cosine);
  return mirror(above / select(isEven, cosine, sine), x);
}

/// asin |x| up to 1/2, and beyond that half of acos |x|.
static Real foldedAsin(Real x) {
  Real a = abs(x);
  Truth isSmall = a <= 0.5;
  Real half = fma(a, -0.5, 0.5);
  Real z = select(isSmall, a * a, half);
  Real result =
      oddPolynomial(select(isSmall, a, roughSqrt(half)), z, tables::kAsin);
  return keepNan(x, select(a <= 1, result, kNan));
}

Real asin(Real x) {
  Real folded = foldedAsin(x);
  return copySign(select(abs(x) <= 0.5, folded, fma(folded, -2, pi / 2)), x);
}

Real acos(Real x) {
  Real folded = foldedAsin(x);
  Real outer = select(x < 0, fma(folded, -2, pi), folded * 2);
  return select(abs(x) <= 0.5, pi / 2 - copySign(folded, x), outer);
}

/// The angle whose tangent, or cotangent if `isSteep`, is `ratio` in [0, 1].
static Real angleOf(Real ratio, Truth isSteep) {
  Real angle = oddPolynomial(ratio, ratio * ratio, tables::kAtan);
  return select(isSteep, pi / 2 - angle, angle);
}

Real atan(Real x) {
  Real a = abs(x);
  Truth isSteep = 1 < a;
  Real ratio = select(isSteep, 1 / atMost(a, 0x1p60), a);
  return keepNan(x, copySign(angleOf(ratio, isSteep), x));
}

Real atan2(Real y, Real x) {
  Real rise = abs(y), run = abs(x);
  Truth isSteep = run < rise;
  Real smaller = select(isSteep, run, rise);
  Real ratio = divide(smaller, select(isSteep, rise, run));
  ratio = select(smaller == 0, 0, select(isInfinite(smaller), 1, ratio));
  Real angle = angleOf(ratio, isSteep);
  angle = copySign(select(hasSignBit(x), pi - angle, angle), y);
  return select(isNan(x) | isNan(y), kNan, angle);
}

} // namespace tuff::scalar
