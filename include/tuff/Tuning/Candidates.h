//===- Candidates.h - The schedules that a fusion could have --------------===//
//
// Nothing here reports a diagnostic: a schedule that breaks a rule is no
// candidate. Only fusions of static shapes are tuned.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_TUNING_CANDIDATES_H
#define TUFF_TUNING_CANDIDATES_H

#include "tuff/Dialect/Attributes.h"
#include "tuff/Kernel/Ops.h"
#include "tuff/Target/TargetInfo.h"
#include "tuff/Tuning/TuningFile.h"

namespace tuff {

struct Candidate {
  /// What is asked for, and what the heuristics make of that.
  ScheduleAttr pinned;
  std::string complete;
};

/// Whether the choice of a schedule for `fusion` is the tuner's.
bool isTunable(kernel::FusionOp fusion);

/// Notes on a fusion with f32 products how exact they need be.
void setPrecision(kernel::FusionOp fusion, llvm::StringRef precision);

TuningKey getTuningKey(kernel::FusionOp fusion, const TargetInfo &target);

/// The heuristic's choice, and then each other algorithm that could be fast.
std::vector<Candidate> getAlgorithms(kernel::FusionOp fusion,
                                     const TargetInfo &target);
/// The schedules that differ from `base` in one choice.
std::vector<Candidate> getNeighbours(kernel::FusionOp fusion,
                                     const TargetInfo &target,
                                     const Candidate &base);

/// Takes what stands between the brackets of `#tuff.schedule<>`. Returns null
/// unless it is legal for `fusion`, and its kernels fit the target.
ScheduleAttr checkSchedule(kernel::FusionOp fusion, const TargetInfo &target,
                           llvm::StringRef text);

/// Replaces `fusion`, whose one result has f32 elements, by a launch that
/// multiplies in registers as fast as the device can. `operand` is the type of
/// its matrices, or f32 for FMA.
mlir::LogicalResult replaceByPeakKernel(kernel::FusionOp fusion,
                                        const TargetInfo &target,
                                        mlir::Type operand);

} // namespace tuff

#endif // TUFF_TUNING_CANDIDATES_H
