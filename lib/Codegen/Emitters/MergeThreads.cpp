//===- MergeThreads.cpp - Joins the states of cooperating threads ---------===//
//
// A butterfly over the bits of the thread id, from the lowest up.
//
//===----------------------------------------------------------------------===//

#include "Emitters/MergeThreads.h"

using namespace mlir;
using namespace tuff;

/// How many threads' states one round through memory joins.
static constexpr int64_t kRadix = 16;

/// Calls `function` once for each distinct scalar.
static SmallVector<Scalars> mapScalars(ArrayRef<Scalars> states,
                                       function_ref<Value(Value)> function) {
  DenseMap<Value, Value> known;
  SmallVector<Scalars> mapped(states);
  for (Scalars &state : mapped) {
    for (Value &value : state) {
      Value &result = known[value];
      value = result = result ? result : function(value);
    }
  }
  return mapped;
}

void ThreadMerger::mergeThroughMemory(const SplittableFold &fold,
                                      MutableArrayRef<Scalars> states,
                                      Team team) {
  KernelBuilder &builder = e.builder;
  IndexExpr thread = builder.getThreadId();
  // Separates the reads of the round before from these writes.
  if (!slots.empty())
    builder.barrier();
  DenseMap<Value, Value> buffers;
  size_t place = 0;
  for (const Scalars &state : states) {
    for (Value value : state) {
      if (buffers.contains(value))
        continue;
      Value &buffer = slots[{value.getType(), place++}];
      if (!buffer)
        buffer = builder.allocateShared(value.getType(),
                                        builder.getShape().workgroupSize);
      builder.store(buffer, builder.emit(thread), value);
      buffers[value] = buffer;
    }
  }
  // Separates those writes from the teammates' reads.
  builder.barrier();

  int64_t block = team.count * team.stride;
  IndexExpr leader = floorDiv(thread, block) * block + mod(thread, team.stride);
  auto mergeAll = [&] {
    SmallVector<Scalars> merged;
    for (int64_t member = 0; member < team.count; ++member) {
      Value position = builder.emit(leader + member * team.stride);
      SmallVector<Scalars> others = mapScalars(states, [&](Value value) {
        return builder.load(buffers.at(value), position, 1).front();
      });
      for (auto [state, other] : llvm::zip_first(merged, others))
        other = fold.merge(e, state, other);
      merged = others;
    }
    return packStates(merged);
  };
  Scalars all =
      team.isForLeader
          ? builder.branch(
                builder.emit(Guard::below(mod(thread, block), team.stride)),
                mergeAll, [&] { return packStates(states); })
          : mergeAll();
  unpackStates(states, all);
}

void ThreadMerger::merge(const SplittableFold &fold,
                         MutableArrayRef<Scalars> states, Team team) {
  int64_t end = team.count * team.stride, stride = team.stride;
  shareCounts(fold, states);
  for (; stride < std::min(end, e.builder.getShape().subgroupSize);
       stride *= 2) {
    SmallVector<Scalars> others = mapScalars(states, [&](Value value) {
      return e.builder.shuffleXor(value, stride);
    });
    for (auto [state, other] : llvm::zip_equal(states, others))
      state = fold.merge(e, state, other);
  }
  for (; stride < end; stride *= kRadix) {
    mergeThroughMemory(
        fold, states,
        {std::min(kRadix, end / stride), stride, team.isForLeader});
    shareCounts(fold, states);
  }
}
