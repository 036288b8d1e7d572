//===- Scatter.cpp - Kernels of scatter_reduce and index_reduce -----------===//
//
// Turns a scatter into a gather, which needs no atomics. A stable sort of the
// indices puts the sources of each result element side by side and in order,
// and that element's thread finds them by binary search.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Emitter.h"
#include "Emitters/Sort/MergeSort.h"
#include "Emitters/Sort/Search.h"

#include "tuff/Dialect/Ops/Indexing.h"

#include <numeric>

using namespace mlir;
using namespace tuff;

static constexpr int64_t kWorkgroupSize = 128;

namespace {
/// What the two ops have in common.
struct Scatter {
  template <typename Op>
  explicit Scatter(Op op)
      : op(op), input(op->getOperand(0)), index(op->getOperand(1)),
        source(op->getOperand(2)), reduce(op.getReduce()),
        lines(getExtents(input), op.getAxis()),
        movesSlices(isa<IndexReduceOp>(op.getOperation())) {}

  Lines getIndexLines() const {
    return movesSlices ? Lines(getVolume(index), 0)
                       : Lines(getExtents(index), lines.axis);
  }

  Value combine(Elemental &e, Value held, Value update) const {
    Type element = getElementType(input);
    if (reduce == "sum")
      return e.math.add(held, update, element);
    if (reduce == "prod")
      return e.math.mul(held, update, element);
    if (reduce == "amax")
      return e.math.maximum(held, update, element);
    if (reduce == "amin")
      return e.math.minimum(held, update, element);
    return update;
  }

  Operation *op;
  Value input, index, source;
  StringRef reduce;
  /// The lines of the result.
  Lines lines;
  /// Whether all of them share one line of indices.
  bool movesSlices;
};

class IndexSort final : public SortTask {
public:
  explicit IndexSort(const Scatter &scatter)
      : SortTask(scatter.getIndexLines(), scatter.getIndexLines().length,
                 IntegerType::get(scatter.op->getContext(), 32)),
        indices(scatter.index), extent(scatter.lines.length) {}

  Value readKey(Elemental &e, const Index &index,
                const Guard &isReal) const override {
    Value named =
        e.emit(indices, getExtents(indices).empty() ? Index() : index);
    return e.builder.emit(e.checkIndex(named, extent, isReal));
  }

private:
  Value indices;
  Extent extent;
};

class ScatterEmitter final : public Emitter {
public:
  ScatterEmitter(const Scatter &scatter, const TargetInfo &target,
                 Parameters &parameters)
      : scatter(scatter), task(scatter) {
    if (getVolume(scatter.index) != 0)
      layout = SortLayout::choose(task, target, parameters);
    if (!scatter.movesSlices)
      return;
    const Lines &lines = scatter.lines;
    vector = parameters.choosePowerOfTwo(
        "vector",
        std::gcd(lines.stride.getKnownDivisor(),
                 kernel::getMaxVectorWidth(
                     cast<ShapedType>(scatter.input.getType()))),
        1, 16);
    // Where a dynamic result is small, the choice hardly matters.
    Extent vectors = ceilDiv(lines.count, vector);
    unroll = parameters.choose(
        "unroll",
        std::min(
            {vectors.estimate(), std::min<int64_t>(32 / vector, 8),
             (vectors * lines.length).max() / (target.computeUnits * 1024)}),
        1, 16);
  }

  FailureOr<Scalars> emit(const LaunchSite &site) const override {
    Value records;
    if (layout) {
      FailureOr<Scalars> sorted = emitMergeSort(site, task, *layout);
      if (failed(sorted))
        return failure();
      records = sorted->front();
    }

    // A thread's vectors lie far apart, so that its neighbours' lie beside
    // them.
    const Lines &lines = scatter.lines;
    Extent outer = getVolume(ArrayRef(lines.others).take_front(lines.axis));
    Extents threads = {outer, lines.length, ceilDiv(lines.stride, vector)};
    size_t unrolled =
        threads[2].estimate() >= std::min(outer.estimate(), 8 * unroll) ? 2 : 0;
    threads[unrolled] = ceilDiv(threads[unrolled], unroll);
    Launch launch(
        site, "combine",
        {kWorkgroupSize, ceilDiv(getVolume(threads), kWorkgroupSize)});
    KernelBuilder &builder = launch.builder;
    Scalars buffers = launch.addFusionResults();
    builder.whenInRange(
        builder.getWorkgroupId() * kWorkgroupSize + builder.getThreadId(), 0,
        getVolume(threads) - 1, [&](IndexExpr thread) {
          SmallVector<Index> indices;
          SmallVector<Guard> guards;
          for (int64_t turn = 0; turn < unroll; ++turn) {
            Index at = unflatten(thread, threads);
            at[unrolled] = at[unrolled] + turn * threads[unrolled];
            for (int64_t lane = 0; lane < vector; ++lane) {
              IndexExpr inner = at[2] * vector + lane;
              indices.push_back(
                  lines.locate(at[0] * lines.stride + inner, at[1]));
              guards.push_back(Guard::below(at[0], outer) &
                               Guard::below(inner, lines.stride));
            }
          }
          Scalars values = launch.elemental.emit(scatter.input, indices);
          if (records)
            values = takeSources(launch, records, indices, values);
          for (auto [index, value] : llvm::zip_equal(indices, values))
            launch.elemental.define(scatter.op->getResults(), index, value);
          launch.writeRoots(buffers, indices, guards);
        });
    return launch.finish();
  }

private:
  /// Combines into `values` the sources of the result elements at `indices`,
  /// which have their line of indices and their position on the axis in common.
  Scalars takeSources(Launch &launch, Value records, ArrayRef<Index> indices,
                      const Scalars &values) const {
    Elemental &e = launch.elemental;
    KernelBuilder &builder = launch.builder;
    int64_t axis = scatter.lines.axis;
    const Extent &length = task.lines.length;
    IndexExpr start = e.constant(0), count = e.constant(length);
    if (!scatter.movesSlices) {
      // A line of the result may lie beyond those of the indices.
      Index first = indices.front();
      first[axis] = e.constant(0);
      start = task.lines.getLine(first) * length;
      if (Guard hasIndices = isInside(first, task.lines.others);
          !hasIndices.isAlways())
        count = builder.bindVariable(
            builder.select(hasIndices, builder.emit(count), builder.integer(0)),
            0, length);
    }
    auto countKeysBelow = [&](IndexExpr limit) {
      return findPartitionPoint(
          builder, e.constant(0), count, [&](IndexExpr at) {
            return builder.apply(ScalarOp::LessS,
                                 readRecord(launch, records, start + at).key,
                                 builder.emit(limit));
          });
    };
    IndexExpr begin = countKeysBelow(indices.front()[axis]);
    IndexExpr end = countKeysBelow(indices.front()[axis] + 1);
    if (scatter.reduce == "assign")
      begin = max(begin, end - 1);

    return builder.loop(end - begin, values, [&](IndexExpr step, Scalars held) {
      IndexExpr position = builder.bindVariable(
          readRecord(launch, records, start + begin + step).position, 0,
          length - 1);
      SmallVector<Index> origins(indices);
      for (Index &origin : origins)
        origin[axis] = position;
      Scalars updates = e.emit(scatter.source, origins);
      for (auto [value, update] : llvm::zip_equal(held, updates))
        value = scatter.combine(e, value, update);
      return held;
    });
  }

  Scatter scatter;
  IndexSort task;
  /// Empty if there are no indices.
  std::optional<SortLayout> layout;
  /// A thread takes `unroll` vectors of the result, which share its search.
  int64_t vector = 1, unroll = 1;
};
} // namespace

bool tuff::isScatter(Operation *op) {
  return isa<ScatterReduceOp, IndexReduceOp>(op);
}

std::unique_ptr<Emitter> tuff::createScatterEmitter(kernel::FusionOp fusion,
                                                    const TargetInfo &target,
                                                    Parameters &parameters) {
  Operation *op = getAnchor(fusion);
  return std::make_unique<ScatterEmitter>(
      isa<IndexReduceOp>(op) ? Scatter(cast<IndexReduceOp>(op))
                             : Scatter(cast<ScatterReduceOp>(op)),
      target, parameters);
}
