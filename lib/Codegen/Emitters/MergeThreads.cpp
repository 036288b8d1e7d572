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

void ThreadMerger::mergeThroughMemory(const SplittableFold &fold,
                                      MutableArrayRef<Scalars> states,
                                      Team team) {
  KernelBuilder &builder = e.builder;
  IndexExpr thread = builder.getThreadId();
  // Separates the reads of the round before from these writes.
  if (!slots.empty())
    builder.barrier();
  SmallVector<Scalars> buffers;
  size_t place = 0;
  for (const Scalars &state : states) {
    buffers.emplace_back();
    for (Value value : state) {
      Value &buffer = slots[{value.getType(), place++}];
      if (!buffer)
        buffer = builder.allocateShared(value.getType(),
                                        builder.getShape().workgroupSize);
      builder.store(buffer, builder.emit(thread), value);
      buffers.back().push_back(buffer);
    }
  }
  // Separates those writes from the teammates' reads.
  builder.barrier();

  int64_t block = team.count * team.stride;
  IndexExpr leader = floorDiv(thread, block) * block + mod(thread, team.stride);
  for (auto [state, stateBuffers] : llvm::zip_equal(states, buffers)) {
    for (int64_t member = 0; member < team.count; ++member) {
      Scalars other;
      for (Value buffer : stateBuffers)
        other.push_back(
            builder.load(buffer, builder.emit(leader + member * team.stride), 1)
                .front());
      state = member == 0 ? other : fold.merge(e, state, other);
    }
  }
}

void ThreadMerger::merge(const SplittableFold &fold,
                         MutableArrayRef<Scalars> states, Team team) {
  int64_t end = team.count * team.stride, stride = team.stride;
  for (; stride < std::min(end, e.builder.getShape().subgroupSize);
       stride *= 2) {
    for (Scalars &state : states) {
      Scalars other;
      for (Value value : state)
        other.push_back(e.builder.shuffleXor(value, stride));
      state = fold.merge(e, state, other);
    }
  }
  for (; stride < end; stride *= kRadix)
    mergeThroughMemory(fold, states, {std::min(kRadix, end / stride), stride});
}
