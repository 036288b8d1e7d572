//===- Formulas.cpp - Parts that several families of rules share ----------===//

#include "Rules/Formulas.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::autodiff;

SmallVector<Setting, 8> autodiff::getClauses(Operation *op) {
  SmallVector<Setting, 8> clauses;
  for (StringAttr name : op->getName().getAttributeNames())
    clauses.emplace_back(name.getValue(), op->getAttr(name));
  return clauses;
}

Tensor autodiff::keepAxes(const Tensor &reduced, const Tensor &x,
                          const Dims &dims) {
  if (dims.empty() || x.rank() == 0)
    return reduced.reshape(Sizes(x.rank(), 1));
  Sizes shape = x.shape();
  for (int64_t dim : dims)
    shape[x.axis(dim)] = 1;
  return reduced.reshape(shape);
}

Tensor autodiff::divideOrZero(const Tensor &dividend, const Tensor &divisor) {
  Tensor isZero = divisor == 0;
  return where(isZero, 0, dividend / where(isZero, 1, divisor));
}

Tensor autodiff::shareEvenly(const Tensor &gradient, const Tensor &isChosen,
                             const Dims &dims) {
  Tensor chosen = isChosen.castLike(gradient);
  return chosen * (gradient / chosen.sum(dims, Keep));
}

Tensor autodiff::timesZero(const Tensor &x, const Tensor &zero) {
  return where(x.apply("isinf"), 0, x) * zero;
}

Factors Factors::of(const Tensor &x) {
  Tensor isZero = x == 0;
  return {where(isZero, 1, x), isZero.cast(x.builder().i32()),
          where(isZero, x, 0)};
}

Tensor Factors::without(const Factors &factor) const {
  Tensor rest = nonzero / factor.nonzero;
  Tensor zeros = zeroCount - factor.zeroCount;
  return where(zeros == 0, rest,
               where(zeros == 1, timesZero(rest, zeroSum - factor.zeroSum), 0));
}
