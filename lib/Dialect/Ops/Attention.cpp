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

static LogicalResult checkMatrices(AttentionOp op) {
  int64_t least = op.getEnableGqa() ? 3 : 2;
  if (failed(checkSameElementType(op, op->getOperands().take_front(3))))
    return failure();
  for (Value operand : op->getOperands().take_front(3))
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
static FailureOr<Sizes> computeBatchShape(AttentionOp op) {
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

static LogicalResult checkMask(AttentionOp op, StringRef name, Value mask,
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

FailureOr<TensorTypes> AttentionOp::computeResultTypes() {
  if (failed(checkMatrices(*this)))
    return failure();
  if (double cap = getSoftcap().value_or(1); !std::isfinite(cap) || cap <= 0)
    return emitOpError() << "expects a positive and finite softcap, but got "
                         << Scalar(cap).str();
  FailureOr<Sizes> shape = computeBatchShape(*this);
  if (failed(shape))
    return failure();

  RankedTensorType query = getQuery().getType();
  Sizes value = getExtents(getValue());
  shape->append(
      {getExtents(query).drop_back().back(), value.drop_back().back()});
  if (failed(checkMask(*this, "attn_mask", getAttnMask(), *shape)) ||
      failed(checkMask(*this, "bias", getBias(), *shape)))
    return failure();
  shape->back() = value.back();
  return TensorTypes{withExtents(query, *shape)};
}

Extent AttentionOp::getFlops() {
  Sizes result = getExtents(getType());
  Extent scores = getVolume(result.drop_back()) * getExtent(getKey(), -2);
  return scores * 2 * (getExtent(getKey(), -1) + result.back());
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

static Tensor applyMasks(AttentionOp op, Tensor scores) {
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

static Tensor getScoreScale(AttentionOp op, const Tensor &query) {
  if (op.getScale())
    return query.scalarLike(*op.getScale());
  Extent features = max(query.size(-1), 1);
  if (features.isStatic())
    return query.scalarLike(
        1 / std::sqrt(static_cast<double>(features.getStatic())));
  return 1 / query.builder().extent(features, query.elementType()).sqrt();
}

Decomposition AttentionOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Tensor query = b(getQuery()).widen();
  Tensor key = b(getKey()).widen();
  Tensor value = b(getValue()).widen();
  if (getEnableGqa()) {
    key = repeatHeads(key, query.size(-3));
    value = repeatHeads(value, query.size(-3));
  }

  Tensor scores = query.matmul(key.transpose());
  scores = scores * getScoreScale(*this, query);
  if (std::optional<double> cap = getSoftcap())
    scores = *cap * (scores / *cap).apply("tanh");
  return replaceResults(
      *this, {softmaxOrZeros(applyMasks(*this, scores)).matmul(value)});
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
