//===- Pooling.cpp - Pooling and its gradients ----------------------------===//
//
// A forward fold steps through a window. A backward fold steps through the
// windows over an input element and gathers from them, so it needs neither
// atomics nor a zeroed result, and gives the same bits every run.
//
//===----------------------------------------------------------------------===//

#include "Folds/Fold.h"
#include "Folds/WindowAxis.h"

#include <limits>
#include <numeric>

using namespace mlir;
using namespace tuff;

namespace {
/// An element that a step visits, if `exists` holds.
struct Visit {
  Index index;
  Guard exists;
};

/// Where the windows of a pooling op lie.
class Windows {
public:
  explicit Windows(PoolingOpInterface op)
      : op(op), axes(WindowAxis::getAll(op.getWindow())),
        rank(op.getSpatialRank()),
        isAdaptive(op.getPoolKind() == PoolKind::Adaptive) {
    Extents operand = getExtents(op->getOperand(0)).take_back(rank);
    Extents result = getExtents(op->getResult(0)).take_back(rank);
    input = op.isBackward() ? result : operand;
    output = op.isBackward() ? operand : result;
  }

  Extents getWindowExtents() const {
    return mapAxes([&](size_t i) {
      return isAdaptive ? getLongestSpan(output[i], input[i]) : axes[i].kernel;
    });
  }
  Extents getCoverExtents() const {
    return mapAxes([&](size_t i) {
      return isAdaptive ? getLongestSpan(input[i], output[i])
                        : axes[i].getMaxCovers();
    });
  }
  Shape getInputPeriods() const {
    return llvm::map_to_vector<6>(llvm::seq(rank), [&](size_t i) {
      return isAdaptive ? 1 : axes[i].stride;
    });
  }

  /// The input element under tap `taps` of the window at `window`.
  Visit getElement(const Index &window, const Index &taps) const {
    Visit visit{window};
    for (auto [i, at] : llvm::enumerate(getSpatial(visit.index))) {
      if (isAdaptive) {
        at = stepThroughSpan(at, taps[i], output[i], input[i], visit.exists);
      } else {
        at = axes[i].getPosition(at, taps[i]);
        visit.exists &= Guard::within(at, input[i]);
      }
    }
    return visit;
  }

  /// One of the windows over the input element at `element`.
  Visit getCover(const Index &element, const Index &numbers) const {
    Visit visit{element};
    for (auto [i, at] : llvm::enumerate(getSpatial(visit.index))) {
      if (isAdaptive) {
        at = stepThroughSpan(at, numbers[i], input[i], output[i], visit.exists);
      } else {
        WindowAxis::Cover cover = axes[i].getCover(at, numbers[i]);
        at = cover.window;
        visit.exists &= cover.exists & Guard::within(at, output[i]);
      }
    }
    return visit;
  }

  /// The first tap of `window` that is not in the leading padding.
  Index getFirstTaps(const Index &window) const {
    Index taps;
    for (auto [axis, at] :
         llvm::zip_equal(axes, ArrayRef(window).take_back(rank)))
      taps.push_back(
          ceilDiv(max(axis.padding - at * axis.stride, 0), axis.dilation));
    return taps;
  }

  /// Fails if the taps of `window` step over the whole input, which takes a
  /// dilation longer than the input.
  Guard hasElements(const Index &window) const {
    bool mayMiss = llvm::any_of(llvm::seq(rank), [&](size_t i) {
      return !isKnownAtMost(axes[i].dilation, input[i]);
    });
    return mayMiss ? getElement(window, getFirstTaps(window)).exists : Guard();
  }

  Extent getPlaneSize() const { return getVolume(input); }

  /// Whether the op has a window at `window`.
  Guard isReal(const Index &window) const {
    return isInside(ArrayRef(window).take_back(rank), output);
  }

  /// What max pooling calls the index of `element`: its offset in its plane.
  IndexExpr getPlaneOffset(const Index &element) const {
    return flatten(element.front().context(), ArrayRef(element).take_back(rank),
                   input);
  }

  /// What an average over `window` is divided by.
  Value getDivisor(Elemental &e, const Index &window, Type type) const {
    PoolingOpInterface pool = op;
    if (std::optional<int64_t> fixed = pool.getFixedDivisor())
      return e.builder.real(static_cast<double>(*fixed), type);
    IndexExpr count = e.constant(1);
    for (auto [i, at] : llvm::enumerate(ArrayRef(window).take_back(rank)))
      count = count * (isAdaptive ? countSpan(at, output[i], input[i])
                                  : countWindow(at, axes[i], input[i],
                                                pool.countsPadding()));
    if (std::optional<int64_t> constant = count.asConstant())
      return e.builder.real(static_cast<double>(*constant), type);
    return e.builder.apply(type.isF64() ? ScalarOp::IntToDouble
                                        : ScalarOp::IntToFloat,
                           e.builder.emit(count));
  }

private:
  Extents mapAxes(function_ref<Extent(size_t)> function) const {
    return llvm::map_to_vector<4>(llvm::seq(rank), function);
  }
  MutableArrayRef<IndexExpr> getSpatial(Index &index) const {
    return MutableArrayRef(index).take_back(rank);
  }

  // Cell `at` of `from` overlaps the cells of `to` in [floor(at * to / from),
  // ceil((at + 1) * to / from)). That span is an adaptive window, and with the
  // extents swapped it is the windows over an element.
  static Extent getLongestSpan(const Extent &from, const Extent &to) {
    return to == 0 ? 0 : ceilDiv(from - getCommonDivisor(from, to) + to, from);
  }
  static int64_t getCommonDivisor(const Extent &from, const Extent &to) {
    return std::gcd(from.getKnownDivisor(), to.getKnownDivisor());
  }
  static IndexExpr countSpan(IndexExpr at, const Extent &from,
                             const Extent &to) {
    int64_t common = getCommonDivisor(from, to);
    Extent cell = floorDiv(to, common), whole = floorDiv(from, common);
    return ceilDiv(mod(at * cell, whole) + cell, whole);
  }
  static IndexExpr stepThroughSpan(IndexExpr at, IndexExpr step,
                                   const Extent &from, const Extent &to,
                                   Guard &exists) {
    exists &= Guard::nonNegative(countSpan(at, from, to) - 1 - step);
    return floorDiv(at * to, from) + step;
  }

  /// What ceil_mode adds past the padding never counts. The ends are clamped
  /// too, which keeps the count positive for windows that do not exist.
  static IndexExpr countWindow(IndexExpr at, const WindowAxis &axis,
                               const Extent &extent, bool countsPadding) {
    IndexExpr begin = at * axis.stride - axis.padding;
    IndexExpr end = min(begin + axis.kernel,
                        extent + (countsPadding ? axis.paddingEnd : 0));
    return max(end - (countsPadding ? begin : max(begin, 0)), 1);
  }

  PoolingOpInterface op;
  SmallVector<WindowAxis, 3> axes;
  size_t rank;
  bool isAdaptive;
  Extents input, output;
};

class ForwardPool : public SplittableFold {
public:
  explicit ForwardPool(PoolingOpInterface op)
      : SplittableFold(op->getOperand(0)), windows(op),
        input(op->getOperand(0)) {
    extents = windows.getWindowExtents();
  }

  Index locate(const Index &result, const Index &position) const final {
    return windows.getElement(result, position).index;
  }

protected:
  Windows windows;
  Value input;
};

class AveragePool final : public ForwardPool {
public:
  using ForwardPool::ForwardPool;

  Scalars step(Elemental &e, const Scalars &state, const Index &result,
               const Index &position, const Guard &live) const override {
    Visit element = windows.getElement(result, position);
    return addIf(e, state, live & element.exists, e.emit(input, element.index));
  }

  Scalars merge(Elemental &e, const Scalars &a,
                const Scalars &b) const override {
    return addIf(e, a, Guard(), b[0]);
  }

  Scalars finish(Elemental &e, const Scalars &state,
                 const Index &result) const override {
    return {e.builder.apply(ScalarOp::DivF, state[0],
                            windows.getDivisor(e, result, type))};
  }
};

/// The state is the best value and its offset from the window's corner, which
/// for an unrolled step is a constant. The first maximum wins, or the last NaN.
class MaxPool final : public ForwardPool {
public:
  explicit MaxPool(PoolingOpInterface op)
      : ForwardPool(op),
        hasWideIndices(getElementType(op->getResults().back()).isInteger(64)) {
    stateSize = 2;
  }

  Scalars start(Elemental &e, const Index &result) const override {
    return {getLowest(e), getOffset(e, result, windows.getFirstTaps(result))};
  }

  Scalars step(Elemental &e, const Scalars &state, const Index &result,
               const Index &position, const Guard &live) const override {
    Visit element = windows.getElement(result, position);
    Value value = e.builder.select(live & element.exists,
                                   e.emit(input, element.index), getLowest(e));
    return chooseState(e, e.math.beats(value, state[0]),
                       {value, getOffset(e, result, position)}, state);
  }

  Scalars merge(Elemental &e, const Scalars &a,
                const Scalars &b) const override {
    Value isInOrder = e.builder.apply(ScalarOp::LessS, a[1], b[1]);
    Scalars earlier = chooseState(e, isInOrder, a, b),
            later = chooseState(e, isInOrder, b, a);
    return chooseState(e, e.math.beats(later[0], earlier[0]), later, earlier);
  }

  Scalars finish(Elemental &e, const Scalars &state,
                 const Index &result) const override {
    Value index = e.builder.apply(
        ScalarOp::AddI, e.builder.emit(getCorner(e, result)), state[1]);
    index = e.builder.select(windows.hasElements(result), index,
                             e.builder.integer(-1));
    return {state[0],
            hasWideIndices ? e.builder.apply(ScalarOp::ExtendS, index) : index};
  }

private:
  Value getLowest(Elemental &e) const {
    return e.builder.real(-std::numeric_limits<double>::infinity(), type);
  }

  IndexExpr getCorner(Elemental &e, const Index &result) const {
    return windows.getPlaneOffset(
        locate(result, Index(extents.size(), e.constant(0))));
  }

  Value getOffset(Elemental &e, const Index &result, const Index &taps) const {
    return e.builder.emit(windows.getPlaneOffset(locate(result, taps)) -
                          getCorner(e, result));
  }

  bool hasWideIndices;
};

class BackwardPool final : public Fold {
public:
  explicit BackwardPool(PoolingOpInterface op)
      : Fold(op->getOperand(0)), windows(op), gradient(op->getOperand(0)) {
    extents = windows.getCoverExtents();
    periods = windows.getInputPeriods();
    if (op.getPoolKind() == PoolKind::Max)
      indices = op->getOperand(2);
  }

  Scalars step(Elemental &e, const Scalars &state, const Index &result,
               const Index &position, const Guard &live) const override {
    Visit window = windows.getCover(result, position);
    if (window.exists.isNever())
      return state;
    KernelBuilder &builder = e.builder;
    Value share = e.emit(gradient, window.index);
    if (!indices)
      return addIf(e, state, live & window.exists,
                   builder.apply(ScalarOp::DivF, share,
                                 windows.getDivisor(e, window.index, type)));

    Guard isLive = live & window.exists;
    IndexExpr index =
        e.checkIndex(e.emit(indices, window.index), windows.getPlaneSize(),
                     windows.isReal(window.index));
    Value named =
        builder.select(isLive, builder.emit(index), builder.integer(-1));
    Value isNamed = builder.apply(ScalarOp::EqualI, named,
                                  builder.emit(windows.getPlaneOffset(result)));
    return {builder.apply(ScalarOp::Select, isNamed,
                          builder.apply(ScalarOp::AddF, state[0], share),
                          state[0])};
  }

private:
  Windows windows;
  Value gradient, indices;
};
} // namespace

std::unique_ptr<Fold> tuff::getPoolingFold(Operation *op) {
  auto pool = dyn_cast<PoolingOpInterface>(op);
  if (!pool)
    return nullptr;
  if (pool.isBackward())
    return std::make_unique<BackwardPool>(pool);
  if (pool.getPoolKind() == PoolKind::Max)
    return std::make_unique<MaxPool>(pool);
  return std::make_unique<AveragePool>(pool);
}
