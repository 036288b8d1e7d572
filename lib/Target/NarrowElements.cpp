//===- NarrowElements.cpp - Elements of 8 and 16 bits, packed in words ----===//
//
// Floats round to nearest, ties to even, on every device.
//
//===----------------------------------------------------------------------===//

#include "NarrowElements.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tuff;
using And = spirv::BitwiseAndOp;
using Or = spirv::BitwiseOrOp;
using Add = spirv::IAddOp;
using Subtract = spirv::ISubOp;
using Left = spirv::ShiftLeftLogicalOp;
using Right = spirv::ShiftRightLogicalOp;

static constexpr int64_t kInfinityBits = 0x7f800000;

static int64_t getStoredBits(Type element) {
  return std::max(element.getIntOrFloatBitWidth(), 8U);
}

bool NarrowElements::useNativeHalves() {
  if (target.hasFloat16)
    needs.features.insert(
        {"float16", "round_even_f16", "preserve_specials_f16"});
  return target.hasFloat16;
}

Value NarrowElements::encodeHalf(Value bits) {
  WordBuilder &b = builder;
  Value magnitude = b.apply<And>(bits, INT32_MAX);
  Value exponent = b.apply<Right>(magnitude, 23);

  // A normal result is the bits with the exponent rebiased, less the last 13.
  // Below 2^-14 it is the mantissa with its leading one, shifted further.
  constexpr int64_t lowestNormal = 127 - 14;
  Value isSubnormal = b.apply<spirv::ULessThanOp>(exponent, lowestNormal);
  Value mantissa = b.apply<Or>(b.apply<And>(bits, 0x7fffff), 0x800000);
  Value wide = b.select(isSubnormal, mantissa,
                        b.apply<Subtract>(magnitude, (127 - 15) << 23));
  Value shift = b.select(
      isSubnormal,
      b.apply<spirv::GLUMinOp>(
          b.apply<Subtract>(b.integer(lowestNormal + 13), exponent), 31),
      b.integer(13));
  // Adding just under a half, and one more if the result is odd, ties to even.
  Value isOdd = b.apply<And>(b.apply<Right>(wide, shift), 1);
  Value underHalf = b.apply<Right>(b.integer(INT32_MAX),
                                   b.apply<Subtract>(b.integer(32), shift));
  Value rounded =
      b.apply<Right>(b.apply<Add>(b.apply<Add>(wide, underHalf), isOdd), shift);

  Value result =
      b.select(b.apply<spirv::UGreaterThanOp>(magnitude, kInfinityBits),
               b.integer(0x7e00),
               b.apply<spirv::GLUMinOp>(rounded, /*infinity*/ 0x7c00));
  return b.apply<Or>(result, b.apply<And>(b.apply<Right>(bits, 16), 0x8000));
}

Value NarrowElements::encodeBFloat(Value bits) {
  WordBuilder &b = builder;
  Value upper = b.apply<Right>(bits, 16);
  Value rounded = b.apply<Right>(
      b.apply<Add>(b.apply<Add>(bits, 0x7fff), b.apply<And>(upper, 1)), 16);
  // A NaN keeps its upper half, and stays one even if that holds no payload.
  Value isNan = b.apply<spirv::UGreaterThanOp>(b.apply<And>(bits, INT32_MAX),
                                               kInfinityBits);
  Value isBare = b.apply<spirv::IEqualOp>(b.apply<And>(upper, 0x7f), 0);
  return b.select(isNan, b.select(isBare, b.apply<Or>(upper, 0x40), upper),
                  rounded);
}

Value NarrowElements::roundBFloat(Value value) {
  WordBuilder &b = builder;
  Value bits = b.bitcast(value, b.getI32Type());
  Value isNan = target.preservesSpecials
                    ? b.apply<spirv::FUnordNotEqualOp>(value, value)
                    : b.apply<spirv::UGreaterThanOp>(
                          b.apply<And>(bits, INT32_MAX), kInfinityBits);
  return b.select(isNan, b.integer(INT32_MAX),
                  b.apply<Add>(b.apply<Add>(bits, 0x7fff),
                               b.apply<And>(b.apply<Right>(bits, 16), 1)));
}

bool NarrowElements::isBFloat(Value value, int depth) const {
  if (Type element = origins.lookup(value).element)
    return element.isBF16();
  if (FloatAttr constant; matchPattern(value, m_Constant(&constant)))
    return constant.getValue().bitcastToAPInt().countr_zero() >= 16;
  auto select = value.getDefiningOp<arith::SelectOp>();
  return select && depth > 0 && isBFloat(select.getTrueValue(), depth - 1) &&
         isBFloat(select.getFalseValue(), depth - 1);
}

Value NarrowElements::encode(Value value, Type element) {
  if (element.isBF16() &&
      isa_and_present<arith::AddFOp, arith::SubFOp, arith::MulFOp,
                      arith::DivFOp, math::FmaOp>(value.getDefiningOp()))
    return builder.apply<Right>(roundBFloat(value), 16);
  if (element.isInteger(1))
    return builder.select(value, builder.integer(1), builder.integer(0));
  if (element.isInteger())
    return builder.apply<And>(value, (1 << getStoredBits(element)) - 1);
  Value bits = builder.bitcast(value, builder.getI32Type());
  if (element.isF16())
    return encodeHalf(bits);
  return isBFloat(value) ? builder.apply<Right>(bits, 16) : encodeBFloat(bits);
}

Value NarrowElements::repack(ValueRange values, Type element) {
  SmallVector<Origin> sources = llvm::map_to_vector(
      values, [&](Value value) { return origins.lookup(value); });
  if (llvm::any_of(sources, [&](const Origin &source) {
        return source.element != element;
      }))
    return {};
  int64_t bits = getStoredBits(element);
  bool isWhole = bits * std::ssize(sources) == 32;
  for (auto [lane, source] : llvm::enumerate(sources))
    isWhole &=
        source.word == sources[0].word && std::cmp_equal(source.lane, lane);
  if (isWhole)
    return sources[0].word;
  Value word;
  int64_t place = 0;
  for (const Origin &source : sources) {
    Value part = builder.apply<Left>(
        builder.apply<And>(
            builder.apply<Right>(source.word, source.lane * bits),
            (1 << bits) - 1),
        std::exchange(place, place + bits));
    word = word ? builder.apply<Or>(word, part) : part;
  }
  return word;
}

Value NarrowElements::packOperand(ValueRange values, Type element) {
  if (!element.isBF16())
    return pack(values, element);
  if (Value word = repack(values, element))
    return word;
  // NVIDIA's own conversion truncates. Adding half of the last place as a
  // float, unlike as an integer, leaves NaN alone.
  WordBuilder &b = builder;
  Type i32 = b.getI32Type(), f32 = b.getF32Type();
  Value half = spirv::ConstantOp::create(b, f32, b.getF32FloatAttr(0x1p-8F));
  auto raise = [&](Value value) {
    Value power =
        b.bitcast(b.apply<And>(b.bitcast(value, i32), 0xff800000), f32);
    return b.bitcast(spirv::GLFmaOp::create(b, f32, power, half, value), i32);
  };
  Value low = b.apply<Right>(raise(values[0]), 16);
  return b.apply<Or>(low, b.apply<And>(raise(values[1]), 0xffff0000));
}

Value NarrowElements::pack(ValueRange values, Type element) {
  if (Value word = repack(values, element))
    return word;
  // GLSL's own packing of halves may round either way.
  if (element.isF16() && useNativeHalves()) {
    Value high = values.size() == 2
                     ? values[1]
                     : spirv::ConstantOp::getZero(builder.getF32Type(),
                                                  builder.getLoc(), builder);
    Value halves = spirv::FConvertOp::create(
        builder, VectorType::get(2, element), builder.join({values[0], high}));
    return builder.bitcast(halves, builder.getI32Type());
  }
  Value word = encode(values.front(), element);
  for (size_t i = 1; i < values.size(); ++i)
    word = builder.apply<Or>(
        word,
        builder.apply<Left>(encode(values[i], element),
                            static_cast<int64_t>(i) * getStoredBits(element)));
  return word;
}

Values NarrowElements::unpack(Value word, Type element, int64_t count) {
  Values values = decode(word, element, count);
  // Any byte but 0 is true, yet only 1 is written.
  if (!element.isInteger(1))
    for (auto [lane, value] : llvm::enumerate(values))
      origins[value] = {word, static_cast<int64_t>(lane), element};
  return values;
}

Values NarrowElements::decode(Value word, Type element, int64_t count) {
  WordBuilder &b = builder;
  if (element.isF16()) {
    auto pair = VectorType::get(2, b.getF32Type());
    Values values =
        useNativeHalves()
            ? b.split(spirv::FConvertOp::create(
                  b, pair, b.bitcast(word, VectorType::get(2, element))))
            : b.split(spirv::GLUnpackHalf2x16Op::create(b, pair, word));
    values.truncate(count);
    return values;
  }
  Values values;
  int64_t bits = getStoredBits(element);
  for (int64_t low = 0; low < count * bits; low += bits) {
    if (element.isBF16())
      values.push_back(b.bitcast(low ? b.apply<And>(word, 0xffff0000)
                                     : b.apply<Left>(word, 16),
                                 b.getF32Type()));
    else if (element.isInteger(1))
      values.push_back(b.apply<spirv::INotEqualOp>(
          b.apply<And>(word, int64_t{0xff} << low), 0));
    else if (element.isUnsignedInteger())
      values.push_back(
          b.apply<And>(b.apply<Right>(word, low), (1 << bits) - 1));
    else
      values.push_back(b.apply<spirv::ShiftRightArithmeticOp>(
          b.apply<Left>(word, 32 - bits - low), 32 - bits));
  }
  return values;
}

Value NarrowElements::round(Value value, Type precision,
                            function_ref<Value()> getHiddenZero) {
  if (precision.isBF16())
    return isBFloat(value) ? value
                           : unpack(roundBFloat(value), precision, 2).back();
  // A driver may drop a plain conversion there and back.
  Value word = useNativeHalves() ? builder.apply<spirv::BitwiseXorOp>(
                                       pack(value, precision), getHiddenZero())
                                 : encode(value, precision);
  return unpack(word, precision, 1).front();
}
