//===- Sort.cpp - Gradients of scans and sorts ----------------------------===//

#include "tuff/Dialect/Ops/Sort.h"
#include "Rules/Formulas.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::autodiff;

/// Gives each element the sum of itself and all after it.
static Tensor sumFromEnd(const Tensor &x, int64_t dim) {
  return x.flip(dim).cumsum(dim).flip(dim);
}

static void cumsum(CumsumOp op, Backward &pass) {
  pass.add(op.getInput(), sumFromEnd(pass.grad(), op.getAxis()));
}

static void cumprod(CumprodOp op, Backward &pass) {
  int64_t dim = op.getAxis();
  Tensor x = pass.operand(0).widen(), dy = pass.grad().widen();
  Factors each = Factors::of(x);
  Tensor y = x.elementType() == op.getType().getElementType() ? pass.result()
                                                              : x.cumprod(dim);
  Tensor ofNonzero = sumFromEnd(dy * y, dim) / each.nonzero;

  // The first zero reaches the results up to the second zero. Those between the
  // second and the third are the product of both, for second derivatives.
  Tensor zeros = each.zeroCount.cumsum(dim);
  Tensor terms = dy * each.nonzero.cumprod(dim);
  auto sumWhere = [&](const Tensor &condition, const Tensor &values) {
    return where(condition, values, 0).sum(dim, Keep);
  };
  Tensor partner = sumWhere(zeros <= 2, each.zeroSum) - each.zeroSum;
  Tensor ofZero =
      where(zeros == 1, sumWhere(zeros == 1, terms), 0) +
      where(zeros <= 2, timesZero(sumWhere(zeros == 2, terms), partner), 0);
  pass.add(op.getInput(), where(x == 0, ofZero, ofNonzero));
}

/// Each result is the element that its index names.
template <typename OpT>
static void picked(OpT op, Backward &pass) {
  Tensor x = pass.operand(0);
  pass.add(x, x.fullLike(0).scatterReduce(op.getAxis(), pass.result(1),
                                          pass.grad(), "sum"));
}

void tuff::autodiff::addSortRules(Rules &rules) {
  addAxisRule(rules, cumsum);
  addAxisRule(rules, cumprod);
  addAxisRule(rules, picked<CummaxOp>);
  addAxisRule(rules, picked<CumminOp>);
  addAxisRule(rules, picked<SortOp>);
  addAxisRule(rules, picked<TopkOp>);
}
