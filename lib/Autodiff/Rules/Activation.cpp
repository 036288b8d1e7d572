//===- Activation.cpp - Gradients of activations --------------------------===//
//
// An activation has a rule where its decomposition would split the gradient at
// a kink, overflow on the way, or cost more.
//
//===----------------------------------------------------------------------===//

#include "Pointwise.h"

#include <numbers>

using namespace mlir;
using namespace tuff;
using namespace tuff::autodiff;
using namespace std::numbers;
using V = const Unary &;

/// Gives the operand the op `name` of the gradient and `saved`.
static void callBackward(Backward &pass, StringRef name, const Tensor &saved,
                         Settings settings = {}) {
  pass.add(pass.operand(0), pass.grad().combine(name, saved, settings));
}

static Tensor curvatureOfGelu(const Tensor &input, bool isTanh) {
  // Beyond this it is 0 in f64, and the powers below could overflow.
  Tensor x = input.clamp(-40, 40), square = x.square();
  if (!isTanh)
    return (square * -0.5).exp() * (2 - square) * (inv_sqrtpi / sqrt2);
  // With t = tanh(u), that of x (1 + t) / 2 is
  // (1 - t^2) (u' + x (u'' / 2 - t u'^2)).
  constexpr double scale = sqrt2 * inv_sqrtpi, cubic = 0.044715 * scale;
  Tensor t = (x * (square * cubic + scale)).apply("tanh");
  Tensor slope = square * (3 * cubic) + scale;
  return (1 - t.square()) *
         (slope + x * (x * (3 * cubic) - t * slope.square()));
}

static void geluBackward(Backward &pass) {
  auto form = pass.op()->getAttrOfType<StringAttr>("approximate");
  Tensor dy = pass.operand(0), x = pass.operand(1), grad = pass.grad();
  pass.add(dy, grad.combine("gelu_backward", x, {{"approximate", form}}));
  if (pass.wants(x))
    pass.add(x, grad.widen() * dy.widen() *
                    curvatureOfGelu(x.widen(), form.getValue() == "tanh"));
}

static Tensor passBetween(const Tensor &x, double low, double high,
                          const Tensor &gradient) {
  return where(x <= low || x >= high, 0, gradient);
}

static Tensor leakyRelu(V v) {
  double slope = v.clause("negative_slope");
  return where((slope >= 0 ? v.y : v.x) > 0, v.dy, v.dy * slope);
}

static void prelu(Backward &pass) {
  Tensor x = pass.operand(0), weight = pass.operand(1),
         dy = pass.grad().widen();
  // The slopes lie along axis 1.
  Sizes shape(x.rank(), 1);
  if (x.rank() > 1)
    shape[1] = weight.numel();
  pass.add(x, where(x > 0, dy, dy * weight.widen().reshape(shape)));

  Dims shared;
  for (int64_t axis : llvm::seq(x.rank()))
    if (shape[axis] == 1)
      shared.push_back(axis);
  pass.add(weight,
           where(x > 0, 0, dy * x.widen()).sum(shared).reshape(weight.shape()));
}

static Tensor hardsigmoid(V v) {
  double alpha = v.clause("alpha"), beta = v.clause("beta");
  if (alpha == 0)
    return {};
  double zero = -beta / alpha, one = (1 - beta) / alpha;
  return where(v.x > std::min(zero, one) && v.x < std::max(zero, one),
               v.dy * alpha, 0);
}

static Tensor hardswish(V v) {
  Tensor inner = v.dy * (v.x * (1.0 / 3) + 0.5);
  return where(v.x <= -3, 0, where(v.x < 3, inner, v.dy));
}

/// The gradient of `x > 0 ? x : factor / rate * (exp(rate * x) - 1)`.
static Tensor elu(V v, double factor, double rate = 1) {
  // The side that is not taken stays finite, for the next derivative's sake.
  Tensor below = (where(v.x < 0, v.x, 0) * rate).exp() * factor;
  return v.dy * where(v.x <= 0, below, 1);
}

static Tensor softplus(V v) {
  Tensor scaled = v.x * v.clause("beta");
  return where(scaled > v.clause("threshold"), v.dy,
               v.dy * scaled.apply("sigmoid"));
}

static Tensor silu(V v) {
  Tensor gate = v.x.apply("sigmoid");
  return v.dy * (gate * (1 + v.x * (1 - gate)));
}

static Tensor mish(V v) {
  Tensor gate = (-(-v.x).apply("log_sigmoid")).apply("tanh");
  return v.dy * (gate + v.x * v.x.apply("sigmoid") * (1 - gate.square()));
}

void autodiff::addActivationRules(Rules &rules) {
  rules.add("relu", [](Backward &pass) {
    callBackward(pass, "threshold_backward", pass.result(), {{"threshold", 0}});
  });
  rules.add("threshold", [](Backward &pass) {
    callBackward(pass, "threshold_backward", pass.operand(0),
                 {{"threshold", pass.op()->getAttr("threshold")}});
  });
  rules.add("gelu", [](Backward &pass) {
    callBackward(pass, "gelu_backward", pass.operand(0),
                 {{"approximate", pass.op()->getAttr("approximate")}});
  });
  rules.add("gelu_backward", geluBackward);
  rules.add("prelu", prelu);
  rules.add("sigmoid", [](Backward &pass) {
    callBackward(pass, "sigmoid_backward", pass.result());
  });
  rules.add("log_sigmoid", [](Backward &pass) {
    callBackward(pass, "log_sigmoid_backward", pass.operand(0));
  });

  auto add = [&](StringRef name, Tensor (*formula)(V)) {
    addUnary(rules, name, formula);
  };
  add("relu6", [](V v) { return passBetween(v.y, 0, 6, v.dy); });
  add("hardtanh", [](V v) {
    return passBetween(v.x, v.clause("min_val"), v.clause("max_val"), v.dy);
  });
  add("leaky_relu", leakyRelu);
  add("hardsigmoid", hardsigmoid);
  add("hardswish", hardswish);
  add("elu", [](V v) { return elu(v, v.clause("alpha")); });
  add("celu", [](V v) { return elu(v, 1, 1 / v.clause("alpha")); });
  add("selu",
      [](V v) { return elu(v, 1.6732632423543772) * 1.0507009873554805; });
  add("softplus", softplus);
  add("silu", silu);
  add("mish", mish);
  add("softsign", [](V v) { return v.dy / (v.x.abs() + 1).square(); });
  add("tanhshrink", [](V v) { return v.dy * v.x.apply("tanh").square(); });
}
