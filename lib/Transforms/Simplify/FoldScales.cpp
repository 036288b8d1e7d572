//===- FoldScales.cpp - Batch norm folded into constant weights -----------===//
//
// A convolution, transposed convolution or linear layer with constant weights
// absorbs the ops after it that scale and shift each channel by constants. The
// new weights are computed in f64 and rounded once.
//
//===----------------------------------------------------------------------===//

#include "Simplify/Match.h"
#include "Simplify/Simplify.h"

#include "tuff/Dialect/Ops/Convolution.h"
#include "tuff/Dialect/Ops/Normalization.h"
#include "tuff/Reference/HostTensor.h"

#include <cmath>

using namespace mlir;
using namespace tuff;
using namespace tuff::simplify;

/// A weight that something else uses too is copied only up to this size.
static constexpr int64_t kMaxSharedElements = 1024;

using Numbers = std::vector<double>;

namespace {
/// The weight is [groups, outer, channels / groups, inner].
struct Layer {
  int64_t getChannel(int64_t position) const {
    int64_t each = channels / groups, line = position / inner;
    return line / (outer * each) * each + line % each;
  }

  /// The axis of the result that the channels lie along, from the end.
  int64_t axis;
  int64_t channels, groups, outer, inner;
};

/// `scale * y + shift`, where `y` is the layer's result without its bias.
struct Affine {
  Numbers scale, shift;
};
} // namespace

static std::optional<Layer> getLayer(Operation *op) {
  bool isLinear = isNamed(op, " linear ");
  if ((!isLinear && !isa<ConvOpInterface, ConvTransposeOpInterface>(op)) ||
      !isOpen(op) || !getElement(op->getResult(0)).isFloat())
    return std::nullopt;
  Value weight = op->getOperand(1);
  DenseElementsAttr elements = getConstant(weight);
  if (!elements || elements.empty() || getRank(weight) < 2 ||
      (elements.size() > kMaxSharedElements &&
       (elements.isSplat() || !weight.hasOneUse())))
    return std::nullopt;

  ArrayRef<int64_t> shape = elements.getType().getShape();
  int64_t axis = 1 - std::ssize(shape);
  int64_t taps = llvm::product_of(shape.drop_front(2));
  if (auto transposed = dyn_cast<ConvTransposeOpInterface>(op)) {
    int64_t groups = transposed.getGroupCount();
    return Layer{axis, shape[1] * groups, groups, shape[0] / groups, taps};
  }
  return Layer{axis, shape[0], 1, 1, shape[1] * taps};
}

/// Returns a number for each channel, if `value` is a constant that varies
/// along no axis but `axis`. An absent operand gives `absent`.
static std::optional<Numbers>
getPerChannel(Value value, int64_t axis, int64_t channels, double absent = 0) {
  if (!value)
    return Numbers(channels, absent);
  DenseElementsAttr elements = getConstant(value);
  if (!elements)
    return std::nullopt;
  ArrayRef<int64_t> shape = elements.getType().getShape();
  if (elements.size() != 1 &&
      (elements.size() != channels || std::ssize(shape) < -axis ||
       shape.end()[axis] != channels))
    return std::nullopt;
  Numbers numbers = HostTensor::fromAttribute(elements).toDoubles();
  numbers.resize(channels, double{numbers.front()});
  return numbers;
}

static std::optional<Affine> getAffine(BatchNormOp op, Value y,
                                       const Layer &layer) {
  if (op.getTraining() || op.getInput() != y || getRank(y) + layer.axis != 1)
    return std::nullopt;
  auto mean = getPerChannel(op.getRunningMean(), -1, layer.channels);
  auto variance = getPerChannel(op.getRunningVar(), -1, layer.channels);
  auto weight = getPerChannel(op.getWeight(), -1, layer.channels, 1);
  auto bias = getPerChannel(op.getBias(), -1, layer.channels);
  if (!mean || !variance || !weight || !bias)
    return std::nullopt;
  Affine affine{*weight, *bias};
  for (int64_t channel = 0; channel < layer.channels; ++channel) {
    affine.scale[channel] /= std::sqrt((*variance)[channel] + op.getEps());
    affine.shift[channel] -= (*mean)[channel] * affine.scale[channel];
  }
  return affine;
}

/// Returns what `op` does to each channel of `y`, if it is affine.
static std::optional<Affine> getAffine(Operation *op, Value y,
                                       const Layer &layer) {
  if (!isOpen(op) || op->getResult(0).getType() != y.getType())
    return std::nullopt;
  if (auto norm = dyn_cast<BatchNormOp>(op))
    return getAffine(norm, y, layer);
  if (!isNamed(op, " add sub mul div ") || op->getAttr("rounding_mode"))
    return std::nullopt;
  bool isFirst = op->getOperand(0) == y;
  auto numbers =
      getPerChannel(op->getOperand(isFirst), layer.axis, layer.channels);
  if (!numbers || (!isFirst && isNamed(op, " div ")))
    return std::nullopt;
  Affine affine;
  for (double number : *numbers) {
    double scale = 1, shift = 0;
    if (isNamed(op, " mul "))
      scale = number;
    else if (isNamed(op, " div "))
      scale = 1 / number;
    else if (isNamed(op, " add "))
      shift = number;
    else if (isFirst)
      shift = -number;
    else
      std::tie(scale, shift) = std::pair(-1, number);
    affine.scale.push_back(scale);
    affine.shift.push_back(shift);
  }
  return affine;
}

static bool isFinite(const HostTensor &tensor) {
  return llvm::all_of(tensor.toDoubles(),
                      [](double number) { return std::isfinite(number); });
}

/// Gives nothing if a weight overflows, or a channel's all underflow.
static std::optional<HostTensor> scaleWeight(DenseElementsAttr weight,
                                             const Layer &layer,
                                             const Numbers &scale) {
  Numbers numbers = HostTensor::fromAttribute(weight).toDoubles();
  Numbers largest(layer.channels);
  for (auto [position, number] : llvm::enumerate(numbers)) {
    int64_t channel = layer.getChannel(static_cast<int64_t>(position));
    number *= scale[channel];
    largest[channel] = std::max(largest[channel], std::abs(number));
  }
  auto element = cast<FloatType>(weight.getElementType());
  double leastNormal =
      std::ldexp(1, APFloat::semanticsMinExponent(element.getFloatSemantics()));
  HostTensor scaled = HostTensor::fromDoubles(
      cast<RankedTensorType>(weight.getType()), numbers);
  if (!isFinite(scaled) || llvm::any_of(largest, [&](double size) {
        return size != 0 && size < leastNormal;
      }))
    return std::nullopt;
  return scaled;
}

static bool absorbScales(Operation *op, const Layer &layer) {
  bool hasBias = op->getNumOperands() == 3;
  auto bias =
      getPerChannel(hasBias ? op->getOperand(2) : Value(), -1, layer.channels);
  if (!bias)
    return false;
  Affine total{Numbers(layer.channels, 1), *bias};
  Value y = op->getResult(0);
  while (y.hasOneUse()) {
    Operation *user = *y.user_begin();
    std::optional<Affine> next = getAffine(user, y, layer);
    if (!next)
      break;
    for (auto [scale, shift, by, plus] :
         llvm::zip_equal(total.scale, total.shift, next->scale, next->shift)) {
      scale *= by;
      shift = shift * by + plus;
    }
    y = user->getResult(0);
  }
  if (y == op->getResult(0))
    return false;

  Value weight = op->getOperand(1);
  std::optional<HostTensor> scaled =
      scaleWeight(getConstant(weight), layer, total.scale);
  HostTensor shift = HostTensor::fromDoubles(
      RankedTensorType::get({layer.channels}, getElement(y)), total.shift);
  if (!scaled || !isFinite(shift))
    return false;

  OpBuilder builder(op);
  TensorBuilder b(builder, op->getLoc());
  SmallVector<Value> operands{op->getOperand(0),
                              b.constant(toAttribute(*scaled))};
  if (llvm::any_of(total.shift, [](double number) { return number != 0; }))
    operands.push_back(b.constant(toAttribute(shift)));
  op->setOperands(operands);
  y.replaceAllUsesWith(op->getResult(0));
  return true;
}

bool simplify::foldScales(Operation *function) {
  bool changed = false;
  function->walk([&](Operation *op) {
    if (std::optional<Layer> layer = getLayer(op))
      changed |= absorbScales(op, *layer);
  });
  return changed;
}
