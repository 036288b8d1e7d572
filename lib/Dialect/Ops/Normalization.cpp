//===- Normalization.cpp - Normalization layers ---------------------------===//
//
// Each is reductions that keep their axes, then pointwise ops, which lets a
// norm over the last axes stay one kernel.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Normalization.h"

#include "Axes.h"
#include "ShapeRules.h"
#include "Syntax.h"

#include "tuff/Dialect/Builder.h"

#include <limits>

using namespace mlir;
using namespace tuff;

namespace {

/// The mean and the biased variance along some axes.
struct Moments {
  Tensor mean, variance;
};

/// What the statistics of batch_norm and instance_norm are taken from.
enum class Over { Running, Batch, Instance };

} // namespace

static Moments getMoments(const Tensor &x, const Dims &dims) {
  Tensor mean = x.mean(dims, Keep);
  return {mean, (x - mean).square().mean(dims, Keep)};
}

/// Standardizes `x`, and applies the op's weight and bias, reshaped to `shape`.
template <typename OpTy>
static Tensor standardize(OpTy op, const Tensor &x, const Moments &moments,
                          const Sizes &shape) {
  const TensorBuilder &b = x.builder();
  Tensor y = (x - moments.mean) * (moments.variance + op.getEps()).rsqrt();
  if (op.getWeight())
    y = y * b(op.getWeight()).widen().reshape(shape);
  if (op.getBias())
    y = y + b(op.getBias()).widen().reshape(shape);
  return y;
}

static FailureOr<TensorTypes>
computeLayerTypes(Operation *op, const Sizes &shape, Value weight, Value bias) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  if (failed(checkSameElementType(op, op->getOperands())))
    return failure();
  if (shape.empty() ||
      llvm::any_of(
          shape, [](const Extent &extent) { return isKnownLess(extent, 0); }) ||
      !mayMatch(getExtents(input).take_back(shape.size()), shape))
    return op->emitOpError()
           << "expects normalized_shape to be one or more last extents of "
           << input << ", but got " << formatShape(shape);
  if (failed(checkShape(op, "weight", weight, shape)) ||
      failed(checkShape(op, "bias", bias, shape)))
    return failure();
  return TensorTypes{input};
}

/// Returns the axes from `first` on.
static Dims getAxesFrom(int64_t first, int64_t rank) {
  return llvm::to_vector(llvm::seq(first, rank));
}

FailureOr<TensorTypes> LayerNormOp::computeResultTypes() {
  return computeLayerTypes(*this, getNormalizedShape(), getWeight(), getBias());
}

Decomposition LayerNormOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput()).widen();
  Sizes shape = getNormalizedShape();
  Dims dims = getAxesFrom(x.rank() - std::ssize(shape), x.rank());
  return replaceResults(*this,
                        {standardize(*this, x, getMoments(x, dims), shape)});
}

FailureOr<TensorTypes> RmsNormOp::computeResultTypes() {
  return computeLayerTypes(*this, getNormalizedShape(), getWeight(), nullptr);
}

Decomposition RmsNormOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Tensor x = b(getInput()).widen();
  double eps = getEps().value_or(x.elementType().isF64()
                                     ? std::numeric_limits<double>::epsilon()
                                     : std::numeric_limits<float>::epsilon());
  Dims dims =
      getAxesFrom(x.rank() - std::ssize(getNormalizedShape()), x.rank());
  Tensor y = x * (x.square().mean(dims, Keep) + eps).rsqrt();
  return replaceResults(*this, {getWeight() ? y * b(getWeight()).widen() : y});
}

/// Checks that the input has channels, and the weight and bias one entry each.
static LogicalResult checkChannels(Operation *op, Value weight, Value bias) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  if (input.getRank() < 2)
    return op->emitOpError()
           << "expects input with a batch and a channel axis, but got "
           << input;
  return failure(
      failed(checkSameElementType(op, op->getOperands())) ||
      failed(checkShape(op, "weight", weight, getExtent(input, 1))) ||
      failed(checkShape(op, "bias", bias, getExtent(input, 1))));
}

FailureOr<TensorTypes> GroupNormOp::computeResultTypes() {
  if (failed(checkChannels(*this, getWeight(), getBias())) ||
      failed(checkRange(*this, "num_groups", getNumGroups(), 1)))
    return failure();
  Extent channels = getExtent(getInput(), 1);
  if (!mayDivide(getNumGroups(), channels, "num_groups to divide the channels"))
    return emitOpError() << "expects num_groups to divide the " << channels
                         << " channels, but got " << getNumGroups();
  return TensorTypes{getInput().getType()};
}

Decomposition GroupNormOp::decompose(OpBuilder &builder) {
  Tensor input = TensorBuilder(builder, getLoc())(getInput());
  int64_t groups = getNumGroups();
  Extent each = floorDiv(input.size(1), groups);
  Tensor x = input
                 .reshape({input.size(0), groups, each,
                           getVolume(input.shape().drop_front(2))})
                 .widen();
  Tensor y = standardize(*this, x, getMoments(x, {2, 3}), {groups, each, 1});
  return replaceResults(*this, {y.castLike(input).reshape(input.shape())});
}

static Dims getStatisticAxes(Over over, int64_t rank) {
  Dims dims = getAxesFrom(2, rank);
  if (over == Over::Batch)
    dims.insert(dims.begin(), 0);
  return dims;
}

template <typename OpTy>
static FailureOr<TensorTypes> computeChannelNormTypes(OpTy op, Over over) {
  RankedTensorType input = op.getInput().getType();
  if (failed(checkChannels(op, op.getWeight(), op.getBias())))
    return failure();
  Extent channels = getExtent(input, 1);
  if (failed(checkShape(op, "running_mean", op.getRunningMean(), channels)) ||
      failed(checkShape(op, "running_var", op.getRunningVar(), channels)))
    return failure();

  bool updates = op->getNumResults() == 3;
  if (over == Over::Running) {
    if (!op.getRunningMean() || !op.getRunningVar())
      return op.emitOpError()
             << "needs running_mean and running_var, unless it "
                "uses the input's statistics";
    return TensorTypes{input};
  }
  if (!updates && (op.getRunningMean() || op.getRunningVar()))
    return op.emitOpError()
           << "takes no running statistics when it uses the input's; '"
           << op->getName() << "_with_update' takes and updates them";
  Extent count = 1;
  for (int64_t dim : getStatisticAxes(over, input.getRank()))
    count *= getExtent(input, dim);
  // Of the numbers from 0, only 1 is less than 1 away from 1.
  if (!mayBeAtMost(1, max(count - 1, 1 - count),
                   "more than one element to take statistics from"))
    return op.emitOpError()
           << "expects more than one element to take statistics from, but got "
           << input;
  TensorTypes types{input};
  types.resize(op->getNumResults(), withExtents(input, {channels}));
  return types;
}

template <typename OpTy>
static Decomposition decomposeChannelNorm(OpTy op, OpBuilder &builder,
                                          Over over, double momentum = 0) {
  TensorBuilder b(builder, op.getLoc());
  Tensor x = b(op.getInput()).widen();
  Sizes perChannel(x.rank() - 1, 1);
  perChannel.front() = x.size(1);
  Moments running{b(op.getRunningMean()).widen(),
                  b(op.getRunningVar()).widen()};
  Dims dims = getStatisticAxes(over, x.rank());
  Moments moments = over == Over::Running
                        ? Moments{running.mean.reshape(perChannel),
                                  running.variance.reshape(perChannel)}
                        : getMoments(x, dims);
  Tensor y = standardize(op, x, moments, perChannel);
  if (op->getNumResults() == 1)
    return replaceResults(op, {y});
  if (x.numel() == 0)
    return replaceResults(op, {y, running.mean, running.variance});

  Extent count = x.count(dims);
  auto update = [&](const Tensor &old, const Tensor &moment, bool isUnbiased) {
    Tensor observed = over == Over::Instance ? moment.mean(0) : moment;
    observed = observed.flatten();
    double weight = momentum;
    if (isUnbiased && count.isStatic())
      weight *= static_cast<double>(count.getStatic()) /
                static_cast<double>(count.getStatic() - 1);
    else if (isUnbiased)
      observed = observed * x.ratioLike(count, count - 1);
    Tensor updated = (1 - momentum) * old + weight * observed;
    return x.numel().isStatic() ? updated
                                : where(b.isZero(x.numel()), old, updated);
  };
  return replaceResults(op, {y, update(running.mean, moments.mean, false),
                             update(running.variance, moments.variance, true)});
}

static Over getSource(BatchNormOp op) {
  return op.getTraining() ? Over::Batch : Over::Running;
}

static Over getSource(InstanceNormOp op) {
  return op.getUseInputStats() ? Over::Instance : Over::Running;
}

FailureOr<TensorTypes> BatchNormOp::computeResultTypes() {
  return computeChannelNormTypes(*this, getSource(*this));
}

Decomposition BatchNormOp::decompose(OpBuilder &builder) {
  return decomposeChannelNorm(*this, builder, getSource(*this));
}

FailureOr<TensorTypes> InstanceNormOp::computeResultTypes() {
  return computeChannelNormTypes(*this, getSource(*this));
}

Decomposition InstanceNormOp::decompose(OpBuilder &builder) {
  return decomposeChannelNorm(*this, builder, getSource(*this));
}

FailureOr<TensorTypes> BatchNormWithUpdateOp::computeResultTypes() {
  return computeChannelNormTypes(*this, Over::Batch);
}

Decomposition BatchNormWithUpdateOp::decompose(OpBuilder &builder) {
  return decomposeChannelNorm(*this, builder, Over::Batch, getMomentum());
}

FailureOr<TensorTypes> InstanceNormWithUpdateOp::computeResultTypes() {
  return computeChannelNormTypes(*this, Over::Instance);
}

Decomposition InstanceNormWithUpdateOp::decompose(OpBuilder &builder) {
  return decomposeChannelNorm(*this, builder, Over::Instance, getMomentum());
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Normalization.cpp.inc"

namespace tuff {
void registerNormalizationOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Normalization.cpp.inc"
      >();
}
} // namespace tuff
