//===- Pooling.cpp - Pooling on the host ----------------------------------===//
//
// Every op walks the forward op's windows. Gradients are scattered from each
// window, where a device gathers them.
//
//===----------------------------------------------------------------------===//

#include "Evaluate.h"
#include "tuff/Dialect/Interfaces.h"

#include <cmath>

using namespace mlir;
using namespace tuff;
using namespace tuff::reference;

namespace {

/// One window along one axis. Its real elements are `begin`, `begin + step` and
/// so on below `end`; an average divides by `count`.
struct Span {
  int64_t begin, end, step, count;
};

/// One window, and the output that it belongs to.
struct Patch {
  int64_t output;
  /// The offset in the input at which the window's channel starts.
  int64_t channelStart;
  /// The real elements' positions in that channel, in row-major order.
  ArrayRef<int64_t> positions;
  double divisor;
};

/// The windows of an op, as if it had three spatial axes.
class Windows {
public:
  Windows(PoolingOpInterface op, ArrayRef<int64_t> inputShape,
          ArrayRef<int64_t> pooledShape);

  void forEach(function_ref<void(const Patch &)> visit) const;

private:
  void listPositions(const Span &depth, const Span &row, const Span &column,
                     std::vector<int64_t> &positions) const;

  int64_t channels;
  std::optional<int64_t> fixedDivisor;
  SmallVector<int64_t> extents;
  SmallVector<std::vector<Span>> spans;
};

} // namespace

static std::vector<Span> getAdaptiveSpans(int64_t inputs, int64_t outputs) {
  std::vector<Span> spans;
  for (int64_t output = 0; output < outputs; ++output) {
    int64_t begin = output * inputs / outputs;
    int64_t end = llvm::divideCeilSigned((output + 1) * inputs, outputs);
    spans.push_back({begin, end, 1, end - begin});
  }
  return spans;
}

static std::vector<Span> getSlidingSpans(PoolingOpInterface op, unsigned axis,
                                         int64_t inputs, int64_t outputs) {
  Window window = op.getWindow();
  int64_t step = window.dilation[axis];
  std::vector<Span> spans;
  for (int64_t output = 0; output < outputs; ++output) {
    int64_t start = output * window.stride[axis] - window.padding[axis];
    int64_t stop = std::min(start + (window.kernel[axis] - 1) * step + 1,
                            inputs + window.paddingEnd[axis]);
    int64_t begin = start < 0 ? llvm::mod(start, step) : start;
    int64_t end = std::min(stop, inputs);
    spans.push_back(
        {begin, end, step, op.countsPadding() ? stop - start : end - begin});
  }
  return spans;
}

Windows::Windows(PoolingOpInterface op, ArrayRef<int64_t> inputShape,
                 ArrayRef<int64_t> pooledShape)
    : channels(ShapedType::getNumElements(
          inputShape.drop_back(op.getSpatialRank()))),
      fixedDivisor(op.getFixedDivisor()) {
  unsigned rank = op.getSpatialRank();
  extents.assign(3 - rank, 1);
  spans.assign(3 - rank, {Span{0, 1, 1, 1}});
  for (auto [axis, inputs, outputs] : llvm::enumerate(
           inputShape.take_back(rank), pooledShape.take_back(rank))) {
    extents.push_back(inputs);
    spans.push_back(op.getPoolKind() == PoolKind::Adaptive
                        ? getAdaptiveSpans(inputs, outputs)
                        : getSlidingSpans(op, axis, inputs, outputs));
  }
}

void Windows::listPositions(const Span &depth, const Span &row,
                            const Span &column,
                            std::vector<int64_t> &positions) const {
  positions.clear();
  for (int64_t z = depth.begin; z < depth.end; z += depth.step)
    for (int64_t y = row.begin; y < row.end; y += row.step)
      for (int64_t x = column.begin; x < column.end; x += column.step)
        positions.push_back((z * extents[1] + y) * extents[2] + x);
}

void Windows::forEach(function_ref<void(const Patch &)> visit) const {
  int64_t channelSize = ShapedType::getNumElements(extents);
  int64_t output = 0;
  std::vector<int64_t> positions;
  for (int64_t channel = 0; channel < channels; ++channel)
    for (const Span &depth : spans[0])
      for (const Span &row : spans[1])
        for (const Span &column : spans[2]) {
          listPositions(depth, row, column, positions);
          int64_t divisor =
              fixedDivisor.value_or(depth.count * row.count * column.count);
          visit({output++, channel * channelSize, positions,
                 static_cast<double>(divisor)});
        }
}

static Evaluation poolMax(Operation *op, const Windows &windows,
                          const HostTensor &input) {
  std::vector<double> values = input.toDoubles();
  std::vector<double> maxima(getResultType(op).getNumElements(), -HUGE_VAL);
  std::vector<int64_t> indices(maxima.size(), -1);
  windows.forEach([&](const Patch &patch) {
    double &best = maxima[patch.output];
    int64_t &index = indices[patch.output];
    for (int64_t position : patch.positions) {
      double value = values[patch.channelStart + position];
      if (index < 0 || value > best || std::isnan(value)) {
        best = value;
        index = position;
      }
    }
  });

  SmallVector<HostTensor> results;
  results.push_back(HostTensor::fromDoubles(getResultType(op), maxima));
  if (op->getNumResults() == 2)
    results.push_back(HostTensor::fromIntegers(getResultType(op, 1), indices));
  return results;
}

static Evaluation poolAverage(Operation *op, const Windows &windows,
                              const HostTensor &input) {
  std::vector<double> values = input.toDoubles();
  std::vector<double> means(getResultType(op).getNumElements());
  windows.forEach([&](const Patch &patch) {
    double sum = 0;
    for (int64_t position : patch.positions)
      sum += values[patch.channelStart + position];
    means[patch.output] = sum / patch.divisor;
  });
  return roundToResult(op, means);
}

static Evaluation scatterMax(Operation *op, const Windows &windows,
                             Operands operands) {
  std::vector<double> gradient = operands[0]->toDoubles();
  std::vector<int64_t> indices = operands[2]->toIntegers();
  ArrayRef<int64_t> plane = getResultType(op).getShape().take_back(
      cast<PoolingOpInterface>(op).getSpatialRank());
  if (failed(wrapIndices(op, indices, ShapedType::getNumElements(plane))))
    return Evaluation(std::in_place);
  std::vector<double> sums(getResultType(op).getNumElements());
  windows.forEach([&](const Patch &patch) {
    int64_t index = indices[patch.output];
    if (llvm::is_contained(patch.positions, index))
      sums[patch.channelStart + index] += gradient[patch.output];
  });
  return roundToResult(op, sums);
}

static Evaluation scatterAverage(Operation *op, const Windows &windows,
                                 Operands operands) {
  std::vector<double> gradient = operands[0]->toDoubles();
  std::vector<double> sums(getResultType(op).getNumElements());
  windows.forEach([&](const Patch &patch) {
    double share = gradient[patch.output] / patch.divisor;
    for (int64_t position : patch.positions)
      sums[patch.channelStart + position] += share;
  });
  return roundToResult(op, sums);
}

namespace tuff::reference {
Evaluation evaluatePooling(Operation *op, Operands operands) {
  auto pooling = dyn_cast<PoolingOpInterface>(op);
  if (!pooling)
    return std::nullopt;

  bool isMax = pooling.getPoolKind() == PoolKind::Max;
  const HostTensor &first = *operands[0];
  ArrayRef<int64_t> resultShape = getResultType(op).getShape();
  if (pooling.isBackward()) {
    Windows windows(pooling, resultShape, first.getShape());
    return isMax ? scatterMax(op, windows, operands)
                 : scatterAverage(op, windows, operands);
  }
  Windows windows(pooling, first.getShape(), resultShape);
  return isMax ? poolMax(op, windows, first) : poolAverage(op, windows, first);
}
} // namespace tuff::reference
