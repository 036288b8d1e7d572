//===- ReductionKernel.h - One launch of a reduction ----------------------===//
//
// Places the steps of each fold on threads, and merges what they find.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_EMITTERS_REDUCTIONKERNEL_H
#define TUFF_LIB_CODEGEN_EMITTERS_REDUCTIONKERNEL_H

#include "Emitters/MergeThreads.h"
#include "Emitters/Reduce.h"
#include "Emitters/Stages.h"

namespace tuff {

/// What a launch has left of a fold: `count` states for each result, in one
/// tensor for each of their scalars.
struct Partials {
  const SharedFold *fold;
  Scalars tensors;
  int64_t count;
};

class ReductionKernel {
public:
  ReductionKernel(const LaunchSite &site, const ReductionSize &size,
                  const ReductionLayout &layout, llvm::StringRef role,
                  int64_t parts);

  /// Runs all stages on block after block of rows, and leaves what `folds` have
  /// summed across those rows in scratch.
  void runAcross(llvm::ArrayRef<Stage> stages, llvm::ArrayRef<SharedFold> folds,
                 llvm::ArrayRef<size_t> folded);

  /// Starts the loads of all stages, if each has just one pass. They would
  /// otherwise be waited for in turn, after each merge.
  void startLoads(llvm::ArrayRef<Stage> stages, const SharedFold &anchor,
                  llvm::ArrayRef<size_t> folded, mlir::Operation *product);

  /// Runs the stages, whose folds are not split.
  void runStages(llvm::ArrayRef<Stage> stages, const SharedFold &anchor);

  /// Takes this workgroup's share of the steps, and returns each fold's states.
  llvm::SmallVector<llvm::SmallVector<Scalars>>
  run(const Stage &stage, const SharedFold &anchor, bool isForLeader = false);

  /// Leaves `states` in scratch, one tensor for each of their scalars.
  void writePartials(llvm::ArrayRef<Scalars> states);

  /// Merges what writePartials() left in an earlier launch.
  llvm::SmallVector<Scalars> readPartials(const Partials &partials,
                                          bool isForLeader = false);

  /// Makes the fold's results known to all that follows.
  void finish(const SharedFold &fold, llvm::ArrayRef<Scalars> states);

  /// Writes results that have an element for each of the folds'. If `product`
  /// is given, they may have its axes in another order.
  void writeFolded(llvm::ArrayRef<size_t> numbers,
                   mlir::Operation *product = nullptr);

  /// Ends the launch. Notes the fusion's results in `written`, and returns the
  /// partial states.
  mlir::FailureOr<Scalars> close(llvm::MutableArrayRef<mlir::Value> written);

private:
  static Extent countBlocks(const ReductionSize &size,
                            const ReductionLayout &layout);

  void moveTo(IndexExpr block);

  llvm::SmallVector<IndexExpr> getSteps(IndexExpr pass, int64_t unroll,
                                        const Extent &passes) const;

  mlir::Value addResult(size_t number);

  void finish(Elemental &e, const SharedFold &fold,
              llvm::ArrayRef<Scalars> states);

  /// Where this thread has a result with an element for each of the folds'.
  llvm::SmallVector<Index> locateFolded(mlir::Value root,
                                        mlir::Operation *product) const;

  llvm::SmallVector<Index> locateSteps(const SharedFold &anchor,
                                       llvm::ArrayRef<IndexExpr> steps) const;

  void takeSteps(Elemental &e, const SharedFold &fold,
                 llvm::MutableArrayRef<Scalars> states,
                 llvm::ArrayRef<IndexExpr> steps);

  void writeSteps(const SharedFold &anchor, llvm::ArrayRef<mlir::Value> roots,
                  llvm::ArrayRef<mlir::Value> buffers,
                  llvm::ArrayRef<IndexExpr> steps);

  static Team getTeam(const ReductionLayout &layout, bool isForLeader = false);

  /// Splits an id into its coordinates along the steps and along the results.
  std::pair<IndexExpr, IndexExpr> place(IndexExpr id, int64_t alongSteps,
                                        const Extent &alongResults) const;

  IndexExpr getPartialOffset(IndexExpr result, IndexExpr source,
                             int64_t count) const;

  llvm::SmallVector<Index> getIndices(mlir::Value tensor) const;

  llvm::SmallVector<Scalars> start(const SharedFold &fold);

  /// Loops over this thread's steps, some of which may lie past the end.
  void forEachPass(llvm::MutableArrayRef<Scalars> states,
                   llvm::function_ref<void(llvm::ArrayRef<IndexExpr>)> body);

  Launch launch;
  kernel::FusionOp fusion;
  Elemental &e;
  ThreadMerger merger;
  const ReductionSize &size;
  const ReductionLayout &layout;
  int64_t parts;
  /// This workgroup among those of a split, this thread in its team, and that
  /// team in the workgroup.
  IndexExpr part, member, ownTeam;
  /// This thread's result elements, in row-major order.
  llvm::SmallVector<IndexExpr> results;
  Guard isNeeded;
  /// Which of the fusion's results the launch's first results are.
  llvm::SmallVector<size_t> resultNumbers;
};

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_EMITTERS_REDUCTIONKERNEL_H
