//===- Loss.cpp - Loss functions ------------------------------------------===//
//
// A CTC path walks through states, which are a target's labels with a blank
// before, between and after them. ctc_alpha adds up the paths from the start.
// Those to the end are the same sum with each sample's time and states
// reversed.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Loss.h"

#include "ShapeRules.h"
#include "Syntax.h"
#include "tuff/Dialect/Builder.h"

#include <cmath>

using namespace mlir;
using namespace tuff;

/// The kernel keeps a sample's states in the registers of one workgroup.
static constexpr int64_t kMaxLabels = 4095;
static constexpr int64_t kMaxStates = 2 * kMaxLabels + 1;

FailureOr<TensorTypes> CtcAlphaOp::computeResultTypes() {
  RankedTensorType emissions = getEmissions().getType();
  Sizes shape = getExtents(emissions), skips = getExtents(getSkips());
  if (shape.size() != 3 || skips.size() != 2 || !mayEqual(shape[0], skips[0]) ||
      !mayEqual(shape[2], skips[1]))
    return emitOpError() << "expects emissions of [batch, time, states] and "
                            "skips of [batch, states], but got "
                         << formatShape(shape) << " and " << formatShape(skips);
  if (!mayBeAtMost(shape[2], kMaxStates,
                   "at most " + Twine(kMaxStates) + " states"))
    return emitOpError() << "expects at most " << kMaxStates
                         << " states, but got " << shape[2];
  return TensorTypes{emissions};
}

template <typename OpTy>
static FailureOr<RankedTensorType> computeLossType(OpTy op) {
  RankedTensorType input = op.getLogProbs().getType();
  Sizes shape = getExtents(input);
  if ((shape.size() != 2 && shape.size() != 3) ||
      !mayBeAtMost(1, shape[0], "log_probs with some time"))
    return op.emitOpError() << "expects log_probs of [time, batch, classes] or "
                               "[time, classes], with some time, but got "
                            << formatShape(shape);
  bool isBatched = shape.size() == 3;
  Extent batch = isBatched ? shape[1] : 1;
  const Extent &classes = shape.back();
  if (op.getBlank() < 0 ||
      !mayBeAtMost(op.getBlank(), classes - 1, "blank to be a class"))
    return op.emitOpError() << "expects blank to be a class of " << input
                            << ", but got " << op.getBlank();

  Sizes targets = getExtents(op.getTargets());
  if (targets.size() != 1 &&
      (targets.size() != 2 || !mayEqual(targets[0], batch)))
    return op.emitOpError() << "expects targets of rank 1, or with a row for "
                               "each sample of "
                            << input << ", but got " << formatShape(targets);
  if (targets.size() == 2 &&
      !mayBeAtMost(targets[1], kMaxLabels,
                   "targets of at most " + Twine(kMaxLabels) + " labels"))
    return op.emitOpError() << "expects targets of at most " << kMaxLabels
                            << " labels, but got " << targets[1];

  for (auto [name, lengths] :
       {std::pair("input_lengths", op.getInputLengths()),
        std::pair("target_lengths", op.getTargetLengths())}) {
    Sizes given = getExtents(lengths);
    if (given.size() > 1 || !mayEqual(given.empty() ? 1 : given[0], batch))
      return op.emitOpError()
             << "expects " << name << " of shape " << formatShape({batch})
             << ", but got " << formatShape(given);
  }
  return withExtents(input, isBatched && op.getReduction() == "none"
                                ? shape.slice(1, 1)
                                : Sizes());
}

namespace {
/// A batch of CTC problems. Every tensor is `[batch, time, states]` or
/// `[batch, time, classes]`, with an extent of 1 where it does not vary.
class CtcLattice {
public:
  template <typename OpTy>
  CtcLattice(OpTy op, const TensorBuilder &b) : b(b) {
    Tensor input = b(op.getLogProbs()).widen();
    logProbs = input.rank() == 2 ? input.unsqueeze(0) : input.transpose(0, 1);
    batch = logProbs.size(0);
    time = logProbs.size(1);
    inputLength = readLengths(op.getInputLengths());
    targetLength = readLengths(op.getTargetLengths());
    readTargets(b(op.getTargets()), op.getBlank());
    emissions = logProbs.gather(2, classes.expand({batch, time, states}));
    alpha = recurse(emissions, classes);
  }

  /// Returns each sample's loss, and fails the call if a length is wrong.
  Tensor getLosses() const {
    Tensor lastStep = where(inputLength < 0, time, inputLength - 1);
    Tensor last = alpha.gather(1, lastStep.expand({batch, 1, states}));
    // A path ends on the last label or on the blank after it.
    Tensor onBlank = last.gather(2, lastState);
    Tensor onLabel =
        where(lastState > 0, last.gather(2, lastState - 1), -INFINITY);
    Tensor most = onBlank.maximum(onLabel);
    Tensor shift = where(most == -INFINITY, 0, most);
    Tensor losses =
        -(((onBlank - shift).exp() + (onLabel - shift).exp()).log() + shift);
    return where(targetLength > inputLength, INFINITY,
                 where(inputLength == 0, 0, losses));
  }

  /// Returns the share of the paths that take each class at each step. The
  /// paths of one step add up to the likelihood, but dividing by their own sum
  /// cancels the rounding errors that they share.
  Tensor getClassShares() const {
    Tensor step = b.iota({batch, time, states}, 1, b.i32());
    Tensor state = b.iota({batch, time, states}, 2, b.i32());
    Tensor mirroredStep = (inputLength - 1 - step).clamp(0, time - 1);
    Tensor mirroredState = (lastState - state).clamp(0, states - 1);
    auto mirror = [&](const Tensor &x) {
      return x.gather(1, mirroredStep).gather(2, mirroredState);
    };
    Tensor beta = mirror(recurse(
        mirror(emissions), classes.gather(2, mirroredState.narrow(1, 0, 1))));

    Tensor through = where(state > lastState || emissions == -INFINITY,
                           -INFINITY, alpha + beta - emissions);
    Tensor weights = (through - through.amax(2, Keep)).exp();
    return logProbs.fullLike(0).scatterReduce(
        2, classes.expand({batch, time, states}),
        weights / weights.sum(2, Keep), "sum");
  }

  /// Returns each target's length, or 1 for an empty one.
  Tensor getLabelCounts() const {
    return targetLength.maximum(1).castLike(logProbs);
  }

  Tensor isWithinLength() const {
    return b.iota({1, time, 1}, 1, b.i32()) < inputLength;
  }

  Tensor logProbs;

private:
  /// A length that i32 cannot hold stays out of range.
  Tensor readLengths(Value lengths) const {
    return b(lengths).clamp(-1, 1 << 29).cast(b.i32()).reshape({batch, 1, 1});
  }

  void readTargets(const Tensor &targets, int64_t blank) {
    Extent given = targets.size(-1);
    bool isPadded = targets.rank() == 2;
    Extent longest = isPadded ? given : min(min(given, time), kMaxLabels);
    states = 2 * longest + 1;

    // A target that is longer than the time has no path, and needs no states.
    Tensor kept =
        where(targetLength > time && targetLength <= given, 0, targetLength);
    lastState = where(kept < 0, states, kept * 2);
    if (longest == 0) {
      classes = b.full({batch, 1, states}, blank, targets.elementType());
      return;
    }

    Tensor state = b.iota({batch, 1, states}, 2, b.i32());
    Tensor isLabel = (state & 1) == 1 && state < lastState;
    Tensor position = (state >> 1).minimum(longest - 1);
    if (!isPadded)
      position = position + targetLength.cumsum(0) - targetLength;
    // Blanks read position 0, which must exist.
    Tensor rows = targets.padDim(-1, 0, 1 - min(given, 1)).unsqueeze(-2);
    rows = rows.expand({batch, 1, rows.size(-1)});
    classes =
        where(isLabel, rows.gather(2, where(isLabel, position, 0)), blank);
  }

  /// A path may skip the blank between two labels that differ.
  Tensor recurse(const Tensor &scores, const Tensor &stateClasses) const {
    Tensor earlier = stateClasses.padDim(2, 2, 0).narrow(2, 0, states);
    return b.call("ctc_alpha", {scores, (stateClasses != earlier).squeeze(1)});
  }

  TensorBuilder b;
  Extent batch, time, states;
  Tensor inputLength, targetLength, lastState;
  /// The class of each state, which is the blank past a sample's last.
  Tensor classes;
  Tensor emissions, alpha;
};
} // namespace

FailureOr<TensorTypes> CtcLossOp::computeResultTypes() {
  FailureOr<RankedTensorType> loss = computeLossType(*this);
  if (failed(loss))
    return failure();
  return TensorTypes{*loss};
}

Decomposition CtcLossOp::decompose(OpBuilder &builder) {
  CtcLattice lattice(*this, TensorBuilder(builder, getLoc()));
  Tensor losses = lattice.getLosses();
  if (getZeroInfinity())
    losses = where(losses == INFINITY, 0, losses);
  if (getReduction() == "none")
    return replaceResults(*this, {losses.reshape(getExtents(getType()))});
  return replaceResults(*this,
                        {getReduction() == "sum"
                             ? losses.sum()
                             : (losses / lattice.getLabelCounts()).mean()});
}

FailureOr<TensorTypes> CtcLossBackwardOp::computeResultTypes() {
  FailureOr<RankedTensorType> loss = computeLossType(*this);
  if (failed(loss))
    return failure();
  RankedTensorType given = getGradOutput().getType();
  if (given.getElementType() != loss->getElementType() ||
      !mayMatch(getExtents(given), getExtents(*loss)))
    return emitOpError() << "expects grad_output of the loss's type " << *loss
                         << ", but got " << given;
  return TensorTypes{getLogProbs().getType()};
}

Decomposition CtcLossBackwardOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  CtcLattice lattice(*this, b);
  Tensor logProbs = lattice.logProbs;
  Tensor upstream = b(getGradOutput()).widen();
  upstream = upstream.reshape({upstream.numel(), 1, 1});
  if (getReduction() == "mean")
    upstream = upstream / (lattice.getLabelCounts() * logProbs.size(0));

  Tensor losses = lattice.getLosses();
  Tensor gradient =
      where(losses < INFINITY && logProbs != -INFINITY,
            (logProbs.exp() - lattice.getClassShares()) * upstream, NAN);
  Tensor isLive = lattice.isWithinLength();
  if (getZeroInfinity())
    isLive = isLive && losses != INFINITY;
  return replaceResults(*this, {where(isLive, gradient, 0)
                                    .transpose(0, 1)
                                    .reshape(getExtents(getType()))});
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Loss.cpp.inc"

namespace tuff {
void registerLossOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Loss.cpp.inc"
      >();
}
} // namespace tuff
