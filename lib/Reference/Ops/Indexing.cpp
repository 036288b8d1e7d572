//===- Indexing.cpp - Gathers and scatters on the host --------------------===//

#include "tuff/Dialect/Ops/Indexing.h"

#include "Elements.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::reference;

/// Returns the offset in the input for each element of `shape`. The index has
/// that shape, or if `isPerSlice` one entry for each position along `axis`.
static FailureOr<std::vector<int64_t>> locate(Operation *op, Operands operands,
                                              int64_t axis,
                                              ArrayRef<int64_t> shape,
                                              bool isPerSlice) {
  ArrayRef<int64_t> input = operands[0]->getShape();
  int64_t extent = input[axis];
  std::vector<int64_t> indices = operands[1]->toIntegers();
  if (failed(wrapIndices(op, indices, extent)))
    return failure();

  std::vector<int64_t> offsets(ShapedType::getNumElements(shape));
  forEachPosition(shape, [&](int64_t offset, Position &position) {
    position[axis] = indices[isPerSlice ? position[axis] : offset];
    offsets[offset] = getOffset(input, position);
  });
  return offsets;
}

static Evaluation gather(Operation *op, Operands operands, int64_t axis,
                         bool isPerSlice) {
  HostTensor result(getResultType(op));
  FailureOr<std::vector<int64_t>> offsets =
      locate(op, operands, axis, result.getShape(), isPerSlice);
  if (failed(offsets))
    return SmallVector<HostTensor>();
  for (int64_t to = 0; to < std::ssize(*offsets); ++to)
    copyElement(*operands[0], (*offsets)[to], result, to);
  return asResult(std::move(result));
}

static Evaluation scatter(Operation *op, Operands operands, int64_t axis,
                          StringRef reduce, bool isPerSlice) {
  const HostTensor &source = *operands[2];
  ArrayRef<int64_t> shape = (isPerSlice ? source : *operands[1]).getShape();
  FailureOr<std::vector<int64_t>> offsets =
      locate(op, operands, axis, shape, isPerSlice);
  if (failed(offsets))
    return SmallVector<HostTensor>();

  Combiner combiner = llvm::StringSwitch<Combiner>(reduce)
                          .Case("sum", Combiner::Sum)
                          .Case("prod", Combiner::Prod)
                          .Case("amax", Combiner::Max)
                          .Case("amin", Combiner::Min)
                          .Default(Combiner::Assign);
  return withElements(*operands[0], [&]<typename T>(std::vector<T> totals) {
    std::vector<T> updates = readAs<T>(source);
    forEachPosition(shape, [&](int64_t offset, Position &position) {
      T &total = totals[(*offsets)[offset]];
      total = combine(combiner, total,
                      updates[getOffset(source.getShape(), position)]);
    });
    return asResult(writeAs(getResultType(op), totals));
  });
}

namespace tuff::reference {
Evaluation evaluateIndexing(Operation *op, Operands operands) {
  if (operands.empty() || operands[0]->getShape().empty())
    return std::nullopt;
  if (auto typed = dyn_cast<GatherOp>(op))
    return gather(op, operands, typed.getAxis(), /*isPerSlice=*/false);
  if (auto typed = dyn_cast<IndexSelectOp>(op))
    return gather(op, operands, typed.getAxis(), /*isPerSlice=*/true);
  if (auto typed = dyn_cast<ScatterReduceOp>(op))
    return scatter(op, operands, typed.getAxis(), typed.getReduce(),
                   /*isPerSlice=*/false);
  if (auto typed = dyn_cast<IndexReduceOp>(op))
    return scatter(op, operands, typed.getAxis(), typed.getReduce(),
                   /*isPerSlice=*/true);
  return std::nullopt;
}
} // namespace tuff::reference
