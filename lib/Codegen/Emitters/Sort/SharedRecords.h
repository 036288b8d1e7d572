//===- SharedRecords.h - Sorts and merges in workgroup memory -------------===//
//
// Each thread makes a few consecutive records of the output in its registers.
// If their number is odd, neighbouring threads store to different banks.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_EMITTERS_SORT_SHAREDRECORDS_H
#define TUFF_LIB_CODEGEN_EMITTERS_SORT_SHAREDRECORDS_H

#include "tuff/Kernel/KernelBuilder.h"

namespace tuff {

/// A signed key, which is an i32 or i64, and the i32 position that it came
/// from.
struct Record {
  mlir::Value key, position;
};

/// Two sorted runs that lie side by side.
struct RunPair {
  IndexExpr start, firstLength, secondLength;
};

class SharedRecords {
public:
  /// Makes `items` slots for each thread.
  SharedRecords(KernelBuilder &builder, mlir::Type keyType, int64_t items);

  /// The most items that fit `bytes` of workgroup memory.
  static int64_t getMaxItems(mlir::Type keyType, int64_t workgroupSize,
                             int64_t bytes);

  /// A record that sorts after all others.
  Record getPadding() const;

  Record load(IndexExpr slot) const;
  void store(IndexExpr slot, const Record &record) const;

  // All threads must call the next two. They wait for earlier stores, and leave
  // their output ready for any thread to load.

  /// Sorts the slots of each `team` of consecutive threads, whose equal keys
  /// must be in order of position. At least the first `keep` records are kept.
  /// Team t's start at slot t * stride, and that stride is returned.
  Extent sort(const Extent &team, const Extent &keep) const;

  /// Replaces the runs by their merge. They start at slot 0.
  void merge(IndexExpr firstLength, IndexExpr secondLength) const;

private:
  using Records = llvm::SmallVector<Record>;

  mlir::Value read(mlir::Value buffer, mlir::Value slot) const;
  void sortOwnSlots() const;
  /// Where `isActive`, fills the thread's slots with the records of the merge
  /// of `runs` that follow the first `skipped`.
  void mergeIntoOwnSlots(const RunPair &runs, IndexExpr skipped,
                         const Guard &isActive) const;
  /// The key and then the position of each of those records.
  Scalars takeMerged(const RunPair &runs, IndexExpr skipped) const;

  KernelBuilder &builder;
  mlir::Type keyType;
  int64_t items;
  mlir::Value keys, positions;
  IndexExpr firstOwnSlot;
};

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_EMITTERS_SORT_SHAREDRECORDS_H
