//===- Reduction.cpp - Reductions over axes -------------------------------===//
//
// The folds of sums, products, variances and extremes, with and without
// indices.
//
//===----------------------------------------------------------------------===//

#include "Folds/Fold.h"

#include "tuff/Dialect/Ops/Reduction.h"
#include "tuff/Dialect/Ops/Statistics.h"
#include "tuff/Kernel/Ops.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tuff;

namespace {
enum class Combiner : uint8_t { Sum, Product, Maximum, Minimum };

class AxisReduction : public SplittableFold {
public:
  AxisReduction(Value input, ArrayRef<int64_t> axes, Combiner combiner)
      : SplittableFold(input), input(input), combiner(combiner),
        shape(getExtents(input)), isReduced(shape.size()) {
    // Unit axes take no steps, so reductions that differ only in those are
    // alike.
    for (int64_t axis : axes) {
      isReduced[axis] = true;
      if (shape[axis] != 1)
        extents.push_back(shape[axis]);
    }
    if (extents.empty() && !axes.empty())
      extents.push_back(1);
    for (auto [extent, reduced] : llvm::zip_equal(shape, isReduced))
      if (extent != 1)
        runsAlongRows = reduced;
  }

  Scalars start(Elemental &e, const Index &) const override {
    return {getIdentity(e)};
  }

  Scalars step(Elemental &e, const Scalars &state, const Index &result,
               const Index &position, const Guard &live) const override {
    return merge(e, state, {read(e, result, position, live)});
  }

  Scalars merge(Elemental &e, const Scalars &a,
                const Scalars &b) const override {
    switch (combiner) {
    case Combiner::Sum:
      return {e.math.add(a[0], b[0], element)};
    case Combiner::Product:
      return {e.math.mul(a[0], b[0], element)};
    case Combiner::Maximum:
      return {e.math.maximum(a[0], b[0], element)};
    case Combiner::Minimum:
      return {e.math.minimum(a[0], b[0], element)};
    }
    llvm_unreachable("unknown combiner");
  }

  Index locate(const Index &result, const Index &position) const final {
    bool keepsAxes = result.size() == isReduced.size();
    const IndexExpr *kept = result.begin(), *reduced = position.begin();
    Index index;
    for (auto [isReducedAxis, extent] : llvm::zip_equal(isReduced, shape)) {
      if (!isReducedAxis)
        index.push_back(*kept);
      else if (extent == 1)
        index.push_back(position.front().context().constant(0));
      else
        index.push_back(*reduced++);
      kept += !isReducedAxis || keepsAxes;
    }
    return index;
  }

protected:
  Value read(Elemental &e, const Index &result, const Index &position,
             const Guard &live) const {
    return e.builder.select(live, e.emit(input, locate(result, position)),
                            getIdentity(e));
  }

  Value getIdentity(Elemental &e) const {
    if (combiner == Combiner::Sum || combiner == Combiner::Product)
      return e.emitConstant(
          Scalar(combiner == Combiner::Sum ? 0 : 1).toElement(element));
    return e.emitConstant((combiner == Combiner::Maximum ? getLowest(element)
                                                         : getHighest(element))
                              .toElement(element));
  }

  Value input;
  Combiner combiner;

private:
  Extents shape;
  SmallVector<bool> isReduced;
};

/// The state is the best value and its position. The first of equals wins, as
/// does the first NaN.
class ExtremeSearch final : public AxisReduction {
public:
  ExtremeSearch(Operation *op, ArrayRef<int64_t> axes, Combiner combiner)
      : AxisReduction(op->getOperand(0), axes, combiner),
        hasWideIndices(getElementType(op->getResult(1)).isInteger(64)) {
    stateSize = 2;
  }

  Scalars start(Elemental &e, const Index &) const override {
    return {getIdentity(e), e.builder.integer(0)};
  }

  Scalars step(Elemental &e, const Scalars &state, const Index &result,
               const Index &position, const Guard &live) const override {
    Value at = e.builder.emit(position[0]);
    return mergeInOrder(e, state, {read(e, result, position, live), at});
  }

  Scalars merge(Elemental &e, const Scalars &a,
                const Scalars &b) const override {
    Value isInOrder = e.builder.apply(ScalarOp::LessS, a[1], b[1]);
    return mergeInOrder(e, chooseState(e, isInOrder, a, b),
                        chooseState(e, isInOrder, b, a));
  }

  Scalars finish(Elemental &e, const Scalars &state,
                 const Index &) const override {
    return {state[0], hasWideIndices
                          ? e.builder.apply(ScalarOp::ExtendU, state[1])
                          : state[1]};
  }

private:
  Scalars mergeInOrder(Elemental &e, const Scalars &earlier,
                       const Scalars &later) const {
    Value wins = combiner == Combiner::Maximum
                     ? e.math.less(earlier[0], later[0], element)
                     : e.math.less(later[0], earlier[0], element);
    if (isa<FloatType>(element))
      wins = e.builder.apply(
          ScalarOp::Select, e.math.isNan(earlier[0]), e.builder.boolean(false),
          e.builder.apply(ScalarOp::Or, wins, e.math.isNan(later[0])));
    return chooseState(e, wins, later, earlier);
  }

  bool hasWideIndices;
};

/// The state is a count, a mean, and the sum of the squared deviations from
/// that. Steps are Welford's and mergers Chan's, so nothing large cancels.
class Variance final : public AxisReduction {
public:
  Variance(VarOp op, ArrayRef<int64_t> axes)
      : AxisReduction(op.getInput(), axes, Combiner::Sum),
        divisor(std::max(static_cast<double>(getVolume(extents).getStatic()) -
                             op.getCorrection(),
                         0.0)) {
    stateSize = 3;
    countsSteps = true;
  }

  Scalars start(Elemental &e, const Index &) const override {
    return Scalars(stateSize, getIdentity(e));
  }

  Scalars step(Elemental &e, const Scalars &state, const Index &result,
               const Index &position, const Guard &live) const override {
    KernelBuilder &builder = e.builder;
    // A step that is not live adds the mean, with no weight.
    Value x =
        builder.select(live, e.emit(input, locate(result, position)), state[1]);
    Value count = builder.apply(
        ScalarOp::AddF, state[0],
        builder.select(live, builder.real(1, type), getIdentity(e)));
    Value deviation = builder.apply(ScalarOp::SubF, x, state[1]);
    // A thread's results share their count, and so this division.
    Value weight = divideByCount(e, builder.real(1, type), count);
    Value mean = builder.apply(ScalarOp::Fma, deviation, weight, state[1]);
    return {count, mean,
            builder.apply(ScalarOp::Fma, deviation,
                          builder.apply(ScalarOp::SubF, x, mean), state[2])};
  }

  Scalars merge(Elemental &e, const Scalars &a,
                const Scalars &b) const override {
    auto add = [&](Value x, Value y) { return e.math.add(x, y, element); };
    auto mul = [&](Value x, Value y) { return e.math.mul(x, y, element); };
    Value count = add(a[0], b[0]),
          gap = e.builder.apply(ScalarOp::SubF, a[1], b[1]),
          weight = divideByCount(e, mul(a[0], b[0]), count);
    // A device's division need not give a constant line its own value back.
    Value mean = divideByCount(e, add(mul(a[0], a[1]), mul(b[0], b[1])), count);
    auto keepIfZero = [&](Value test, Value kept) {
      mean = e.builder.apply(
          ScalarOp::Select,
          e.builder.apply(ScalarOp::EqualF, test, getIdentity(e)), kept, mean);
    };
    keepIfZero(gap, a[1]);
    keepIfZero(a[0], b[1]);
    keepIfZero(b[0], a[1]);
    return {count, mean, add(add(a[2], b[2]), mul(mul(gap, weight), gap))};
  }

  Scalars finish(Elemental &e, const Scalars &state,
                 const Index &) const override {
    return {e.math.mul(state[2], e.builder.real(1 / divisor, type), element)};
  }

private:
  /// A count of 0 is taken as 1.
  Value divideByCount(Elemental &e, Value value, Value count) const {
    KernelBuilder &builder = e.builder;
    Value one = builder.real(1, type);
    return builder.apply(ScalarOp::DivF, value,
                         builder.apply(ScalarOp::Select,
                                       e.math.less(count, one, element), one,
                                       count));
  }

  double divisor;
};
} // namespace

std::optional<SmallVector<int64_t>> tuff::getReductionAxes(Operation *op) {
  return TypeSwitch<Operation *, std::optional<SmallVector<int64_t>>>(op)
      .Case<SumOp, ProdOp, AmaxOp, AminOp>(
          [](auto reduction) { return reduction.getAxes(); })
      .Case<MaxWithIndicesOp, MinWithIndicesOp>(
          [](auto search) { return SmallVector<int64_t>{search.getAxis()}; })
      .Case([](VarOp variance) -> std::optional<SmallVector<int64_t>> {
        // hoistVariances() marks these, and names their axes in order.
        if (!variance->hasAttr(kernel::kPrimitiveAttr))
          return std::nullopt;
        return llvm::to_vector(variance.getDim());
      })
      .Default(std::nullopt);
}

std::unique_ptr<Fold> tuff::getReductionFold(Operation *op) {
  std::optional<SmallVector<int64_t>> axes = getReductionAxes(op);
  if (!axes)
    return nullptr;
  if (auto variance = dyn_cast<VarOp>(op))
    return std::make_unique<Variance>(variance, *axes);
  Combiner combiner =
      isa<AmaxOp, MaxWithIndicesOp>(op) ? Combiner::Maximum : Combiner::Minimum;
  if (isa<SumOp, ProdOp>(op))
    combiner = isa<SumOp>(op) ? Combiner::Sum : Combiner::Product;
  if (op->getNumResults() == 2)
    return std::make_unique<ExtremeSearch>(op, *axes, combiner);
  return std::make_unique<AxisReduction>(op->getOperand(0), *axes, combiner);
}
