//===- Bitcast.cpp - The bits of an element as another type ---------------===//
//
// Goes through an integer with the element's bits at its low end.
//
//===----------------------------------------------------------------------===//

#include "Bitcast.h"

using namespace mlir;
using namespace tuff;
using enum ScalarOp;

namespace {
/// The distance between the exponent biases of f32 and f16, and between those
/// of their infinities, in the place of an f32's exponent.
constexpr int64_t kRebias = (127 - 15) << 23;
constexpr int64_t kHalfInfinity = 0x7c00, kLowestNormalHalf = 0x400;
constexpr float kHalfUnit = 0x1p-24F;

struct Words {
  Value operator()(ScalarOp op, Value a, int64_t b) const {
    return builder.apply(op, a, builder.integer(b));
  }
  Value operator()(ScalarOp op, Value a, Value b = {}, Value c = {}) const {
    return builder.apply(op, a, b, c);
  }
  KernelBuilder &builder;
};
} // namespace

static Value encodeHalf(Words emit, Value x) {
  x = emit(RoundToHalf, x);
  Value bits = emit(Bitcast, x), magnitude = emit(And, bits, INT32_MAX);
  Value normal = emit(ShiftRightS, emit(SubI, magnitude, kRebias), 13);
  Value special = emit(And, emit(ShiftRightU, magnitude, 13), 0x7fff);
  Value isSubnormal = emit(LessS, normal, kLowestNormalHalf);
  Value small = emit(Select, isSubnormal, emit(AbsF, x), emit.builder.real(0));
  Value subnormal =
      emit(FloatToInt, emit(MulF, small, emit.builder.real(1 / kHalfUnit)));
  Value result =
      emit(Select, isSubnormal, subnormal,
           emit(Select, emit(LessS, normal, kHalfInfinity), normal, special));
  return emit(Or, result, emit(And, emit(ShiftRightU, bits, 16), 0x8000));
}

static Value decodeHalf(Words emit, Value bits) {
  Value magnitude = emit(And, bits, 0x7fff);
  Value normal = emit(AddI, emit(ShiftLeft, magnitude, 13), kRebias);
  Value subnormal = emit(Bitcast, emit(MulF, emit(IntToFloat, magnitude),
                                       emit.builder.real(kHalfUnit)));
  Value result =
      emit(Select, emit(LessS, magnitude, kLowestNormalHalf), subnormal,
           emit(Select, emit(LessS, magnitude, kHalfInfinity), normal,
                emit(AddI, normal, kRebias)));
  return emit(Bitcast,
              emit(Or, result, emit(ShiftLeft, emit(And, bits, 0x8000), 16)));
}

Value tuff::emitBitcast(const ScalarMath &math, Value x, Type from, Type to) {
  if (from == to)
    return x;
  Words emit{math.builder};
  if (from.isF16())
    x = encodeHalf(emit, x);
  else if (from.isBF16())
    x = emit(ShiftRightU, emit(Bitcast, emit(RoundToBFloat, x)), 16);
  else if (from.isFloat())
    x = emit(Bitcast, x);

  if (to.isF16())
    return decodeHalf(emit, x);
  if (to.isFloat())
    return emit(Bitcast, to.isBF16() ? emit(ShiftLeft, x, 16) : x);
  return math.convert(x, x.getType(), to);
}
