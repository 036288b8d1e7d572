//===- Random.cpp - Random numbers ----------------------------------------===//
//
// Shape rules, and each distribution as a function of random words. An element
// that needs several words takes consecutive ones, which one block then serves.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Random.h"

#include "ShapeRules.h"
#include "Syntax.h"
#include "tuff/Dialect/Builder.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace tuff;

/// The limit of `random_bits`, and that of ops which take up to four words for
/// each element.
constexpr int kMaxWordsLog2 = 34, kMaxDrawsLog2 = kMaxWordsLog2 - 2;

static LogicalResult checkWords(Operation *op, StringRef name, Value words,
                                int64_t count) {
  if (!words || mayMatch(getExtents(words), count))
    return success();
  return op->emitOpError() << "expects a " << name << " of " << count
                           << " words, but got " << words.getType();
}

static LogicalResult checkDrawCount(Operation *op, const Sizes &shape,
                                    int limitLog2) {
  if (mayBeAtMost(getVolume(shape), int64_t{1} << limitLog2,
                  "at most 2^" + Twine(limitLog2) + " draws"))
    return success();
  return op->emitOpError() << "expects at most 2^" << limitLog2
                           << " draws, but got " << formatShape(shape);
}

/// The result has the shape of `like`, or else that of its own type.
static FailureOr<TensorTypes> computeDrawTypes(Operation *op, Value key,
                                               RankedTensorType like = {},
                                               int limitLog2 = kMaxDrawsLog2) {
  Sizes shape = getExtents(like ? like : op->getResult(0).getType());
  if (failed(checkWords(op, "key", key, 2)) ||
      failed(checkDrawCount(op, shape, limitLog2)))
    return failure();
  return TensorTypes{withResultElement(op, shape)};
}

FailureOr<TensorTypes> RandomBitsOp::computeResultTypes() {
  if (failed(checkWords(*this, "counter", getCounter(), 4)))
    return failure();
  return computeDrawTypes(*this, getKey(), {}, kMaxWordsLog2);
}

/// `count` tensors of `shape`, of independent random words.
static Tensors drawWords(const Tensor &key, const Sizes &shape, int64_t count) {
  const TensorBuilder &b = key.builder();
  auto draw = [&](const Sizes &extents) {
    return b.call("random_bits", {key}, {}, makeTensorType(extents, b.ui(32)));
  };
  if (count == 1)
    return {draw(shape)};
  Tensor words = draw({getVolume(shape), count});
  Tensors columns;
  for (int64_t column = 0; column < count; ++column)
    columns.push_back(words.select(1, column).reshape(shape));
  return columns;
}

/// How many words make one number of the float type `element`.
static int64_t getWordCount(Type element) { return element.isF64() ? 2 : 1; }

/// A number in [0, 1), exactly: an f32 from one word, or an f64 from two.
static Tensor toFraction(ArrayRef<Tensor> words) {
  const TensorBuilder &b = words[0].builder();
  if (words.size() == 1)
    return (words[0] >> 8).cast(b.f32()) * 0x1p-24;
  Tensor high = words[0].cast(b.f64()) * 0x1p-32;
  return high + (words[1] >> 11).cast(b.f64()) * 0x1p-53;
}

/// A number in (0, 1], with all the bits of `words` near 0, for a logarithm.
static Tensor toPositiveFraction(ArrayRef<Tensor> words) {
  const TensorBuilder &b = words[0].builder();
  Type type = words.size() == 1 ? b.f32() : b.f64();
  Tensor fraction = b.scalar(0.5, type);
  for (const Tensor &word : llvm::reverse(words))
    fraction = (word.cast(type) + fraction) * 0x1p-32;
  return fraction;
}

static Tensor drawFractions(const Tensor &key, RankedTensorType type) {
  return toFraction(
      drawWords(key, getExtents(type), getWordCount(type.getElementType())));
}

FailureOr<TensorTypes> UniformOp::computeResultTypes() {
  double low = getLow(), high = getHigh();
  double largest =
      APFloat::getLargest(
          cast<FloatType>(getType().getElementType()).getFloatSemantics())
          .convertToDouble();
  if (!(-largest <= low && low <= high && high <= largest &&
        high - low <= largest))
    return emitOpError() << "expects low <= high, with both and their distance "
                            "finite in "
                         << getType().getElementType() << ", but got "
                         << Scalar(low).str() << " and " << Scalar(high).str();
  return computeDrawTypes(*this, getKey());
}

static Decomposition replaceByUniform(Operation *op, OpBuilder &builder,
                                      double low, double high) {
  RankedTensorType type = getTensorType(op->getResult(0));
  Tensor key = TensorBuilder(builder, op->getLoc())(op->getOperand(0));
  Tensor x = drawFractions(key, type) * (high - low) + low;
  x = x.cast(type.getElementType());
  return replaceResults(op, {where(x < high, x, low)});
}

Decomposition RandOp::decompose(OpBuilder &builder) {
  return replaceByUniform(*this, builder, 0, 1);
}

Decomposition UniformOp::decompose(OpBuilder &builder) {
  return replaceByUniform(*this, builder, getLow(), getHigh());
}

FailureOr<TensorTypes> NormalOp::computeResultTypes() {
  if (!(getStd() >= 0))
    return emitOpError() << "expects std of at least 0, but got "
                         << Scalar(getStd()).str();
  return computeDrawTypes(*this, getKey());
}

/// Box and Muller's transform.
static Tensor drawNormal(const Tensor &key, RankedTensorType type) {
  int64_t each = getWordCount(type.getElementType());
  Tensors words = drawWords(key, getExtents(type), 2 * each);
  Tensor radius =
      (toPositiveFraction(ArrayRef(words).take_front(each)).log() * -2).sqrt();
  Tensor turn = toFraction(ArrayRef(words).drop_front(each));
  return radius * (turn * (2 * std::numbers::pi)).cos();
}

Decomposition RandnOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(*this, {drawNormal(b(getKey()), getType())});
}

Decomposition NormalOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(
      *this, {drawNormal(b(getKey()), getType()) * getStd() + getMean()});
}

FailureOr<TensorTypes> RandintOp::computeResultTypes() {
  if (getLow() >= getHigh())
    return emitOpError() << "expects low < high, but got " << getLow()
                         << " and " << getHigh();
  Type element = getType().getElementType();
  if (element.isInteger(1) && (getLow() < 0 || getHigh() > 2))
    return emitOpError() << "expects low and high in [0, 2] for booleans, but "
                            "got "
                         << getLow() << " and " << getHigh();
  if (failed(checkFits(*this, "low", getLow(), element)) ||
      failed(checkFits(*this, "high - 1", getHigh() - 1, element)))
    return failure();
  return computeDrawTypes(*this, getKey());
}

Decomposition RandintOp::decompose(OpBuilder &builder) {
  // The upper half of the 128-bit product of the range and 64 random bits.
  TensorBuilder b(builder, getLoc());
  uint64_t range = static_cast<uint64_t>(getHigh()) - getLow();
  uint64_t rangeLow = range & UINT32_MAX, rangeHigh = range >> 32;
  Tensors words = drawWords(b(getKey()), getExtents(getType()), 2);
  Tensor upper = words[0].cast(b.ui(64)), lower = words[1].cast(b.ui(64));
  Tensor carry = lower * rangeLow >> 32;
  Tensor middle = upper * rangeLow + carry;
  Tensor offset = middle >> 32;
  if (rangeHigh != 0) {
    offset = offset + upper * rangeHigh;
    Tensor cross = lower * rangeHigh;
    offset = offset + ((cross + (middle & UINT32_MAX)) >> 32);
  }
  return replaceResults(*this, {offset.cast(b.i64()) + getLow()});
}

Decomposition BernoulliOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Tensor p = b(getInput()).widen();
  return replaceResults(*this, {drawFractions(b(getKey()), p.type()) < p});
}

FailureOr<TensorTypes> DropoutOp::computeResultTypes() {
  if (!(getP() >= 0 && getP() <= 1))
    return emitOpError() << "expects p in [0, 1], but got "
                         << Scalar(getP()).str();
  if (failed(computeDrawTypes(*this, getKey(), getInput().getType())))
    return failure();
  return TensorTypes{getInput().getType()};
}

Decomposition DropoutOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  if (!getTraining() || getP() == 0)
    return replaceResults(*this, {b(getInput())});
  Tensor x = b(getInput()).widen();
  if (getP() == 1)
    return replaceResults(*this, {x * 0});
  Tensor words = drawWords(b(getKey()), x.shape(), 1).front();
  Tensor isDropped = words < static_cast<uint32_t>(getP() * 0x1p32);
  return replaceResults(
      *this, {x * where(isDropped, x.scalarLike(0), 1 / (1 - getP()))});
}

FailureOr<TensorTypes> CategoricalOp::computeResultTypes() {
  Sizes shape(getExtents(getInput()));
  if (shape.empty() || !mayBeAtMost(1, shape.back(), "at least one class") ||
      isKnownLess(kMaxClauseValue, shape.back()))
    return emitOpError() << "expects a last axis of 1 to " << kMaxClauseValue
                         << " classes, but got " << getInput().getType();
  Sizes draws(shape);
  draws.push_back(getNumSamples());
  if (failed(checkRange(*this, "num_samples", getNumSamples(), 0)) ||
      failed(checkWords(*this, "key", getKey(), 2)) ||
      failed(checkDrawCount(*this, draws, kMaxWordsLog2)))
    return failure();
  shape.back() = getNumSamples();
  return TensorTypes{withResultElement(*this, shape)};
}

Decomposition CategoricalOp::decompose(OpBuilder &builder) {
  // Each class waits an exponential time at the rate of its weight, and the
  // first to arrive is drawn. Unlike a running sum, this loses no small weight.
  TensorBuilder b(builder, getLoc());
  Tensor weights = b(getInput()).widen();
  Extent classes = weights.size(-1),
         rows = getVolume(weights.shape().drop_back());
  Tensor u = toPositiveFraction(
      drawWords(b(getKey()), {rows, getNumSamples(), classes}, 1));
  Tensor wait = -(-u.minimum(1 - 0x1p-24)).apply("log1p");
  Tensor rates = weights.reshape({rows, 1, classes}).log().cast(b.f32());
  Tensor first = (rates - wait.log()).maxWithIndices(-1).second;
  return replaceResults(*this, {first.reshape(getExtents(getType()))});
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Random.cpp.inc"

namespace tuff {
void registerRandomOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Random.cpp.inc"
      >();
}
} // namespace tuff
