//===- SortKernels.h - The kernels of a stable sort -----------------------===//
//
// Each takes sorted runs of every line, and makes longer ones.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_EMITTERS_SORT_SORTKERNELS_H
#define TUFF_LIB_CODEGEN_EMITTERS_SORT_SORTKERNELS_H

#include "Emitters/Sort/MergeSort.h"

namespace tuff {

/// What a launch leaves of each line: `length` records, in sorted runs of
/// `run`. The last run may be shorter.
struct Runs {
  bool isSorted() const { return length == run; }

  Extent length, run;
};

/// One step of a sort.
struct SortRound {
  const LaunchSite &site;
  const SortTask &task;
  const SortLayout &layout;
  /// The tensor that holds `from`, or null to read the task's keys.
  mlir::Value records;
  Runs from, to;

  bool endsFusion() const { return to.isSorted() && task.endsFusion(); }
};

/// The tensor with `length` records for each line.
inline mlir::RankedTensorType getRecordsType(const SortTask &task,
                                             const Extent &length) {
  return makeTensorType({task.lines.count, length, 2}, task.keyType);
}

// These give the records of `to`, or the results of the fusion that they end.

/// Each `team` of threads, a power of two, makes one run out of one tile.
mlir::FailureOr<Scalars> emitTileSort(const SortRound &round,
                                      const Extent &team);
/// Each pair of runs makes one.
mlir::FailureOr<Scalars> emitPairMerge(const SortRound &round);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_EMITTERS_SORT_SORTKERNELS_H
