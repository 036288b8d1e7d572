//===- Pointwise.cpp - Ops that map elements to elements ------------------===//
//
// One rule for each primitive op and kind of element.
//
//===----------------------------------------------------------------------===//

#include "Pointwise.h"

#include "Bitcast.h"
#include "Elemental.h"
#include "Functions.h"
#include "Integers.h"

#include "tuff/Dialect/Ops/Activation.h"
#include "tuff/Dialect/Ops/Elementwise.h"
#include "tuff/Dialect/Ops/Shape.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::scalar;

namespace {
/// Picks the rule that is listed for one op.
class Rules {
public:
  /// `element` is the type of the op's first operand.
  Rules(Operation *op, Type element) : op(op), element(element) {}

  /// `function` takes one or two of `T`, and integer results are wrapped.
  template <typename OpTy, typename T, typename Function>
  void add(Function function) {
    if (!isa<OpTy>(op))
      return;
    found = [function, element = element](Elemental &e, ArrayRef<Value> x) {
      T first(e.math, x.front()), second(e.math, x.back());
      if constexpr (std::is_invocable_v<Function, T>)
        return finish(function(first), element);
      else
        return finish(function(first, second), element);
    };
  }

  template <typename OpTy>
  void real(Real (*function)(Real)) {
    add<OpTy, Real>(function);
  }
  template <typename OpTy>
  void real(Real (*function)(Real, Real)) {
    add<OpTy, Real>(function);
  }

  using Method = Value (ScalarMath::*)(Value, Value, Type) const;
  template <typename OpTy>
  void method(Method method, bool isSwapped = false) {
    add<OpTy, Handle>([=, element = element](Handle a, Handle b) {
      if (isSwapped)
        std::swap(a, b);
      return Handle(*a.math, (a.math->*method)(a.value, b.value, element));
    });
  }

  template <typename OpTy>
  void instruction(ScalarOp instruction) {
    add<OpTy, Handle>([=](Handle a, Handle b) {
      return a.apply<Handle>(instruction, b.value);
    });
  }

  Operation *op;
  Type element;
  ScalarRule found;

private:
  static Value finish(Handle x, Type) { return x.value; }
  static Value finish(Bits x, Type element) { return wrap(x, element).value; }
};
} // namespace

static void listCommonRules(Rules &rules) {
  Type element = rules.element;
  rules.method<AddOp>(&ScalarMath::add);
  rules.method<MulOp>(&ScalarMath::mul);
  rules.method<MaximumOp>(&ScalarMath::maximum);
  rules.method<MinimumOp>(&ScalarMath::minimum);
  rules.method<EqOp>(&ScalarMath::equal);
  rules.method<LtOp>(&ScalarMath::less);
  rules.method<LeOp>(&ScalarMath::lessEqual);
  rules.method<GtOp>(&ScalarMath::less, /*isSwapped=*/true);
  rules.method<GeOp>(&ScalarMath::lessEqual, /*isSwapped=*/true);
  rules.add<NeOp, Handle>([=](Handle a, Handle b) {
    return !Truth(*a.math, a.math->equal(a.value, b.value, element));
  });
  rules.add<IsnanOp, Handle>(
      [](Handle x) { return Handle(*x.math, x.math->isNan(x.value)); });
  rules.add<CastOp, Handle>(
      [=, to = getElementType(rules.op->getResult(0))](Handle x) {
        return Handle(*x.math, x.math->convert(x.value, element, to));
      });
  rules.instruction<BitwiseAndOp>(ScalarOp::And);
  rules.instruction<BitwiseOrOp>(ScalarOp::Or);
  rules.instruction<BitwiseXorOp>(ScalarOp::Xor);
  if (isa<WhereOp>(rules.op))
    rules.found = [](Elemental &e, ArrayRef<Value> x) {
      return e.builder.apply(ScalarOp::Select, x[0], x[1], x[2]);
    };
}

static Real truncate(Real x) { return copySign(floor(abs(x)), x); }

static Real multiply(Real a, Real b) {
  return {*a.math, a.math->mul(a.value, b.value, a.value.getType())};
}

/// A driver that assumes ordinary numbers turns x - x into 0.
static Real subtract(Real a, Real b) {
  if (a.math->preservesSpecials || a.value != b.value)
    return a - b;
  return select(isFinite(a), a.like(0), kNan);
}

static Real roundHalfToEven(Real x) {
  Real nearest = x.apply<Real>(ScalarOp::RoundEven);
  // On some CPUs, lavapipe rounds an f64 tie toward zero. Half of a tie is no
  // tie, and rounds to half of the even neighbour.
  if (x.isWide())
    nearest = select(abs(nearest - x) == 0.5,
                     (x * 0.5).apply<Real>(ScalarOp::RoundEven) * 2, nearest);
  return copySign(nearest, x);
}

static StringRef getRoundingMode(Operation *op) {
  auto div = dyn_cast<DivOp>(op);
  return div ? div.getRoundingMode().value_or("") : "";
}

static void listActivationRules(Rules &rules) {
  bool isNarrow = rules.element.getIntOrFloatBitWidth() < 32;
  bool isTanh =
      TypeSwitch<Operation *, bool>(rules.op)
          .Case<GeluOp, GeluBackwardOp>([](auto gelu) { return gelu.isTanh(); })
          .Default(false);
  rules.real<ReluOp>([](Real x) { return keepNan(x, atLeast(x, 0)); });
  rules.real<SigmoidOp>(sigmoid);
  rules.real<LogSigmoidOp>(logSigmoid);
  rules.real<PreluOp>([](Real x, Real slope) {
    Real leak = x * slope;
    return select(0 < x, x, leak);
  });
  rules.add<GeluOp, Real>(
      [=](Real x) { return isTanh ? tanhGelu(x) : gelu(x, isNarrow); });
  rules.add<GeluBackwardOp, Real>([=](Real gradient, Real x) {
    return gradient * (isTanh ? tanhGeluSlope(x) : geluSlope(x, isNarrow));
  });
}

static void listFloatRules(Rules &rules) {
  rules.real<SubOp>(subtract);
  rules.real<MulOp>(multiply);
  rules.add<DivOp, Real>([mode = getRoundingMode(rules.op),
                          element = rules.element](Real a, Real b) {
    if (mode == "floor")
      return floorDivide(a, b);
    Real quotient = divide(a, b);
    if (mode != "trunc")
      return quotient;
    return truncate(
        {*a.math, a.math->convert(quotient.value, a.value.getType(), element)});
  });
  rules.real<NegOp>([](Real x) { return -x; });
  rules.real<AbsOp>(scalar::abs);
  rules.real<SignOp>([](Real x) {
    Truth hasNoSign = isZero(x);
    return select(hasNoSign | isNan(x), 0, copySign(1, x));
  });
  rules.real<RoundOp>(roundHalfToEven);
  rules.real<FloorOp>(scalar::floor);
  rules.real<CeilOp>([](Real x) { return copySign(floor(-x), x); });
  rules.real<TruncOp>(truncate);
  rules.add<IsinfOp, Real>(isInfinite);
  rules.add<IsfiniteOp, Real>(isFinite);

  rules.real<FmodOp>(scalar::fmod);
  rules.real<RemainderOp>(scalar::remainder);
  rules.real<PowOp>(scalar::pow);
  rules.real<SqrtOp>(scalar::sqrt);
  rules.real<RsqrtOp>(scalar::rsqrt);
  rules.real<HypotOp>(scalar::hypot);
  rules.real<ExpOp>(scalar::exp);
  rules.real<Exp2Op>(scalar::exp2);
  rules.real<Expm1Op>(scalar::expm1);
  rules.real<LogOp>(scalar::log);
  rules.real<Log2Op>(scalar::log2);
  rules.real<Log1pOp>(scalar::log1p);
  rules.real<ErfOp>(scalar::erf);
  rules.real<ErfcOp>(scalar::erfc);
  rules.real<SinOp>(scalar::sin);
  rules.real<CosOp>(scalar::cos);
  rules.real<TanOp>(scalar::tan);
  rules.real<AsinOp>(scalar::asin);
  rules.real<AcosOp>(scalar::acos);
  rules.real<AtanOp>(scalar::atan);
  rules.real<Atan2Op>(scalar::atan2);
  rules.real<SinhOp>(scalar::sinh);
  rules.real<CoshOp>(scalar::cosh);
  rules.real<TanhOp>(scalar::tanh);
  rules.real<AsinhOp>(scalar::asinh);
  rules.real<AcoshOp>(scalar::acosh);
  rules.real<AtanhOp>(scalar::atanh);
  listActivationRules(rules);
}

/// Booleans take these too, as far as their ops allow them.
static void listIntegerRules(Rules &rules) {
  Type element = rules.element;
  bool isSigned = !element.isUnsignedInteger();
  rules.add<SubOp, Bits>([](Bits a, Bits b) { return a - b; });
  rules.add<NegOp, Bits>([](Bits x) { return -x; });
  rules.add<AbsOp, Bits>([=](Bits x) { return isSigned ? abs(x) : x; });
  rules.add<ReluOp, Bits>([=](Bits x) { return isSigned ? max(x, 0) : x; });
  rules.add<SignOp, Bits>([=](Bits x) {
    return isSigned ? min(max(x, -1), 1) : select(x == 0, x, 1);
  });
  rules.add<DivOp, Bits>([=, mode = getRoundingMode(rules.op)](Bits a, Bits b) {
    return (mode == "floor" ? divideFlooring : divideTruncating)(a, b, element)
        .quotient;
  });
  rules.add<FmodOp, Bits>([=](Bits a, Bits b) {
    return divideTruncating(a, b, element).remainder;
  });
  rules.add<RemainderOp, Bits>(
      [=](Bits a, Bits b) { return divideFlooring(a, b, element).remainder; });
  rules.add<PowOp, Bits>([=](Bits a, Bits b) { return power(a, b, element); });
  rules.add<BitwiseLeftShiftOp, Bits>(
      [=](Bits a, Bits b) { return shiftLeft(a, b, element); });
  rules.add<BitwiseRightShiftOp, Bits>(
      [=](Bits a, Bits b) { return shiftRight(a, b, element); });
  if (element.isInteger(1))
    rules.add<BitwiseNotOp, Truth>([](Truth x) { return !x; });
  else
    rules.add<BitwiseNotOp, Bits>([](Bits x) { return x ^ -1; });

  if (isa<RoundOp, FloorOp, CeilOp, TruncOp>(rules.op))
    rules.found = [](Elemental &, ArrayRef<Value> x) { return x[0]; };
  if (isa<IsinfOp, IsfiniteOp>(rules.op))
    rules.found = [answer = isa<IsfiniteOp>(rules.op)](Elemental &e,
                                                       ArrayRef<Value>) {
      return e.builder.boolean(answer);
    };
}

ScalarRule tuff::getScalarRule(Operation *op) {
  if (!op->hasTrait<Pointwise>() && !isa<PreluOp>(op))
    return {};
  if (op->hasAttr(kernel::kUnroundedAttr) &&
      !getElementType(op->getResult(0)).isF64())
    return [](Elemental &, ArrayRef<Value> x) { return x[0]; };
  if (isa<BitcastOp>(op))
    return [op](Elemental &e, ArrayRef<Value> x) {
      return emitBitcast(e.math, x[0], getElementType(op->getOperand(0)),
                         getElementType(op->getResult(0)));
    };
  Rules rules(op, getElementType(op->getOperand(0)));
  listCommonRules(rules);
  if (rules.element.isFloat())
    listFloatRules(rules);
  else
    listIntegerRules(rules);
  return rules.found;
}

Index tuff::getOperandIndex(IndexContext &context, OpOperand &operand,
                            const Index &index) {
  Extents shape = getExtents(operand.get());
  // prelu's slopes run along the channels, axis 1, unless there is just one.
  if (isa<PreluOp>(operand.getOwner()) && operand.getOperandNumber() == 1)
    return unflatten(getVolume(shape) == 1 ? context.constant(0) : index[1],
                     shape);
  return broadcastIndex(index, shape);
}
