//===- MergeThreads.h - Joins the states of cooperating threads -----------===//
//
// Uses subgroup shuffles where the kernel has them, and workgroup memory for
// the rest. The order is fixed, so results repeat bit for bit.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_EMITTERS_MERGETHREADS_H
#define TUFF_LIB_CODEGEN_EMITTERS_MERGETHREADS_H

#include "Folds/Fold.h"

#include "tuff/Target/TargetInfo.h"

namespace tuff {

/// The `count` threads whose ids differ only by multiples of `stride`, within
/// an aligned block of `count * stride`. Both are powers of two.
struct Team {
  /// Whether some teammates can reach each other by shuffles.
  bool usesSubgroups(int64_t workgroupSize, const TargetInfo &target) const {
    return count > 1 && stride < target.subgroupSize &&
           workgroupSize % target.subgroupSize == 0 &&
           workgroupSize / target.subgroupSize <= target.maxSubgroups;
  }

  int64_t count, stride;
  /// Whether only the first thread needs what the team finds.
  bool isForLeader = false;
};

class ThreadMerger {
public:
  explicit ThreadMerger(Elemental &e) : e(e) {}

  /// Gives every thread of a team the merge of the team's `states`. All threads
  /// of the workgroup must take part.
  void merge(const SplittableFold &fold, llvm::MutableArrayRef<Scalars> states,
             Team team);

private:
  void mergeThroughMemory(const SplittableFold &fold,
                          llvm::MutableArrayRef<Scalars> states, Team team);

  Elemental &e;
  /// One scalar for each thread, by type and by place among the states.
  llvm::DenseMap<std::pair<mlir::Type, size_t>, mlir::Value> slots;
};

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_EMITTERS_MERGETHREADS_H
