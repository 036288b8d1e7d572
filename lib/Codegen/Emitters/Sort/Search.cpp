//===- Search.cpp - Binary searches in a kernel ---------------------------===//
//
// Each step halves the number of possible answers, rounding up, whichever way
// it goes. So no step needs a branch.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Sort/Search.h"

using namespace mlir;
using namespace tuff;
using enum ScalarOp;

IndexExpr tuff::findPartitionPoint(KernelBuilder &builder, IndexExpr begin,
                                   IndexExpr end, ValueAt holds) {
  if (end.max() <= begin.min())
    return begin;
  auto countBits = [](int64_t value) {
    return llvm::bit_width<uint64_t>(value);
  };
  IndexExpr length = end - begin;
  IndexExpr steps = builder.bindVariable(
      builder.apply(SubI, builder.integer(32),
                    builder.apply(LeadingZeros, builder.emit(length))),
      countBits(std::max<int64_t>(length.min(), 0)),
      countBits(std::min(length.max(), kMaxSymbolValue)));
  Scalars found = builder.loop(
      steps, {builder.emit(begin), builder.emit(length + 1)},
      [&](IndexExpr, Scalars state) -> Scalars {
        Value first = state[0], answers = state[1];
        Value half = builder.apply(ShiftRightU, answers, builder.integer(1));
        Value middle = builder.apply(AddI, first, half);
        Value isLater = holds(
            builder.bindVariable(middle, begin.lower() + 1, end.upper()) - 1);
        return {builder.apply(Select, isLater, middle, first),
                builder.apply(SubI, answers, half)};
      });
  return builder.bindVariable(found[0], begin.lower(), end.upper());
}

IndexExpr tuff::findMergeSplit(KernelBuilder &builder, const SortedKeys &a,
                               const SortedKeys &b, IndexExpr count) {
  return findPartitionPoint(
      builder, max(count - b.length, 0), min(count, a.length),
      [&](IndexExpr position) {
        Value own = a.read(position), rival = b.read(count - 1 - position);
        return builder.apply(Xor, builder.apply(LessS, rival, own),
                             builder.boolean(true));
      });
}
