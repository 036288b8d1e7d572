//===- Attention.cpp - Attention ------------------------------------------===//
//
// Two matrix products around a softmax that lets a row be wholly hidden.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Attention.h"

#include "Axes.h"
#include "ShapeRules.h"
#include "Syntax.h"
#include "tuff/Dialect/Builder.h"

#include <cmath>

using namespace mlir;
using namespace tuff;

using AttentionOp = ScaledDotProductAttentionOp;
using BackwardOp = ScaledDotProductAttentionBackwardOp;

template <typename OpTy>
static LogicalResult checkMatrices(OpTy op) {
  int64_t least = op.getEnableGqa() ? 3 : 2;
  SmallVector<Value> matrices = {op.getQuery(), op.getKey(), op.getValue()};
  if (failed(checkSameElementType(op, matrices)))
    return failure();
  for (Value operand : matrices)
    if (getTensorType(operand).getRank() < least)
      return op.emitOpError()
             << "expects query, key and value of rank " << least
             << " or more, but got " << operand.getType();

  RankedTensorType query = op.getQuery().getType();
  RankedTensorType key = op.getKey().getType();
  RankedTensorType value = op.getValue().getType();
  if (!mayEqual(getExtents(query).back(), getExtents(key).back()))
    return op.emitOpError()
           << "expects query and key with as many features, but got " << query
           << " and " << key;
  if (!mayEqual(getExtents(key).drop_back().back(),
                getExtents(value).drop_back().back()))
    return op.emitOpError()
           << "expects key and value with as many positions, but got " << key
           << " and " << value;
  return success();
}

/// Returns the leading axes of the scores and of the result.
template <typename OpTy>
static FailureOr<Sizes> computeBatchShape(OpTy op) {
  Sizes query = getExtents(op.getQuery()).drop_back(2);
  Sizes key(getExtents(op.getKey()).drop_back(2));
  Sizes value(getExtents(op.getValue()).drop_back(2));
  if (op.getEnableGqa())
    for (Extent *heads : {&key.back(), &value.back()}) {
      StringRef rule = "the heads of key and value to divide the query's";
      if (*heads != query.back() &&
          (!mayBeAtMost(min(query.back(), 1), *heads, rule) ||
           !mayDivide(*heads, query.back(), rule)))
        return op.emitOpError()
               << "expects the heads of key and value to divide the query's "
               << query.back() << ", but got " << *heads;
      *heads = query.back();
    }
  return broadcastShapes(op, {query, key, value});
}

template <typename OpTy>
static LogicalResult checkMask(OpTy op, StringRef name, Value mask,
                               const Sizes &scores) {
  if (!mask)
    return success();
  RankedTensorType type = getTensorType(mask);
  Type element = type.getElementType();
  Type own = op.getQuery().getType().getElementType();
  if (element.isFloat() && element != own && !element.isF32())
    return op.emitOpError() << "expects a float " << name << " to hold " << own
                            << ", as query does, or f32, but got " << type;
  if (!broadcastsTo(getExtents(type), scores))
    return op.emitOpError()
           << "expects " << name << " to broadcast to the scores "
           << formatShape(scores) << ", but got " << type;
  return success();
}

template <typename OpTy>
static FailureOr<TensorTypes> computeOutputType(OpTy op) {
  if (failed(checkMatrices(op)))
    return failure();
  if (double cap = op.getSoftcap().value_or(1); !std::isfinite(cap) || cap <= 0)
    return op.emitOpError() << "expects a positive and finite softcap, but got "
                            << Scalar(cap).str();
  FailureOr<Sizes> shape = computeBatchShape(op);
  if (failed(shape))
    return failure();

  RankedTensorType query = op.getQuery().getType();
  Sizes value = getExtents(op.getValue());
  shape->append(
      {getExtents(query).drop_back().back(), value.drop_back().back()});
  if (failed(checkMask(op, "attn_mask", op.getAttnMask(), *shape)) ||
      failed(checkMask(op, "bias", op.getBias(), *shape)))
    return failure();
  shape->back() = value.back();
  return TensorTypes{withExtents(query, *shape)};
}

FailureOr<TensorTypes> AttentionOp::computeResultTypes() {
  return computeOutputType(*this);
}

bool tuff::hasMatchingBatches(Value query, Value key, Value value,
                              bool grouped) {
  Sizes own = getExtents(query).drop_back(2),
        shared = getExtents(key).drop_back(2);
  return shared == getExtents(value).drop_back(2) &&
         own.size() == shared.size() &&
         own.drop_back(grouped) == shared.drop_back(grouped);
}

FailureOr<TensorTypes> BackwardOp::computeResultTypes() {
  FailureOr<TensorTypes> output = computeOutputType(*this);
  if (failed(output) ||
      failed(checkSameElementType(*this, getOperands().take_front(5))))
    return failure();
  Sizes shape = getExtents(output->front());
  auto checkBatch = [&](StringRef name, Value operand, bool hasOwnHeads) {
    Sizes expected(shape.drop_back(2));
    if (hasOwnHeads)
      expected.back() = getExtent(getKey(), -3);
    expected.append({getExtent(operand, -2), getExtent(operand, -1)});
    return checkShape(*this, name, operand, expected);
  };
  if (failed(checkShape(*this, "grad_output", getGradOutput(), shape)) ||
      failed(checkShape(*this, "output", getOutput(), shape)) ||
      failed(checkBatch("query", getQuery(), false)) ||
      failed(checkBatch("key", getKey(), getEnableGqa())) ||
      failed(checkBatch("value", getValue(), getEnableGqa())))
    return failure();
  return TensorTypes{getQuery().getType(), getKey().getType(),
                     getValue().getType()};
}

/// The work of a product that has the scores, and `features` as its third axis.
static Extent countFlops(Value output, Value key, const Extent &features) {
  return getVolume(getExtents(output).drop_back()) * getExtent(key, -2) * 2 *
         features;
}

Extent AttentionOp::getFlops() {
  return countFlops(getResult(), getKey(),
                    getExtent(getKey(), -1) + getExtent(getValue(), -1));
}

Extent BackwardOp::getFlops() {
  return countFlops(getOutput(), getKey(),
                    3 * getExtent(getKey(), -1) +
                        2 * getExtent(getValue(), -1));
}

/// Repeats each head of `x`, so that there are `heads` of them.
static Tensor repeatHeads(const Tensor &x, const Extent &heads) {
  if (x.size(-3) == heads || x.size(-3) == 1)
    return x;
  Tensor matrices = x.flatten(0, -3).unsqueeze(1);
  Sizes repeated(matrices.shape());
  repeated[1] = floorDiv(heads, x.size(-3));
  Sizes shape(x.shape());
  shape[x.axis(-3)] = heads;
  return matrices.expand(repeated).reshape(shape);
}

template <typename OpTy>
static Tensor applyMasks(OpTy op, Tensor scores) {
  const TensorBuilder b = scores.builder();
  for (Tensor mask : {b(op.getBias()), b(op.getAttnMask())})
    if (mask.isPresent())
      scores = mask.isBool() ? where(mask, scores, -HUGE_VAL)
                             : scores + mask.castLike(scores);
  if (!op.getIsCausal())
    return scores;
  Sizes square = scores.shape().take_back(2);
  Type index = b.indexType(max(square[0], square[1]));
  Extent ahead =
      op.getCausalVariant() == "lower_right" ? square[1] - square[0] : 0;
  return where(b.iota(square, 1, index) - b.iota(square, 0, index) <= ahead,
               scores, -HUGE_VAL);
}

/// The softmax along the last axis, but zeros for a row of -inf.
static Tensor softmaxOrZeros(const Tensor &scores) {
  Tensor largest = scores.amax(-1, Keep);
  Tensor powers = (scores - where(largest == -HUGE_VAL, 0, largest)).exp();
  // The largest score adds 1 to any other row's sum. At exactly 1, `maximum`
  // would halve the gradient.
  return powers * (1 / powers.sum(-1, Keep).combine("clamp_min", 1));
}

template <typename OpTy>
static Tensor getScoreScale(OpTy op, const Tensor &query) {
  if (op.getScale())
    return query.scalarLike(*op.getScale());
  Extent features = max(query.size(-1), 1);
  if (features.isStatic())
    return query.scalarLike(
        1 / std::sqrt(static_cast<double>(features.getStatic())));
  return 1 / query.builder().extent(features, query.elementType()).sqrt();
}

namespace {
/// The forward pass, up to the weights of the values.
struct Weights {
  template <typename OpTy>
  Weights(OpTy op, const TensorBuilder &b)
      : query(b(op.getQuery()).widen()), key(b(op.getKey()).widen()),
        value(b(op.getValue()).widen()) {
    if (op.getEnableGqa()) {
      key = repeatHeads(key, query.size(-3));
      value = repeatHeads(value, query.size(-3));
    }
    Tensor scores = query.matmul(key.transpose());
    scale = getScoreScale(op, query);
    scores = scores * scale;
    if (std::optional<double> cap = op.getSoftcap()) {
      capped = (scores / *cap).apply("tanh");
      scores = *cap * capped;
    }
    weights = softmaxOrZeros(applyMasks(op, scores));
  }

  Tensor query, key, value, scale, capped, weights;
};
} // namespace

Decomposition AttentionOp::decompose(OpBuilder &builder) {
  Weights forward(*this, TensorBuilder(builder, getLoc()));
  return replaceResults(*this, {forward.weights.matmul(forward.value)});
}

Decomposition BackwardOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Weights forward(*this, b);
  Tensor dy = b(getGradOutput()).widen();
  Tensor slopes = dy.matmul(forward.value.transpose());
  slopes = forward.weights *
           (slopes - (forward.weights * slopes).sum(-1, Keep)) * forward.scale;
  if (forward.capped.isPresent())
    slopes = slopes * (1 - forward.capped.square());
  auto sumGroups = [&](const Tensor &x) {
    if (!getEnableGqa() || x.size(-3) == getExtent(getKey(), -3))
      return x;
    Extent heads = getExtent(getKey(), -3);
    Sizes shape(x.shape());
    shape[x.axis(-3)] = heads;
    return x
        .reshape({getVolume(shape.drop_back(2)), floorDiv(x.size(-3), heads),
                  x.size(-2), x.size(-1)})
        .sum(1)
        .reshape(shape);
  };
  return replaceResults(*this,
                        {slopes.matmul(forward.key),
                         sumGroups(slopes.transpose().matmul(forward.query)),
                         sumGroups(forward.weights.transpose().matmul(dy))});
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Attention.cpp.inc"

namespace tuff {
void registerAttentionOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Attention.cpp.inc"
      >();
}
} // namespace tuff
