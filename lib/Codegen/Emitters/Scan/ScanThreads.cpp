//===- ScanThreads.cpp - Scans the states of cooperating threads ----------===//
//
// Joins ever larger blocks of threads. Each thread holds its block's total, and
// adds the totals of the blocks below its own to what comes before it.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Scan/ScanThreads.h"

using namespace mlir;
using namespace tuff;

/// How many blocks one round through memory joins.
static constexpr int64_t kRadix = 16;

void ThreadScanner::scanThroughMemory(MutableArrayRef<TeamScan> scans,
                                      Team round) {
  KernelBuilder &builder = e.builder;
  IndexExpr thread = builder.getThreadId();
  for (const TeamScan &scan :
       scans.drop_front(std::min(slots.size(), scans.size())))
    slots.push_back(llvm::map_to_vector<6>(scan.total, [&](Value value) {
      return builder.allocateShared(value.getType(),
                                    builder.getShape().workgroupSize);
    }));

  // Separates the reads of the round before from these writes.
  builder.barrier();
  for (auto [scan, buffers] : llvm::zip(scans, slots))
    for (auto [value, buffer] : llvm::zip_equal(scan.total, buffers))
      builder.store(buffer, builder.emit(thread), value);
  // Separates those writes from the teammates' reads.
  builder.barrier();

  // A block's threads hold the same total, so all read that of its first.
  int64_t span = round.count * round.stride;
  IndexExpr leader = floorDiv(thread, span) * span + mod(thread, team.stride);
  IndexExpr own = mod(floorDiv(thread, round.stride), round.count);
  for (auto [scan, buffers] : llvm::zip(scans, slots)) {
    Scalars below = rule.getIdentity(e), total;
    for (int64_t block = 0; block < round.count; ++block) {
      Value slot = builder.emit(leader + block * round.stride);
      Scalars other = llvm::map_to_vector<6>(buffers, [&](Value buffer) {
        return builder.load(buffer, slot, 1).front();
      });
      if (block > 0)
        below = selectState(builder, builder.emit(Guard::below(own, block)),
                            below, total);
      total = block > 0 ? rule.merge(e, total, other) : other;
    }
    scan = {rule.merge(e, below, scan.before), total};
  }
}

SmallVector<TeamScan> ThreadScanner::scan(ArrayRef<Scalars> states) {
  KernelBuilder &builder = e.builder;
  SmallVector<TeamScan> scans;
  for (const Scalars &state : states)
    scans.push_back({rule.getIdentity(e), state});

  int64_t end = team.count * team.stride, stride = team.stride;
  for (; stride < std::min(end, builder.getShape().subgroupSize); stride *= 2) {
    Value isLower = builder.emit(
        Guard::below(mod(floorDiv(builder.getThreadId(), stride), 2), 1));
    for (TeamScan &scan : scans) {
      Scalars other = llvm::map_to_vector<6>(scan.total, [&](Value value) {
        return builder.shuffleXor(value, stride);
      });
      scan = {selectState(builder, isLower, scan.before,
                          rule.merge(e, other, scan.before)),
              rule.merge(e, scan.total, other)};
    }
  }
  for (; stride < end; stride *= kRadix)
    scanThroughMemory(scans, {std::min(kRadix, end / stride), stride});
  return scans;
}
