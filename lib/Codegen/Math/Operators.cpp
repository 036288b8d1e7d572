//===- Operators.cpp - A kernel's values with C++ operators ---------------===//

#include "Operators.h"

#include <bit>
#include <cmath>

using namespace mlir;

namespace tuff::scalar {

/// Applies `op` to two operands, of which one may be a literal.
template <typename Result, typename T>
static Result combine(ScalarOp op, T a, T b) {
  T model = a.value ? a : b;
  T first = model.like(a);
  return first.template apply<Result>(op, model.like(b).value);
}

template <typename T>
static T choose(Truth condition, T a, T b) {
  T model = a.value ? a : b;
  Value first = model.like(a).value;
  return condition.apply<T>(ScalarOp::Select, first, model.like(b).value);
}

Truth operator&(Truth a, Truth b) {
  return a.apply<Truth>(ScalarOp::And, b.value);
}
Truth operator|(Truth a, Truth b) {
  return a.apply<Truth>(ScalarOp::Or, b.value);
}
Truth operator^(Truth a, Truth b) {
  return a.apply<Truth>(ScalarOp::Xor, b.value);
}
Truth operator!(Truth a) {
  return a.apply<Truth>(ScalarOp::Xor, a.getBuilder().boolean(true));
}

Bits Bits::like(Bits x) const {
  return x.value
             ? x
             : Bits(*math, getBuilder().integer(x.literal, value.getType()));
}

Bits operator+(Bits a, Bits b) { return combine<Bits>(ScalarOp::AddI, a, b); }
Bits operator-(Bits a, Bits b) { return combine<Bits>(ScalarOp::SubI, a, b); }
Bits operator-(Bits a) { return 0 - a; }
Bits operator*(Bits a, Bits b) { return combine<Bits>(ScalarOp::MulI, a, b); }
Bits operator&(Bits a, Bits b) { return combine<Bits>(ScalarOp::And, a, b); }
Bits operator|(Bits a, Bits b) { return combine<Bits>(ScalarOp::Or, a, b); }
Bits operator^(Bits a, Bits b) { return combine<Bits>(ScalarOp::Xor, a, b); }
Bits operator<<(Bits a, Bits amount) {
  return combine<Bits>(ScalarOp::ShiftLeft, a, amount);
}
Bits operator>>(Bits a, Bits amount) {
  return combine<Bits>(ScalarOp::ShiftRightS, a, amount);
}
Bits shiftRightUnsigned(Bits a, Bits amount) {
  return combine<Bits>(ScalarOp::ShiftRightU, a, amount);
}
Truth operator<(Bits a, Bits b) {
  return combine<Truth>(ScalarOp::LessS, a, b);
}
Truth operator==(Bits a, Bits b) {
  return combine<Truth>(ScalarOp::EqualI, a, b);
}
Truth operator!=(Bits a, Bits b) { return !(a == b); }
Truth lessUnsigned(Bits a, Bits b) {
  return combine<Truth>(ScalarOp::LessU, a, b);
}
Bits min(Bits a, Bits b) { return combine<Bits>(ScalarOp::MinS, a, b); }
Bits max(Bits a, Bits b) { return combine<Bits>(ScalarOp::MaxS, a, b); }
Bits abs(Bits a) { return select(a < 0, -a, a); }
Bits select(Truth condition, Bits a, Bits b) { return choose(condition, a, b); }

Bits lowWord(Bits a) {
  return a.isWide() ? a.apply<Bits>(ScalarOp::LowWord) : a;
}
Bits highWord(Bits a) {
  return a.isWide() ? a.apply<Bits>(ScalarOp::HighWord) : a;
}
Bits join(Bits low, Bits high) {
  return combine<Bits>(ScalarOp::Join, low, high);
}
Bits multiplyWords(Bits a, Bits b) {
  Bits low = a * b;
  return join(low, combine<Bits>(ScalarOp::MulHighU, a, b));
}

Real Real::like(Real x) const {
  return x.value ? x
                 : Real(*math, getBuilder().real(x.literal, value.getType()));
}

Real operator+(Real a, Real b) { return combine<Real>(ScalarOp::AddF, a, b); }
Real operator-(Real a, Real b) { return combine<Real>(ScalarOp::SubF, a, b); }
Real operator-(Real a) { return a.apply<Real>(ScalarOp::NegF); }
Real operator*(Real a, Real b) { return combine<Real>(ScalarOp::MulF, a, b); }
Real operator/(Real a, Real b) { return combine<Real>(ScalarOp::DivF, a, b); }
Real fma(Real a, Real b, Real c) {
  Value factor = a.like(b).value;
  return a.apply<Real>(ScalarOp::Fma, factor, a.like(c).value);
}
Truth operator<(Real a, Real b) {
  return combine<Truth>(ScalarOp::LessF, a, b);
}
Truth operator<=(Real a, Real b) {
  return combine<Truth>(ScalarOp::LessEqualF, a, b);
}
Truth operator==(Real a, Real b) {
  return combine<Truth>(ScalarOp::EqualF, a, b);
}
Real abs(Real x) { return x.apply<Real>(ScalarOp::AbsF); }
Real floor(Real x) { return x.apply<Real>(ScalarOp::Floor); }
Real select(Truth condition, Real a, Real b) { return choose(condition, a, b); }

Real polynomial(Real x, const Table &coefficients) {
  ArrayRef<double> terms = x.pick(coefficients);
  Real sum = terms.back();
  for (double term : llvm::reverse(terms.drop_back()))
    sum = fma(x, sum, term);
  return sum;
}

Real oddPolynomial(Real x, Real square, const Table &coefficients) {
  return fma(x, square * polynomial(square, coefficients), x);
}

Real atMost(Real x, double bound) { return select(bound < x, bound, x); }
Real atLeast(Real x, double bound) { return select(x < bound, bound, x); }

Bits toBits(Real x) { return x.apply<Bits>(ScalarOp::Bitcast); }
Real fromBits(Bits bits) { return bits.apply<Real>(ScalarOp::Bitcast); }

Real toReal(Bits word, Real like) {
  return word.apply<Real>(like.isWide() ? ScalarOp::IntToDouble
                                        : ScalarOp::IntToFloat);
}
Real unsignedToReal(Bits word, Real like) {
  return word.apply<Real>(like.isWide() ? ScalarOp::UnsignedToDouble
                                        : ScalarOp::UnsignedToFloat);
}

/// The bits of `literal` in the type of `like`.
static int64_t getBits(double literal, Real like) {
  return like.isWide() ? std::bit_cast<int64_t>(literal)
                       : std::bit_cast<int32_t>(static_cast<float>(literal));
}

static int64_t getHighWord(double literal, Real like) {
  return getBits(literal, like) >> (like.isWide() ? 32 : 0);
}

static Real withHighWord(Real x, Bits word) {
  return fromBits(x.isWide() ? join(lowWord(toBits(x)), word) : word);
}

static Bits getMagnitudeBits(Real x) { return toBits(x) & ~getBits(-0.0, x); }

/// A device that preserves NaN in f32 need not do so in f64.
static bool preservesNan(Real x) {
  return x.math->preservesSpecials && !x.isWide();
}

Truth isNan(Real x) {
  return preservesNan(x) ? x.apply<Truth>(ScalarOp::UnequalF, x.value)
                         : getBits(kInfinity, x) < getMagnitudeBits(x);
}
Truth isInfinite(Real x) {
  return getMagnitudeBits(x) == getBits(kInfinity, x);
}
Truth isFinite(Real x) {
  return highWord(getMagnitudeBits(x)) < getHighWord(kInfinity, x);
}
Truth isZero(Real x) { return getMagnitudeBits(x) == 0; }
Truth hasSignBit(Real x) { return highWord(toBits(x)) < 0; }

Real copySign(Real magnitude, Real sign) {
  Bits bit = toBits(sign) & getBits(-0.0, sign);
  return fromBits(getMagnitudeBits(sign.like(magnitude)) | bit);
}

Real keepNan(Real x, Real result) {
  return preservesNan(x) ? result : select(isNan(x), x, result);
}

Truth ifOrdered(Real a, Real b, Truth comparison) {
  return preservesNan(a) ? comparison : comparison & !(isNan(a) | isNan(b));
}

Real head(Real x) {
  return fromBits(toBits(x) & -(int64_t{1} << (x.getPrecision() + 1) / 2));
}

Real powerOfTwo(Bits exponent, Real like) {
  Bits word = (exponent << like.getExponentShift()) + getHighWord(1, like);
  return fromBits(like.isWide() ? join(0, word) : word);
}

Real scale(Real x, Bits exponent) {
  Bits half = exponent >> 1;
  Real halfway = x * powerOfTwo(half, x);
  return halfway * powerOfTwo(exponent - half, x);
}

Factors factorNormal(Real x, double lowest) {
  Bits word = highWord(toBits(x));
  Bits exponent = (word - getHighWord(lowest, x)) >> x.getExponentShift();
  return {withHighWord(x, word - (exponent << x.getExponentShift())), exponent};
}

Factors factor(Real x, double lowest) {
  // With the exponent of 1, a subnormal's digits 0.d become 1.d.
  Bits word = highWord(toBits(x));
  Truth isSubnormal = word < 1 << x.getExponentShift();
  Real lifted = withHighWord(x, word | getHighWord(1, x)) - 1;
  auto [mantissa, exponent] =
      factorNormal(select(isSubnormal, lifted, x), lowest);
  return {mantissa,
          select(isSubnormal, exponent + (1 - x.getMaxExponent()), exponent)};
}

Whole roundProduct(Real x, double multiplier) {
  // Beside this number no fraction survives, and the lowest bits count ones.
  double shifter = std::ldexp(1.5, x.getPrecision() - 1);
  Real sum = fma(x, multiplier, shifter);
  return {sum - shifter, lowWord(toBits(sum)) - getBits(shifter, x)};
}

} // namespace tuff::scalar
