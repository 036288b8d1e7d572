//===- Reduce.h - Kernels whose threads share folds -----------------------===//
//
// What the row and column schedules have in common. A team of threads runs the
// fusion's folds one after another, and then writes the results: those of the
// folds' own shape, and those that broadcast them back, as softmax does.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_EMITTERS_REDUCE_H
#define TUFF_LIB_CODEGEN_EMITTERS_REDUCE_H

#include "Emitters/Emitter.h"

namespace tuff {

/// How many result elements a fusion's folds have, and how many steps each.
struct ReductionSize {
  /// Fails, having told `parameters` why, unless threads can share the folds.
  static std::optional<ReductionSize> get(kernel::FusionOp fusion,
                                          Parameters &parameters);

  Extent results, steps;
  /// The two as heuristics should take them.
  int64_t likelyResults, likelySteps;
  /// Whether there are never more steps than that.
  bool isBounded;
  /// The widest vector of the largest input.
  int64_t maxVector;
  /// At most how many buffers a launch binds if the folds are split.
  int64_t splitBuffers = 0;
};

struct ReductionLayout {
  /// Chooses `split` and `unroll`, once all else is set. A thread keeps up to
  /// `heldElements` in registers, and then reads its operands only once.
  void chooseSplit(const ReductionSize &size, int64_t heldElements,
                   const TargetInfo &target, Parameters &parameters);

  /// For a launch that merges `count` states of each column.
  static ReductionLayout getMerging(int64_t count, const TargetInfo &target);
  /// For a last pass over static columns, which has nothing left to merge.
  ReductionLayout getUnmerged(const ReductionSize &size,
                              const TargetInfo &target) const;

  /// Whether neighbouring threads, and the lanes of a vector, take neighbouring
  /// steps of one result, or the same step of neighbouring results.
  bool isRow;
  int64_t workgroupSize;
  /// The threads that share one result element.
  int64_t team;
  int64_t vector;
  /// The workgroups that share one result element. Above 1, each fold is a
  /// launch that leaves partial states, which later launches merge.
  int64_t split = 1;
  /// The vectors that a thread takes in one pass of its loop.
  int64_t unroll = 1;
  /// In a row, the neighbouring results that a team computes together. They
  /// share the loads of a product's other operand.
  int64_t rows = 1;
  /// If there are sums across the rows too: the workgroups that take turns at
  /// the rows, each of which leaves partial sums.
  int64_t across = 0;

  /// The neighbouring results of one thread.
  int64_t getWidth() const { return isRow ? rows : vector; }
  int64_t getResultsPerWorkgroup() const {
    return workgroupSize / team * getWidth();
  }
  /// The vectors, or single steps in a column, that each thread takes.
  Extent getTurns(const Extent &steps) const {
    return ceilDiv(steps, split * team * (isRow ? vector : 1));
  }
};

std::unique_ptr<Emitter> createReductionEmitter(const ReductionSize &size,
                                                const ReductionLayout &layout);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_EMITTERS_REDUCE_H
