//===- ScalarMath.cpp - Arithmetic on elements of any type ----------------===//

#include "ScalarMath.h"

#include "Integers.h"

#include "mlir/IR/Matchers.h"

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

/// Whether a driver that assumes ordinary numbers could tell that `x` is zero.
static bool looksLikeZero(Value x, int depth = 4) {
  if (matchPattern(x, m_AnyZeroFloat()))
    return true;
  Operation *op = x.getDefiningOp();
  if (!op || depth == 0 || op->getNumOperands() == 0)
    return false;
  StringRef name = op->getName().stripDialect();
  auto isZero = [&](Value operand) {
    return looksLikeZero(operand, depth - 1);
  };
  if (name == "select")
    return llvm::all_of(op->getOperands().drop_front(), isZero);
  return llvm::is_contained({"addf", "subf", "mulf", "negf", "absf"}, name) &&
         llvm::all_of(op->getOperands(), isZero);
}

/// Such a driver turns x * 0 into 0.
static Real multiplyReals(Real a, Real b) {
  if (a.math->preservesSpecials)
    return a * b;
  if (looksLikeZero(a.value))
    std::swap(a, b);
  if (!looksLikeZero(b.value) || looksLikeZero(a.value))
    return a * b;
  return select(isFinite(a), copySign(b, fromBits(toBits(a) ^ toBits(b))),
                kNan);
}

Value ScalarMath::mul(Value a, Value b, Type element) const {
  if (element.isFloat())
    return multiplyReals({*this, a}, {*this, b}).value;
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
