//===- Activation.cpp - Activation functions on the host ------------------===//
//
// The softmax family has its own loops, so that they check its decomposition.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Activation.h"

#include "Evaluate.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace tuff;
using namespace tuff::reference;

static double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

static double logSigmoid(double x) {
  return std::min(x, 0.0) - std::log1p(std::exp(-std::abs(x)));
}

namespace {
/// gelu(x) is x times a gate that rises from 0 to 1.
struct Gate {
  double value, slope;
};
} // namespace

static Gate getGeluGate(double x, bool isTanh) {
  using std::numbers::sqrt2;
  constexpr double kSqrtTwoOverPi = sqrt2 * std::numbers::inv_sqrtpi;
  if (!isTanh)
    return {std::erfc(-x / sqrt2) / 2,
            std::exp(-x * x / 2) * kSqrtTwoOverPi / 2};

  // (1 + tanh(u)) / 2 is sigmoid(2u), which keeps its digits far below 0.
  constexpr double kCubic = 0.044715;
  double u = kSqrtTwoOverPi * (x + kCubic * x * x * x);
  double du = kSqrtTwoOverPi * (1 + 3 * kCubic * x * x);
  double gate = sigmoid(2 * u);
  return {gate, 2 * du * gate * sigmoid(-2 * u)};
}

static Evaluation evaluateRelu(Operation *op, Operands operands) {
  const HostTensor &input = *operands[0];
  if (input.isFloat())
    return mapUnary(op, operands, [](double x) { return x < 0 ? 0 : x; });
  std::vector<int64_t> values = input.toIntegers();
  for (int64_t &x : values)
    x = x < 0 && !input.isUnsigned() ? 0 : x;
  return wrapToResult(op, values);
}

static Evaluation evaluatePrelu(Operation *op, Operands operands) {
  std::vector<double> values = operands[0]->toDoubles();
  std::vector<double> slopes = operands[1]->toDoubles();
  ArrayRef<int64_t> shape = operands[0]->getShape();
  SmallVector<int64_t> slopeShape(shape.size(), 1);
  if (shape.size() > 1)
    slopeShape[1] = std::ssize(slopes);
  forEachBroadcast(shape, slopeShape, [&](int64_t offset, int64_t channel) {
    if (values[offset] <= 0)
      values[offset] *= slopes[channel];
  });
  return roundToResult(op, values);
}

/// Returns log(softmax(`sign` * input)) along `dim`.
static std::vector<double> logSoftmax(const HostTensor &input, int64_t dim,
                                      double sign) {
  ArrayRef<int64_t> shape = input.getShape();
  SmallVector<int64_t> sliceShape(shape);
  if (!shape.empty())
    sliceShape[dim < 0 ? dim + std::ssize(shape) : dim] = 1;
  int64_t slices = ShapedType::getNumElements(sliceShape);

  // A NaN need not win the maximum: it spoils its slice through the sum.
  std::vector<double> values = input.toDoubles();
  std::vector<double> maxima(slices, -HUGE_VAL);
  // Wider than f64, so that a long slice is as accurate as a short one.
  std::vector<long double> sums(slices);
  forEachBroadcast(shape, sliceShape, [&](int64_t offset, int64_t slice) {
    values[offset] *= sign;
    maxima[slice] = std::max(maxima[slice], values[offset]);
  });
  forEachBroadcast(shape, sliceShape, [&](int64_t offset, int64_t slice) {
    values[offset] -= maxima[slice];
    sums[slice] += std::exp(values[offset]);
  });
  forEachBroadcast(shape, sliceShape, [&](int64_t offset, int64_t slice) {
    values[offset] -= std::log(static_cast<double>(sums[slice]));
  });
  return values;
}

static std::vector<double> softmax(const HostTensor &input, int64_t dim,
                                   double sign) {
  std::vector<double> values = logSoftmax(input, dim, sign);
  for (double &value : values)
    value = std::exp(value);
  return values;
}

namespace tuff::reference {
Evaluation evaluateActivation(Operation *op, Operands operands) {
  if (isa<ReluOp>(op))
    return evaluateRelu(op, operands);
  if (isa<SigmoidOp>(op))
    return mapUnary(op, operands, sigmoid);
  if (isa<LogSigmoidOp>(op))
    return mapUnary(op, operands, logSigmoid);
  if (auto gelu = dyn_cast<GeluOp>(op))
    return mapUnary(op, operands, [isTanh = gelu.isTanh()](double x) {
      return x * getGeluGate(x, isTanh).value;
    });
  if (auto backward = dyn_cast<GeluBackwardOp>(op))
    return mapBinary(op, operands,
                     [isTanh = backward.isTanh()](double gradient, double x) {
                       Gate gate = getGeluGate(x, isTanh);
                       return gradient * (gate.value + x * gate.slope);
                     });
  if (isa<PreluOp>(op))
    return evaluatePrelu(op, operands);
  if (auto typed = dyn_cast<SoftmaxOp>(op))
    return roundToResult(op, softmax(*operands[0], typed.getDim(), 1));
  if (auto typed = dyn_cast<SoftminOp>(op))
    return roundToResult(op, softmax(*operands[0], typed.getDim(), -1));
  if (auto typed = dyn_cast<LogSoftmaxOp>(op))
    return roundToResult(op, logSoftmax(*operands[0], typed.getDim(), 1));
  return std::nullopt;
}
} // namespace tuff::reference
