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
  if (!mayEqual(query.getShape().back(), key.getShape().back()))
    return op.emitOpError()
           << "expects query and key with as many features, but got " << query
           << " and " << key;
  if (!mayEqual(key.getShape().drop_back().back(),
                value.getShape().drop_back().back()))
    return op.emitOpError()
           << "expects key and value with as many positions, but got " << key
           << " and " << value;
  return success();
}

/// Returns the leading axes of the scores and of the result.
static FailureOr<SmallVector<int64_t>> computeBatchShape(AttentionOp op) {
  Ints query = op.getQuery().getType().getShape().drop_back(2);
  SmallVector<int64_t> key(op.getKey().getType().getShape().drop_back(2));
  SmallVector<int64_t> value(op.getValue().getType().getShape().drop_back(2));
  if (op.getEnableGqa())
    for (int64_t *heads : {&key.back(), &value.back()}) {
      if (!mayEqual(*heads, query.back()) &&
          (*heads == 0 || query.back() % *heads != 0))
        return op.emitOpError()
               << "expects the heads of key and value to divide the query's "
               << query.back() << ", but got " << *heads;
      *heads = query.back();
    }
  return broadcastShapes(op, {query, key, value});
}

static LogicalResult checkMask(AttentionOp op, StringRef name, Value mask,
                               Ints scores) {
  if (!mask)
    return success();
  RankedTensorType type = getTensorType(mask);
  Type element = type.getElementType();
  Type own = op.getQuery().getType().getElementType();
  if (element.isFloat() && element != own && !element.isF32())
    return op.emitOpError() << "expects a float " << name << " to hold " << own
                            << ", as query does, or f32, but got " << type;
  if (!broadcastsTo(type.getShape(), scores))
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
  FailureOr<SmallVector<int64_t>> shape = computeBatchShape(*this);
  if (failed(shape))
    return failure();

  RankedTensorType query = getQuery().getType();
  Ints value = getValue().getType().getShape();
  shape->append(
      {query.getShape().drop_back().back(), value.drop_back().back()});
  if (failed(checkMask(*this, "attn_mask", getAttnMask(), *shape)) ||
      failed(checkMask(*this, "bias", getBias(), *shape)))
    return failure();
  shape->back() = value.back();
  return TensorTypes{query.clone(*shape)};
}

int64_t AttentionOp::getFlops() {
  RankedTensorType key = getKey().getType();
  if (!key.hasStaticShape() || !getType().hasStaticShape())
    return 0;
  Ints result = getType().getShape();
  auto scores = llvm::SaturatingMultiply<uint64_t>(
      llvm::product_of(result.drop_back()), key.getShape().drop_back().back());
  return std::min<uint64_t>(
      llvm::SaturatingMultiply<uint64_t>(
          scores, 2 * (key.getShape().back() + result.back())),
      INT64_MAX);
}

/// Repeats each head of `x`, so that there are `heads` of them.
static Tensor repeatHeads(const Tensor &x, int64_t heads) {
  if (x.size(-3) == heads || x.size(-3) == 1)
    return x;
  Tensor matrices = x.flatten(0, -3).unsqueeze(1);
  SmallVector<int64_t> repeated(matrices.shape());
  repeated[1] = heads / x.size(-3);
  SmallVector<int64_t> shape(x.shape());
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
  Ints square = scores.shape().take_back(2);
  Type index = b.indexType(std::max(square[0], square[1]));
  int64_t ahead =
      op.getCausalVariant() == "lower_right" ? square[1] - square[0] : 0;
  return where(b.iota(square, 1, index) - b.iota(square, 0, index) <= ahead,
               scores, -HUGE_VAL);
}

/// The softmax along the last axis, but zeros for a row of -inf.
static Tensor softmaxOrZeros(const Tensor &scores) {
  Tensor largest = scores.amax(-1, Keep);
  Tensor powers = (scores - where(largest == -HUGE_VAL, 0, largest)).exp();
  // The largest score adds 1 to any other row's sum.
  return powers * (1 / powers.sum(-1, Keep).maximum(1));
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

  auto features = static_cast<double>(std::max<int64_t>(query.size(-1), 1));
  Tensor scores = query.matmul(key.transpose()) *
                  getScale().value_or(1 / std::sqrt(features));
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
