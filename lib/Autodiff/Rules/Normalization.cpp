//===- Normalization.cpp - Gradients of softmax and the norms -------------===//
//
// The input's gradient is made of reductions along the op's own axes, broadcast
// back, so it is one kernel wherever the op is. A norm finds its statistics
// again in that kernel, and saves nothing but its input.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Normalization.h"
#include "Rules/Formulas.h"

#include <limits>

using namespace mlir;
using namespace tuff;
using namespace tuff::autodiff;

static int64_t getDim(Backward &pass) {
  return pass.op()->getAttrOfType<IntegerAttr>("dim").getInt();
}

static Tensor pullSoftmax(Backward &pass) {
  Tensor y = pass.result().widen(), dy = pass.grad().widen();
  return y * (dy - (dy * y).sum(getDim(pass), Keep));
}

static void softmax(Backward &pass) {
  pass.add(pass.operand(0), pullSoftmax(pass));
}

static void softmin(Backward &pass) {
  pass.add(pass.operand(0), -pullSoftmax(pass));
}

static void logSoftmax(Backward &pass) {
  Tensor y = pass.result().widen(), dy = pass.grad().widen();
  pass.add(pass.operand(0), dy - y.exp() * dy.sum(getDim(pass), Keep));
}

namespace {
/// A tensor scaled to a mean square of 1 along some axes.
struct Scaled {
  Scaled(const Tensor &x, const Dims &dims, double eps)
      : dims(dims), factor((x.square().mean(dims, Keep) + eps).rsqrt()),
        value(x * factor) {}

  /// Returns the gradient of the tensor, given that of `value`.
  Tensor pull(const Tensor &dy) const {
    return (dy - value * (dy * value).mean(dims, Keep)) * factor;
  }

  Dims dims;
  Tensor factor, value;
};

/// The same, after the mean has been taken away.
struct Standardized : Scaled {
  Standardized(const Tensor &x, const Dims &dims, double eps)
      : Scaled(x - x.mean(dims, Keep), dims, eps) {}

  Tensor pull(const Tensor &dy) const {
    return Scaled::pull(dy) - dy.mean(dims, Keep) * factor;
  }
};
} // namespace

static Dims getAxes(int64_t first, int64_t end) {
  return llvm::to_vector(llvm::seq(first, end));
}

/// Multiplies by `weight`, which may be absent, laid out as `shape`.
static Tensor weigh(const Tensor &x, const Tensor &weight, const Sizes &shape) {
  return weight.isPresent() ? x * weight.widen().reshape(shape) : x;
}

template <typename Norm, typename OpT>
static void pullLayer(OpT op, Backward &pass, double eps) {
  Tensor x = pass(op.getInput()).widen(), dy = pass.grad().widen();
  int64_t first = x.rank() - std::ssize(op.getNormalizedShape());
  Norm norm(x, getAxes(first, x.rank()), eps);
  pass.add(op.getInput(), norm.pull(weigh(dy, pass(op.getWeight()),
                                          x.shape().drop_front(first))));
  pass.add(op.getWeight(), dy * norm.value);
}

static void layerNorm(LayerNormOp op, Backward &pass) {
  pullLayer<Standardized>(op, pass, op.getEps());
  pass.add(op.getBias(), pass.grad());
}

static void rmsNorm(RmsNormOp op, Backward &pass) {
  pullLayer<Scaled>(
      op, pass,
      op.getEps().value_or(pass.result().elementType().isF64()
                               ? std::numeric_limits<double>::epsilon()
                               : std::numeric_limits<float>::epsilon()));
}

static void groupNorm(GroupNormOp op, Backward &pass) {
  Tensor input = pass(op.getInput());
  int64_t groups = op.getNumGroups();
  Extent each = floorDiv(input.size(1), groups);
  Sizes shape{input.size(0), groups, each,
              getVolume(input.shape().drop_front(2))};
  Tensor dy = pass.grad().reshape(shape).widen();
  Standardized norm(input.reshape(shape).widen(), {2, 3}, op.getEps());
  pass.add(input, norm.pull(weigh(dy, pass(op.getWeight()), {groups, each, 1}))
                      .reshape(input.shape()));
  auto perChannel = [&](const Tensor &terms) {
    return terms.sum({0, 3}).reshape({input.size(1)});
  };
  pass.add(op.getWeight(), perChannel(dy * norm.value));
  pass.add(op.getBias(), perChannel(dy));
}

/// A batch or instance norm that uses the input's statistics. The weight is
/// constant within them, so its own gradient's sums serve the input's too.
template <typename OpT>
static void pullChannels(OpT op, Backward &pass, bool spansBatch) {
  Tensor x = pass(op.getInput()).widen(), dy = pass.grad().widen();
  Dims dims = getAxes(2, x.rank());
  if (spansBatch)
    dims.insert(dims.begin(), 0);
  Standardized norm(x, dims, op.getEps());
  Tensor sum = dy.sum(dims, Keep), dot = (dy * norm.value).sum(dims, Keep);

  Sizes perChannel(x.rank() - 1, 1);
  perChannel.front() = x.size(1);
  Extent count = x.count(dims);
  pass.add(op.getInput(),
           (dy - sum / count - norm.value * (dot / count)) *
               weigh(norm.factor, pass(op.getWeight()), perChannel));
  auto overBatch = [&](const Tensor &sums) {
    return (spansBatch ? sums : sums.sum(0)).reshape({x.size(1)});
  };
  pass.add(op.getWeight(), overBatch(dot));
  pass.add(op.getBias(), overBatch(sum));
}

static void batchNorm(BatchNormOp op, Backward &pass) {
  if (op.getTraining())
    pullChannels(op, pass, /*spansBatch=*/true);
  else
    pass.decompose();
}

static void instanceNorm(InstanceNormOp op, Backward &pass) {
  if (op.getUseInputStats())
    pullChannels(op, pass, /*spansBatch=*/false);
  else
    pass.decompose();
}

/// Training gives the new running statistics no gradient.
template <typename OpT>
static void withUpdate(OpT op, Backward &pass) {
  if (pass.grad(1).isPresent() || pass.grad(2).isPresent())
    pass.decompose();
  else
    pullChannels(op, pass, std::is_same_v<OpT, BatchNormWithUpdateOp>);
}

void tuff::autodiff::addNormalizationRules(Rules &rules) {
  rules.add({"softmax", "quiet_softmax"}, softmax);
  rules.add("softmin", softmin);
  rules.add("log_softmax", logSoftmax);
  rules.add(layerNorm);
  rules.add(rmsNorm);
  rules.add(groupNorm);
  rules.add(batchNorm);
  rules.add(instanceNorm);
  rules.add(withUpdate<BatchNormWithUpdateOp>);
  rules.add(withUpdate<InstanceNormWithUpdateOp>);
}
