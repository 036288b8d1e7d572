//===- Elementwise.cpp - Gradients of arithmetic --------------------------===//
//
// At kinks, ties, zeros and infinities these give what PyTorch's do.
//
//===----------------------------------------------------------------------===//

#include "Pointwise.h"

#include <numbers>

using namespace mlir;
using namespace tuff;
using namespace tuff::autodiff;
using std::numbers::ln2;

namespace {
/// An op's operands, its result and the result's gradient, in at least f32.
struct Binary {
  Tensor a, b, y, dy;
};
using Partial = Tensor (*)(const Binary &);
} // namespace

static void giveBinary(Backward &pass, Partial first, Partial second) {
  Binary values{pass.operand(0).widen(), pass.operand(1).widen(),
                pass.result().widen(), pass.grad().widen()};
  for (auto [operand, partial] :
       llvm::zip_equal(pass.op()->getOperands(), std::array{first, second}))
    if (pass.wants(operand))
      pass.add(operand, partial(values));
}

static void addBinary(Rules &rules, StringRef name, Partial first,
                      Partial second) {
  rules.add(name, [=](Backward &pass) { giveBinary(pass, first, second); });
}

static void divide(Backward &pass) {
  // A rounded quotient is flat.
  if (!pass.op()->hasAttr("rounding_mode"))
    giveBinary(
        pass, [](const Binary &v) { return v.dy / v.b; },
        [](const Binary &v) { return -v.dy * (v.a / v.b / v.b); });
}

static Tensor powByBase(const Binary &v) {
  // An exponent of 0 gives 0 even at a base of 0, in later derivatives too.
  Tensor isFlat = v.b == 0;
  Tensor power = v.a.combine("pow", where(isFlat, 0, v.b - 1));
  return where(isFlat, 0, v.dy * (v.b * power));
}

static Tensor powByExponent(const Binary &v) {
  Tensor isFlat = v.a == 0 && v.b >= 0;
  return v.dy * where(isFlat, 0, v.y * where(isFlat, 1, v.a).log());
}

/// Returns `dy * side / (a^2 + b^2)`, or 0 at the origin.
static Tensor overSquaredLength(const Binary &v, const Tensor &side) {
  Tensor length = v.a.combine("hypot", v.b);
  return where(length == 0, 0, v.dy * (side / length / length));
}

/// A tie shares the gradient evenly, and NaN gives both sides all of it.
static Tensor unlessBeaten(const Binary &v, const Tensor &isBeaten) {
  return where(isBeaten, 0, where(v.a == v.b, v.dy * 0.5, v.dy));
}

static void clamp(Backward &pass) {
  Tensor x = pass.operand(0), low = pass.operand(1), high = pass.operand(2);
  Tensor dy = pass.grad();
  pass.add(x, where(x >= low && x <= high, dy, 0));
  pass.add(low, where(x < low && low < high, dy, 0));
  pass.add(high, where(x > high || high < low, dy, 0));
}

static void choose(Backward &pass) {
  Tensor condition = pass.operand(0), dy = pass.grad();
  pass.add(pass.operand(1), where(condition, dy, 0));
  pass.add(pass.operand(2), where(condition, 0, dy));
}

static void addBinaryRules(Rules &rules) {
  using V = const Binary &;
  Partial whole = [](V v) { return v.dy; };
  addBinary(rules, "sub", whole, [](V v) { return -v.dy; });
  addBinary(
      rules, "mul", [](V v) { return v.dy * v.b; },
      [](V v) { return v.dy * v.a; });
  rules.add("div", divide);
  addBinary(rules, "remainder", whole, [](V v) {
    return -v.dy * v.a.combine("div", v.b, {{"rounding_mode", "floor"}});
  });
  addBinary(rules, "fmod", whole, [](V v) {
    return -v.dy * v.a.combine("div", v.b, {{"rounding_mode", "trunc"}});
  });
  addBinary(rules, "pow", powByBase, powByExponent);
  addBinary(
      rules, "hypot",
      [](V v) { return v.dy * (v.a / v.a.combine("hypot", v.b)); },
      [](V v) { return v.dy * (v.b / v.a.combine("hypot", v.b)); });
  addBinary(
      rules, "atan2", [](V v) { return overSquaredLength(v, v.b); },
      [](V v) { return overSquaredLength(v, -v.a); });
  addBinary(
      rules, "maximum", [](V v) { return unlessBeaten(v, v.a < v.b); },
      [](V v) { return unlessBeaten(v, v.a > v.b); });
  addBinary(
      rules, "minimum", [](V v) { return unlessBeaten(v, v.a > v.b); },
      [](V v) { return unlessBeaten(v, v.a < v.b); });
  addBinary(
      rules, "clamp_min", [](V v) { return where(v.a >= v.b, v.dy, 0); },
      [](V v) { return where(v.a < v.b, v.dy, 0); });
  addBinary(
      rules, "clamp_max", [](V v) { return where(v.a <= v.b, v.dy, 0); },
      [](V v) { return where(v.a > v.b, v.dy, 0); });
}

/// Returns `1 - x^2`, which this form keeps accurate near 1.
static Tensor oneLessSquare(const Tensor &x) { return (1 - x) * (1 + x); }

static Tensor slopeOfErf(const Tensor &x) {
  return (-x.square()).exp() * (2 * std::numbers::inv_sqrtpi);
}

static void addUnaryRules(Rules &rules) {
  using V = const Unary &;
  auto add = [&](StringRef name, Tensor (*formula)(V)) {
    addUnary(rules, name, formula);
  };
  add("neg", [](V v) { return -v.dy; });
  add("abs", [](V v) { return v.dy * v.x.apply("sign"); });
  add("square", [](V v) { return v.dy * (v.x * 2); });
  add("reciprocal", [](V v) { return -v.dy * v.y.square(); });
  add("sqrt", [](V v) { return v.dy / (v.y * 2); });
  add("rsqrt", [](V v) { return v.dy * -0.5 * (v.y.square() * v.y); });
  add("exp", [](V v) { return v.dy * v.y; });
  add("exp2", [](V v) { return v.dy * v.y * ln2; });
  add("expm1", [](V v) { return v.dy * v.x.exp(); });
  add("log", [](V v) { return v.dy / v.x; });
  add("log2", [](V v) { return v.dy / (v.x * ln2); });
  add("log1p", [](V v) { return v.dy / (v.x + 1); });
  add("erf", [](V v) { return v.dy * slopeOfErf(v.x); });
  add("erfc", [](V v) { return -v.dy * slopeOfErf(v.x); });
  add("sin", [](V v) { return v.dy * v.x.cos(); });
  add("cos", [](V v) { return v.dy * -v.x.sin(); });
  add("tan", [](V v) { return v.dy * (1 + v.y.square()); });
  add("asin", [](V v) { return v.dy * oneLessSquare(v.x).rsqrt(); });
  add("acos", [](V v) { return -v.dy * oneLessSquare(v.x).rsqrt(); });
  add("atan", [](V v) { return v.dy / (v.x.square() + 1); });
  add("sinh", [](V v) { return v.dy * v.x.apply("cosh"); });
  add("cosh", [](V v) { return v.dy * v.x.apply("sinh"); });
  add("tanh", [](V v) { return v.dy * oneLessSquare(v.y); });
  add("asinh", [](V v) { return v.dy * (v.x.square() + 1).rsqrt(); });
  add("acosh", [](V v) { return v.dy * (0 - oneLessSquare(v.x)).rsqrt(); });
  add("atanh", [](V v) { return v.dy / oneLessSquare(v.x); });
}

void autodiff::addElementwiseRules(Rules &rules) {
  addBinaryRules(rules);
  addUnaryRules(rules);
  rules.add("clamp", clamp);
  rules.add("where", choose);
  rules.add({"add", "cast", "watch"}, [](Backward &pass) {
    Tensor gradient = pass.grad();
    for (Value operand : pass.op()->getOperands())
      pass.add(operand, gradient);
  });
  rules.addConstant({"ceil", "detach", "floor", "round", "sign", "trunc"});
}
