//===- ScanRule.cpp - What a scan accumulates -----------------------------===//
//
// Of equal extremes the last wins, and a NaN wins over every number.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Scan/ScanRule.h"

#include "Folds/Fold.h"

#include "tuff/Dialect/Ops/Sort.h"
#include "tuff/Dialect/Scalar.h"

using namespace mlir;
using namespace tuff;
using enum ScalarOp;

std::optional<ScanRule> ScanRule::get(Operation *op) {
  if (auto scan = dyn_cast<CumsumOp>(op))
    return ScanRule(scan.getInput(), scan.getAxis(), Kind::Sum);
  if (auto scan = dyn_cast<CumprodOp>(op))
    return ScanRule(scan.getInput(), scan.getAxis(), Kind::Product);
  if (auto scan = dyn_cast<CummaxOp>(op))
    return ScanRule(scan.getInput(), scan.getAxis(), Kind::Maximum);
  if (auto scan = dyn_cast<CumminOp>(op))
    return ScanRule(scan.getInput(), scan.getAxis(), Kind::Minimum);
  return std::nullopt;
}

Scalars tuff::selectState(KernelBuilder &builder, Value condition,
                          const Scalars &ifTrue, const Scalars &ifFalse) {
  Scalars state;
  for (auto [a, b] : llvm::zip_equal(ifTrue, ifFalse))
    state.push_back(builder.apply(Select, condition, a, b));
  return state;
}

Scalars ScanRule::getIdentity(Elemental &e) const {
  if (!isExtreme())
    return {
        e.emitConstant(Scalar(kind == Kind::Sum ? 0 : 1).toElement(element))};
  Scalar bound =
      kind == Kind::Maximum ? getLowest(element) : getHighest(element);
  return {e.emitConstant(bound.toElement(element)), e.builder.integer(-1)};
}

Scalars ScanRule::read(Elemental &e, IndexExpr line, IndexExpr position) const {
  Scalars state = {e.emit(input, lines.locate(line, position))};
  if (isExtreme())
    state.push_back(e.builder.emit(position));
  return state;
}

Value ScanRule::displaces(Elemental &e, Value earlier, Value later) const {
  KernelBuilder &builder = e.builder;
  Value isWorse = kind == Kind::Maximum ? e.math.less(later, earlier, element)
                                        : e.math.less(earlier, later, element);
  Value loses = builder.apply(Or, isWorse, e.math.isNan(earlier));
  return builder.apply(Or, e.math.isNan(later),
                       builder.apply(Xor, loses, builder.boolean(true)));
}

Scalars ScanRule::append(Elemental &e, const Scalars &earlier,
                         const Scalars &later) const {
  if (isExtreme())
    return chooseState(e, displaces(e, earlier[0], later[0]), later, earlier);
  return {kind == Kind::Sum ? e.math.add(earlier[0], later[0], element)
                            : e.math.mul(earlier[0], later[0], element)};
}

Scalars ScanRule::merge(Elemental &e, const Scalars &a,
                        const Scalars &b) const {
  if (!isExtreme())
    return append(e, a, b);
  Value isInOrder = e.builder.apply(LessS, a[1], b[1]);
  return append(e, selectState(e.builder, isInOrder, a, b),
                selectState(e.builder, isInOrder, b, a));
}

Scalars ScanRule::restore(Elemental &e, IndexExpr line, Value saved) const {
  if (!isExtreme())
    return {saved};
  // The last part of a line may have found its extreme past the end.
  Value inside = e.builder.apply(MinU, saved, e.builder.emit(lines.length - 1));
  return read(e, line, e.builder.bindVariable(inside, 0, lines.length - 1));
}

int64_t ScanRule::getStateBytes() const {
  return (element.getIntOrFloatBitWidth() == 64 ? 8 : 4) +
         (isExtreme() ? 4 : 0);
}
