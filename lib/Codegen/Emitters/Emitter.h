//===- Emitter.h - Schedules ----------------------------------------------===//
//
// Each schedule has one file, with its legality, its heuristic and its
// emission. Creating an emitter settles the parameters, and emits nothing.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_EMITTERS_EMITTER_H
#define TUFF_LIB_CODEGEN_EMITTERS_EMITTER_H

#include "Launch.h"
#include "Parameters.h"

#include <memory>

namespace tuff {

class Emitter {
public:
  virtual ~Emitter() = default;
  /// Adds the fusion's launches before it, and returns its new results.
  virtual mlir::FailureOr<Scalars> emit(const LaunchSite &site) const = 0;
};

/// Returns null, having told `parameters` why, if the schedule does not apply.
using EmitterFactory = std::unique_ptr<Emitter>(kernel::FusionOp,
                                                const TargetInfo &,
                                                Parameters &);

EmitterFactory createLoopEmitter, createRowEmitter, createColumnEmitter,
    createDirectEmitter, createCol2ImEmitter, createPhasesEmitter;

EmitterFactory createTiledProductEmitter, createTransposeEmitter,
    createBatchEmitter;
EmitterFactory createAttentionEmitter;
bool isAttention(mlir::Operation *op);
EmitterFactory createCtcEmitter;
bool isCtcRecursion(mlir::Operation *op);

EmitterFactory createScanEmitter, createSortEmitter, createScatterEmitter;

/// The ops that each of those three claims.
bool isScan(mlir::Operation *op);
bool isSort(mlir::Operation *op);
bool isScatter(mlir::Operation *op);

struct Schedule {
  ScheduleAttr attribute;
  std::unique_ptr<Emitter> emitter;
};

/// Completes and checks whatever schedule `fusion` has, or chooses one. For the
/// tuner, `changes` gains other values of its parameters.
mlir::FailureOr<Schedule>
resolveSchedule(kernel::FusionOp fusion, const TargetInfo &target, Cases &cases,
                std::vector<Parameters::Change> *changes = nullptr);

llvm::SmallVector<llvm::StringRef> getScheduleNames();

/// Whether all of the results of `fusion` have the shape of `op`'s, with its
/// axes in their stored order.
bool hasResultsShapedLike(kernel::FusionOp fusion, mlir::Operation *op);

/// Whether `op` has a schedule of its own, such as a sort.
bool isClaimed(mlir::Operation *op);

/// The op that the schedule is built around: the matmul in `fusion`, or else
/// its first fold or claimed op, or null.
mlir::Operation *getAnchor(kernel::FusionOp fusion);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_EMITTERS_EMITTER_H
