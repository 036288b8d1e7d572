//===- SelectSchedules.cpp - Writes each fusion's schedule ----------------===//
//
// Keeps what is pinned, and fills in the rest from the heuristics. A fusion
// with dynamic extents gets one for each variant, as that is emitted.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Emitter.h"
#include "Variants.h"

#include "tuff/Dialect/Dialect.h"
#include "tuff/Passes.h"

namespace tuff {
#define GEN_PASS_DEF_SELECTSCHEDULESPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;

namespace {
struct SelectSchedules final
    : tuff::impl::SelectSchedulesPassBase<SelectSchedules> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<TargetInfo> info = loadTarget(target, getOperation().getLoc());
    if (failed(info))
      return signalPassFailure();
    getOperation().walk([&](kernel::FusionOp fusion) {
      if (isDynamic(fusion))
        return;
      Cases only;
      FailureOr<Schedule> schedule = resolveSchedule(fusion, *info, only);
      if (failed(schedule))
        return signalPassFailure();
      fusion.setScheduleAttr(schedule->attribute);
    });
  }
};
} // namespace
