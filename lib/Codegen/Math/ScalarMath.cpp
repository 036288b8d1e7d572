//===- ScalarMath.cpp - Arithmetic on elements of any type ----------------===//

#include "ScalarMath.h"

#include "Integers.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::scalar;

Value ScalarMath::add(Value a, Value b, Type element) const {
  if (element.isFloat())
    return builder.apply(ScalarOp::AddF, a, b);
  if (element.isInteger(1))
    return builder.apply(ScalarOp::Or, a, b);
  return wrap(Bits(*this, a) + Bits(*this, b), element).value;
}

Value ScalarMath::mul(Value a, Value b, Type element) const {
  if (element.isFloat())
    return builder.apply(ScalarOp::MulF, a, b);
  if (element.isInteger(1))
    return builder.apply(ScalarOp::And, a, b);
  return wrap(Bits(*this, a) * Bits(*this, b), element).value;
}

Value ScalarMath::fma(Value a, Value b, Value c, Type element) const {
  return element.isFloat() ? builder.apply(ScalarOp::Fma, a, b, c)
                           : add(mul(a, b, element), c, element);
}

Value ScalarMath::isNan(Value x) const {
  return x.getType().isFloat() ? scalar::isNan({*this, x}).value
                               : builder.boolean(false);
}

Value ScalarMath::less(Value a, Value b, Type element) const {
  if (element.isFloat()) {
    Real x(*this, a), y(*this, b);
    return ifOrdered(x, y, x < y).value;
  }
  if (element.isInteger(1))
    return (Truth(*this, b) & !Truth(*this, a)).value;
  return builder.apply(
      element.isUnsignedInteger() ? ScalarOp::LessU : ScalarOp::LessS, a, b);
}

Value ScalarMath::lessEqual(Value a, Value b, Type element) const {
  if (!element.isFloat())
    return (!Truth(*this, less(b, a, element))).value;
  Real x(*this, a), y(*this, b);
  return ifOrdered(x, y, x <= y).value;
}

Value ScalarMath::equal(Value a, Value b, Type element) const {
  if (!element.isFloat())
    return builder.apply(ScalarOp::EqualI, a, b);
  Real x(*this, a), y(*this, b);
  return ifOrdered(x, y, x == y).value;
}

Value ScalarMath::beats(Value x, Value best, Type element) const {
  if (!preservesSpecials && x.getType().isF32()) {
    // A driver that assumes no NaN may merge a float comparison with the test
    // for one. As sign and magnitude, floats compare in the same order.
    auto order = [&](Value value) {
      Value bits = builder.apply(ScalarOp::Bitcast, value);
      Value sign =
          builder.apply(ScalarOp::ShiftRightS, bits, builder.integer(31));
      Value magnitude =
          builder.apply(ScalarOp::And, bits, builder.integer(INT32_MAX));
      Value key = builder.apply(
          ScalarOp::SubI, builder.apply(ScalarOp::Xor, magnitude, sign), sign);
      return builder.apply(ScalarOp::Select, isNan(value),
                           builder.integer(INT32_MAX), key);
    };
    Value held = order(best);
    return builder.apply(
        ScalarOp::Or, builder.apply(ScalarOp::LessS, held, order(x)), isNan(x));
  }
  if (!x.getType().isFloat())
    return less(best, x, element);
  Value isGreater = builder.apply(ScalarOp::LessF, best, x);
  return builder.apply(ScalarOp::Or, isGreater, isNan(x));
}

Value ScalarMath::maximum(Value a, Value b, Type element) const {
  Value picked = builder.apply(ScalarOp::Select, beats(b, a, element), b, a);
  return a.getType().isFloat() ? keepNan({*this, a}, {*this, picked}).value
                               : picked;
}

Value ScalarMath::minimum(Value a, Value b, Type element) const {
  if (!a.getType().isFloat())
    return builder.apply(ScalarOp::Select, less(b, a, element), b, a);
  Real x(*this, a), y(*this, b);
  if (!preservesSpecials)
    return keepNan(x, select({*this, beats((-y).value, (-x).value)}, y, x))
        .value;
  Truth isLess = y < x;
  return keepNan(x, select(isLess | scalar::isNan(y), y, x)).value;
}
