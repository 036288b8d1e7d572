//===- NarrowFormats.cpp - The formats of codes and scales ----------------===//
//
// A normal narrow float is the leading bits of an f32 with another exponent
// bias, and a subnormal one counts steps of a fixed size.
//
//===----------------------------------------------------------------------===//

#include "NarrowFormats.h"

#include "AxisViews.h"

#include <cfloat>
#include <cmath>

using namespace mlir;
using namespace tuff;

using Kind = NarrowFormat::Kind;
using Specials = NarrowFormat::Specials;

static constexpr int kF32MantissaBits = 23;
static constexpr int kF32MinExponent = -126;

static constexpr NarrowFormat kFormats[] = {
    {"i8", Kind::Signed, 8, 127},
    {"i4", Kind::Signed, 4, 7},
    {"i2", Kind::Signed, 2, 1},
    {"ui8", Kind::Unsigned, 8, 255},
    {"ui4", Kind::Unsigned, 4, 15},
    {"ui2", Kind::Unsigned, 2, 3},
    {"e4m3", Kind::Float, 8, 448, 3, -6, Specials::Nan},
    {"e5m2", Kind::Float, 8, 57344, 2, -14, Specials::InfinityAndNan},
    {"e2m1", Kind::Float, 4, 6, 1, 0},
    {"f32", Kind::Float, 32, FLT_MAX, 23, -126, Specials::InfinityAndNan},
    {"f16", Kind::Float, 16, 65504, 10, -14, Specials::InfinityAndNan},
    {"bf16", Kind::Float, 16, 0x1.fep127, 7, -126, Specials::InfinityAndNan},
    {"ue8m0", Kind::UnsignedFloat, 8, 0x1p127, 0, -126, Specials::Nan},
    {"ue4m3", Kind::UnsignedFloat, 7, 448, 3, -6, Specials::Nan},
};

const NarrowFormat &NarrowFormat::get(StringRef name) {
  return *llvm::find_if(kFormats, [&](const NarrowFormat &format) {
    return format.name == name;
  });
}

double NarrowFormat::getLowest() const {
  if (kind == Kind::Signed)
    return -highest - 1;
  return kind == Kind::Float ? -highest : 0;
}

Type NarrowFormat::getStorageType(MLIRContext *context) const {
  Builder types(context);
  if (bits == 32)
    return types.getF32Type();
  if (bits == 16)
    return name == "f16" ? types.getF16Type() : types.getBF16Type();
  return kind == Kind::Signed ? types.getI8Type()
                              : types.getIntegerType(8, /*isSigned=*/false);
}

/// Returns the bits of a float's code other than its sign, all set.
static int getMagnitudeMask(const NarrowFormat &format) {
  return (1 << (format.bits - (format.kind == Kind::Float ? 1 : 0))) - 1;
}

/// Returns by how much the bits of an f32 exceed a code that is aligned to
/// them.
static int getBiasGap(const NarrowFormat &format) {
  return (format.minExponent - kF32MinExponent) << kF32MantissaBits;
}

static Tensor encodeMagnitude(const NarrowFormat &format, const Tensor &values,
                              bool roundsUp) {
  Type i32 = values.builder().i32();
  Tensor isNan = values != values;
  Tensor size = where(isNan, 0, values.abs().minimum(format.highest));

  // Adding to the bits that are dropped carries into those that stay.
  int dropped = kF32MantissaBits - format.mantissaBits;
  int below = (1 << dropped) - 1;
  Tensor aligned = size.bitcast(i32) - getBiasGap(format);
  Tensor carried = roundsUp ? aligned + below
                            : aligned + below / 2 + ((aligned >> dropped) & 1);
  Tensor codes = carried >> dropped;

  if (format.minExponent > kF32MinExponent) {
    double normal = std::ldexp(1.0, format.minExponent);
    Tensor steps =
        size.minimum(normal) * (std::ldexp(1.0, format.mantissaBits) / normal);
    steps = roundsUp ? -(-steps).floor() : steps.round();
    codes = where(size < normal, steps.cast(i32), codes);
  }
  if (format.specials == Specials::None)
    return codes;
  return where(isNan, getMagnitudeMask(format), codes);
}

Tensor NarrowFormat::encode(const Tensor &values) const {
  Tensor isNegative =
      values.bitcast(values.builder().i32()) < 0 && values == values;
  Tensor codes = encodeMagnitude(*this, values, /*roundsUp=*/false);
  return where(isNegative, codes | (1 << (bits - 1)), codes);
}

Tensor NarrowFormat::decode(const Tensor &codes) const {
  Type f32 = codes.builder().f32();
  int mask = getMagnitudeMask(*this);
  Tensor size = codes & mask;
  Tensor normal =
      ((size << (kF32MantissaBits - mantissaBits)) + getBiasGap(*this))
          .bitcast(f32);
  // A format without a mantissa has no zero: its code 0 is one more halving.
  Tensor subnormal =
      mantissaBits == 0
          ? normal.scalarLike(std::ldexp(1.0, minExponent - 1))
          : size.cast(f32) * std::ldexp(1.0, minExponent - mantissaBits);
  Tensor values = where(size < (1 << mantissaBits), subnormal, normal);

  if (specials == Specials::Nan)
    values = where(size == mask, NAN, values);
  if (specials == Specials::InfinityAndNan) {
    int infinity = mask >> mantissaBits << mantissaBits;
    values =
        where(size > infinity, NAN, where(size == infinity, INFINITY, values));
  }
  return kind == Kind::Float ? where(codes > mask, -values, values) : values;
}

Tensor NarrowFormat::storeScale(const Tensor &scale) const {
  if (bits == 32)
    return scale.minimum(highest);
  Type storage = getStorageType(scale.type().getContext());
  return encodeMagnitude(*this, scale, /*roundsUp=*/true)
      .cast(scale.builder().ui(storage.getIntOrFloatBitWidth()))
      .bitcast(storage);
}

Tensor NarrowFormat::loadScale(const Tensor &stored) const {
  const TensorBuilder &b = stored.builder();
  return stored.isFloat() ? stored.cast(b.f32()) : decode(stored.cast(b.i32()));
}

/// Returns the lowest bit of each code in a word, as a column.
static Tensor getFieldStarts(const TensorBuilder &b, int bits,
                             int64_t wordBits) {
  return b.iota({wordBits / bits, 1}, 0, b.i32()) * bits;
}

Tensor tuff::packCodes(const Tensor &codes, int64_t dim, int bits,
                       int wordBits) {
  const TensorBuilder &b = codes.builder();
  Tensor fields = splitAxis(codes & ((1 << bits) - 1), dim, wordBits / bits);
  Tensor words = (fields << getFieldStarts(b, bits, wordBits)).sum(2);
  return restoreAxes(words, codes.shape(), dim).cast(b.ui(wordBits));
}

Tensor tuff::unpackCodes(const Tensor &words, int64_t dim, int bits,
                         bool isSigned) {
  const TensorBuilder &b = words.builder();
  Tensor wide = isolateAxis(words, dim).cast(b.i32()).unsqueeze(2);
  Tensor start =
      getFieldStarts(b, bits, words.elementType().getIntOrFloatBitWidth());
  Tensor codes = isSigned ? (wide << (32 - bits - start)) >> (32 - bits)
                          : (wide >> start) & ((1 << bits) - 1);
  return restoreAxes(codes.flatten(1, 2), words.shape(), dim);
}
