//===- MergeSort.h - The launches of a stable sort ------------------------===//
//
// The first launch sorts tiles of each line in workgroup memory. If a line has
// several, later launches merge pairs of runs until one is left. Records pass
// between launches in one tensor of keys and positions, line after line.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_EMITTERS_SORT_MERGESORT_H
#define TUFF_LIB_CODEGEN_EMITTERS_SORT_MERGESORT_H

#include "Emitters/Lines.h"
#include "Emitters/Sort/SharedRecords.h"
#include "Launch.h"
#include "Parameters.h"

namespace tuff {

/// What to sort, and where the outcome goes.
class SortTask {
public:
  SortTask(Lines lines, Extent keep, mlir::Type keyType)
      : lines(std::move(lines)), keep(std::move(keep)), keyType(keyType) {}
  virtual ~SortTask() = default;

  /// The key of the element at `index`, which matters only where `isReal`.
  virtual mlir::Value readKey(Elemental &e, const Index &index,
                              const Guard &isReal) const = 0;

  /// Whether the sorted records give the fusion's results. If not, the sort
  /// returns the records themselves, for readRecord().
  virtual bool endsFusion() const { return false; }
  /// Then defines those results at `index`, from the record that goes there.
  virtual void define(Elemental &e, const Index &index,
                      const Record &record) const {}

  Lines lines;
  /// How many of the smallest keys of each line are wanted: all, or a static
  /// number.
  Extent keep;
  /// i32 or i64.
  mlir::Type keyType;
};

struct SortLayout {
  static SortLayout choose(const SortTask &task, const TargetInfo &target,
                           Parameters &parameters);

  int64_t workgroupSize;
  /// The most threads that sort one tile, and the records that each holds.
  int64_t team, items;
  /// The records that a thread holds in a launch that merges.
  int64_t mergeItems;
};

mlir::FailureOr<Scalars> emitMergeSort(const LaunchSite &site,
                                       const SortTask &task,
                                       const SortLayout &layout);

/// Reads the record at `offset` of a tensor of them.
Record readRecord(Launch &launch, mlir::Value records, IndexExpr offset);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_EMITTERS_SORT_MERGESORT_H
