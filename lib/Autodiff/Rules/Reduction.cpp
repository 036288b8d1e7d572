//===- Reduction.cpp - Gradients of reductions and statistics -------------===//

#include "tuff/Dialect/Ops/Reduction.h"
#include "Rules/Formulas.h"
#include "tuff/Dialect/Ops/Statistics.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::autodiff;

/// Returns the gradient of a result of a reduction along `dims`, so that it
/// broadcasts with the input.
static Tensor getKeptGrad(Backward &pass, const Dims &dims,
                          unsigned index = 0) {
  return keepAxes(pass.grad(index).widen(), pass.operand(0), dims);
}

static void sum(SumOp op, Backward &pass) {
  Tensor x = pass.operand(0);
  pass.add(x, keepAxes(pass.grad(), x, op.getDim()));
}

static void prod(ProdOp op, Backward &pass) {
  Dims dims = op.getDim();
  Factors each = Factors::of(pass.operand(0).widen());
  Factors all{each.nonzero.prod(dims, Keep), each.zeroCount.sum(dims, Keep),
              each.zeroSum.sum(dims, Keep)};
  pass.add(op.getInput(), getKeptGrad(pass, dims) * all.without(each));
}

template <typename OpT>
static void extreme(OpT op, Backward &pass) {
  Dims dims = op.getDim();
  Tensor x = pass.operand(0), y = keepAxes(pass.result(), x, dims);
  pass.add(x, shareEvenly(getKeptGrad(pass, dims), x == y, dims));
}

/// An element chosen among all. Unlike `amax`, NaNs tie with each other.
static void chosenAmongAll(Backward &pass) {
  Tensor x = pass.operand(0), y = pass.result();
  Tensor isChosen = x == y || (x.apply("isnan") && y.apply("isnan"));
  pass.add(x, shareEvenly(pass.grad().widen(), isChosen, {}));
}

static void chosenByIndex(Backward &pass) {
  int64_t dim = pass.op()->getAttrOfType<IntegerAttr>("dim").getInt();
  Tensor x = pass.operand(0), index = keepAxes(pass.result(1), x, dim);
  Tensor position = pass.builder().iota(x.shape(), dim, index.elementType());
  pass.add(x, where(position == index, keepAxes(pass.grad(), x, dim), 0));
}

/// A variance or a deviation, which a mean may follow.
template <typename OpT, bool IsDeviation>
static void spread(OpT op, Backward &pass) {
  Dims dims = op.getDim();
  Tensor x = pass.operand(0).widen();
  Tensor count = pass.builder().extent(x.count(dims), x.elementType());
  if (pass.op()->getNumResults() == 2 && pass.grad(1).isPresent())
    pass.add(op.getInput(), getKeptGrad(pass, dims, 1) / count);
  if (!pass.grad().isPresent())
    return;

  Tensor dy = getKeptGrad(pass, dims);
  Tensor slope =
      IsDeviation ? divideOrZero(dy, keepAxes(pass.result().widen(), x, dims))
                  : dy * 2;
  Tensor freedom = (count - op.getCorrection()).maximum(0);
  pass.add(op.getInput(), (x - x.mean(dims, Keep)) * (slope / freedom));
}

/// A softmax of the input, since `exp(x - result)` magnifies the rounding of a
/// large result.
static void logsumexp(LogsumexpOp op, Backward &pass) {
  Dims dims = op.getDim();
  Tensor x = pass.operand(0).widen();
  Tensor powers = (x - x.amax(dims, Keep)).exp();
  pass.add(op.getInput(),
           powers * (getKeptGrad(pass, dims) / powers.sum(dims, Keep)));
}

void tuff::autodiff::addReductionRules(Rules &rules) {
  rules.add(sum);
  rules.add(prod);
  rules.add(extreme<AmaxOp>);
  rules.add(extreme<AminOp>);
  rules.add({"max", "min", "median"}, chosenAmongAll);
  rules.add({"max_with_indices", "min_with_indices", "median_with_indices"},
            chosenByIndex);
  rules.add(spread<VarOp, false>);
  rules.add(spread<VarMeanOp, false>);
  rules.add(spread<StdOp, true>);
  rules.add(spread<StdMeanOp, true>);
  rules.add(logsumexp);
}
