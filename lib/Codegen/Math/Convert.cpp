//===- Convert.cpp - Casts between element types --------------------------===//
//
// A cast to a float rounds once. Where it has to pass through f32, that step
// rounds "to odd": it truncates, and sets the last bit if anything was lost, so
// that the final rounding still sees on which side of a tie the number lies.
//
//===----------------------------------------------------------------------===//

#include "Integers.h"

#include "tuff/Kernel/Ops.h"

#include <cmath>

using namespace mlir;
using namespace tuff;
using namespace tuff::scalar;

static Real truncateToOdd(Real x) {
  // The largest f32 is infinite in both narrow types. Beyond it, lavapipe's
  // conversion on to f16 gives NaN.
  constexpr double kLargest = std::numeric_limits<float>::max();
  x = keepNan(x, atLeast(atMost(x, kLargest), -kLargest));
  // On the bits, since a driver may drop a conversion there and back.
  constexpr int kLastPlace = 1 << (53 - 24);
  Bits low = lowWord(toBits(x));
  Bits kept = low & -kLastPlace;
  low = select(kept == low, kept, kept | kLastPlace);
  return fromBits(join(low, highWord(toBits(x))))
      .apply<Real>(ScalarOp::TruncateF);
}

/// The unsigned `x` as an f32, after cutting it to `digits` bits, to odd.
static Real toFloatByOdd(Bits x, int digits, Real like) {
  Bits zeros = highWord(x).apply<Bits>(ScalarOp::LeadingZeros);
  if (x.isWide())
    zeros = select(zeros == 32,
                   lowWord(x).apply<Bits>(ScalarOp::LeadingZeros) + 32, zeros);
  Bits shift = max((x.isWide() ? 64 : 32) - digits - zeros, 0);
  Bits kept = shiftRightUnsigned(x, shift);
  Bits word = select((kept << shift) == x, lowWord(kept), lowWord(kept) | 1);
  Real result = unsignedToReal(word, like);
  return result * powerOfTwo(shift, like);
}

/// `like` has the scalar type of `to`. A narrow result is yet to be rounded.
static Real integerToFloat(Bits x, Type from, Type to, Real like) {
  bool isSigned = !from.isUnsignedInteger();
  auto convertWord = isSigned ? toReal : unsignedToReal;
  // What f32 rounds is infinite in f16 anyway.
  if (!x.isWide() && !(to.isBF16() && from.isInteger(32)))
    return convertWord(x, like);
  if (like.isWide()) {
    Real high = convertWord(highWord(x), like);
    return fma(high, 0x1p32, unsignedToReal(lowWord(x), like));
  }
  Real size = toFloatByOdd(isSigned ? abs(x) : x, to.isF32() ? 32 : 24, like);
  return isSigned ? select(x < 0, -size, size) : size;
}

/// `x` lies within the range of the type.
static Bits truncateToInteger(Real x, Type to) {
  bool isSigned = !to.isUnsignedInteger();
  if (!to.isInteger(64))
    return x.apply<Bits>(isSigned ? ScalarOp::FloatToInt
                                  : ScalarOp::FloatToUnsigned);
  Real high = floor(abs(x) * 0x1p-32);
  Bits low = fma(high, -0x1p32, abs(x)).apply<Bits>(ScalarOp::FloatToUnsigned);
  Bits size = join(low, high.apply<Bits>(ScalarOp::FloatToUnsigned));
  return isSigned ? select(x < 0, -size, size) : size;
}

static Bits floatToInteger(Real x, Type to) {
  bool isSigned = !to.isUnsignedInteger();
  int digits = static_cast<int>(to.getIntOrFloatBitWidth()) - isSigned;
  double end = std::ldexp(1, digits);
  Truth isTooLarge = ifOrdered(x, x, end <= x);
  Real clamped = atLeast(x, isSigned ? -end : 0);
  Bits result =
      truncateToInteger(select(isTooLarge | isNan(x), 0, clamped), to);
  return select(isTooLarge, static_cast<int64_t>(llvm::maxUIntN(digits)),
                result);
}

static Bits integerToInteger(Bits x, Type from, Type to) {
  if (!to.isInteger(64))
    return wrap(lowWord(x), to);
  if (x.isWide())
    return x;
  return x.apply<Bits>(from.isUnsignedInteger() ? ScalarOp::ExtendU
                                                : ScalarOp::ExtendS);
}

static Real floatToFloat(Real x, Type to) {
  if (x.isWide() == to.isF64())
    return x;
  if (to.isF64())
    return x.apply<Real>(ScalarOp::ExtendF);
  if (!to.isF32())
    return truncateToOdd(x);
  // Looking at the bits keeps a driver from dropping this conversion together
  // with a later one back to f64.
  Real rounded = x.apply<Real>(ScalarOp::TruncateF);
  return select(isNan(rounded), kNan, rounded);
}

Value ScalarMath::convert(Value x, Type from, Type to) const {
  Type type = kernel::getScalarType(to);
  if (from.isInteger(1)) {
    Value one = to.isFloat() ? builder.real(1, type) : builder.integer(1, type);
    return builder.apply(ScalarOp::Select, x, one, builder.zero(type));
  }
  if (to.isInteger(1))
    return (from.isFloat() ? !isZero({*this, x}) : Bits(*this, x) != 0).value;
  if (!to.isFloat())
    return (from.isFloat() ? floatToInteger({*this, x}, to)
                           : integerToInteger({*this, x}, from, to))
        .value;

  Real result = from.isFloat() ? floatToFloat({*this, x}, to)
                               : integerToFloat({*this, x}, from, to,
                                                {*this, builder.zero(type)});
  if (to == type)
    return result.value;
  return builder.apply(to.isF16() ? ScalarOp::RoundToHalf
                                  : ScalarOp::RoundToBFloat,
                       result.value);
}
