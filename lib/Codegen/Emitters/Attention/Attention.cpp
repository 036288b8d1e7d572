//===- Attention.cpp - What the kernels of attention compute --------------===//

#include "Emitters/Attention/Attention.h"

#include "Math/Functions.h"

#include "tuff/Dialect/Ops/Attention.h"
#include "tuff/Dialect/Ops/Shape.h"

#include <numbers>

using namespace mlir;
using namespace tuff;
using kernel::MatrixType;

static Extent getTrailing(Value tensor, size_t fromEnd) {
  Extents shape = getExtents(tensor);
  return shape[shape.size() - fromEnd];
}

static Extents getBatchShape(Value tensor) {
  Extents shape = getExtents(tensor);
  shape.truncate(shape.size() - 2);
  return shape;
}

template <typename OpTy>
static std::optional<Attention> describe(OpTy op) {
  Attention a{
      op,          op.getQuery(), op.getKey(), op.getValue(), op.getAttnMask(),
      op.getBias()};
  Extent features = getTrailing(a.query, 1), group = 1;
  if (op.getEnableGqa())
    group = floorDiv(getTrailing(a.query, 3), getTrailing(a.key, 3));
  if (!hasMatchingBatches(a.query, a.key, a.value, op.getEnableGqa()) ||
      !isStatic({features, getTrailing(a.value, 1), group}) ||
      llvm::any_of(op->getOperands(),
                   [](Value operand) { return getVolume(operand) == 0; }))
    return std::nullopt;
  a.items = getVolume(getBatchShape(a.query));
  a.queries = getTrailing(a.query, 2);
  a.keys = getTrailing(a.key, 2);
  a.group = group.getStatic();
  a.isCausal = op.getIsCausal();
  a.ahead = op.getCausalVariant() == "lower_right" ? a.keys - a.queries : 0;
  a.scale = op.getScale().value_or(
      1 / std::sqrt(static_cast<double>(features.getStatic())));
  a.softcap = op.getSoftcap();
  return a;
}

std::optional<Attention> Attention::get(Operation *op,
                                        const TargetInfo &target) {
  std::optional<Attention> a;
  if (auto forward = dyn_cast<ScaledDotProductAttentionOp>(op)) {
    a = describe(forward);
  } else if (auto backward =
                 dyn_cast<ScaledDotProductAttentionBackwardOp>(op)) {
    a = describe(backward);
    if (a) {
      a->gradient = backward.getGradOutput();
      a->output = backward.getOutput();
    }
  }
  if (!a)
    return std::nullopt;
  std::optional<MatrixShape> shape =
      target.getMatrixShape(getElementType(a->query));
  if (!shape || shape->rows != shape->columns || shape->rows != shape->depth ||
      shape->rows > target.subgroupSize || !target.preservesSpecials ||
      target.maxWorkgroupSize < 4 * target.subgroupSize ||
      target.maxStorageBuffers < 12)
    return std::nullopt;
  int64_t side = a->side = shape->rows;
  a->subgroupSize = target.subgroupSize;

  // A subgroup holds whole rows of features, and the key kernel four tiles.
  TileShape keys = a->getTileShape(a->key, 2 * side),
            values = a->getTileShape(a->value, 2 * side);
  int64_t words =
      2 * (keys.getWords() + values.getWords()) + 10 * side * (side + 4);
  if (std::max(keys.inner, values.inner) > 8 * side ||
      4 * words > target.maxWorkgroupMemory)
    return std::nullopt;
  return a;
}

MatrixType Attention::getType(MatrixType::Use use) const {
  MLIRContext *context = op->getContext();
  return MatrixType::get(context,
                         use == MatrixType::Sums ? Float32Type::get(context)
                                                 : getElementType(query),
                         side, side, use);
}

TileShape Attention::getTileShape(Value tensor, int64_t lines) const {
  return {getElementType(query), lines,
          alignTo(getTrailing(tensor, 1), side).getStatic()};
}

MaskedElement Attention::read(Elemental &e, Value tensor, IndexExpr item,
                              IndexExpr position, IndexExpr feature) const {
  Index index = unflatten(item, getBatchShape(tensor));
  index.append({position, feature});
  return {e.emit(tensor, index),
          Guard::below(position, getTrailing(tensor, 2)) &
              Guard::below(feature, getTrailing(tensor, 1))};
}

Guard Attention::isVisible(IndexExpr query, IndexExpr key) const {
  Guard guard = Guard::below(key, keys);
  return isCausal ? guard & Guard::nonNegative(query + ahead - key) : guard;
}

Attention::Score Attention::getScore(Elemental &e, Value dot, IndexExpr item,
                                     IndexExpr query, IndexExpr key) const {
  using scalar::Real;
  Real score(e.math, dot);
  Value slope;
  if (softcap) {
    Real capped = scalar::tanh(score * (scale / *softcap));
    score = capped * *softcap;
    slope = scalar::fma(-capped, capped, 1).value;
  } else if (!isPlain()) {
    score = score * scale;
  }
  Index index = unflatten(item, getBatchShape(this->query));
  index.append({query, key});
  for (Value tensor : {bias, mask}) {
    if (!tensor)
      continue;
    Value element = e.emit(tensor, broadcastIndex(index, getExtents(tensor)));
    score = element.getType().isInteger(1)
                ? scalar::select({e.math, element}, score, -scalar::kInfinity)
                : score + Real(e.math, element);
  }
  return {e.builder.select(isVisible(query, key), score.value,
                           e.builder.real(-HUGE_VALF)),
          slope};
}

float Attention::getLevelUnit() const {
  return isPlain() ? 1 : std::numbers::log2e_v<float>;
}

static Value getFactor(KernelBuilder &builder, double scale) {
  return builder.real(static_cast<float>(scale * std::numbers::log2e));
}

Value Attention::getLevel(KernelBuilder &builder, Value score) const {
  return isPlain()
             ? builder.apply(ScalarOp::MulF, score, getFactor(builder, scale))
             : score;
}

Value Attention::getExponent(KernelBuilder &builder, Value score,
                             Value level) const {
  if (isPlain())
    return builder.apply(ScalarOp::Fma, score, getFactor(builder, scale),
                         builder.apply(ScalarOp::NegF, level));
  // A mask may add the lowest number, which no factor above 1 may meet.
  return builder.apply(ScalarOp::MulF,
                       builder.apply(ScalarOp::SubF, score, level),
                       getFactor(builder, 1));
}

RankedTensorType Attention::getResultType(unsigned number) const {
  for (Value root : cast<kernel::FusionOp>(op->getParentOp()).getRoots()) {
    Value source = root;
    while (auto reshape = source.getDefiningOp<ReshapeOp>())
      source = reshape->getOperand(0);
    if (source == op->getResult(number))
      return cast<RankedTensorType>(root.getType());
  }
  return nullptr;
}
