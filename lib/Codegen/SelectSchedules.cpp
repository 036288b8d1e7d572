//===- SelectSchedules.cpp - Writes each fusion's schedule ----------------===//
//
// Keeps what is pinned, takes what is tuned, and fills in the rest from the
// heuristics. A fusion with dynamic extents gets one for each variant, as that
// is emitted.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Emitter.h"
#include "Variants.h"

#include "tuff/Dialect/Dialect.h"
#include "tuff/Passes.h"
#include "tuff/Tuning/Candidates.h"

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

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    addKernelDialects(registry);
  }

  /// Sizes share a key, so a stored choice is checked for each fusion that is
  /// new.
  ScheduleAttr findTuned(kernel::FusionOp fusion, const TargetInfo &info) {
    TuningKey key = getTuningKey(fusion, info);
    const TuningEntry *entry = tuned.findNearest(key);
    const TuningOutcome *winner = entry ? entry->getWinner() : nullptr;
    if (!winner)
      return nullptr;
    SmallVector<Type> types(fusion.getOperandTypes());
    for (Operation &op : fusion.getBody().front())
      llvm::append_range(types, op.getResultTypes());
    auto [known, isNew] =
        checked.try_emplace({winner, TupleType::get(&getContext(), types)});
    if (isNew)
      known->second = checkSchedule(fusion, info, winner->schedule);
    return known->second;
  }

  void runOnOperation() override {
    Location loc = getOperation().getLoc();
    FailureOr<TargetInfo> info = loadTarget(target, loc);
    FailureOr<StringRef> precision = loadPrecision(matmulPrecision, loc);
    if (failed(info) || failed(precision))
      return signalPassFailure();
    if (!tuning.empty()) {
      llvm::Expected<TuningFile> file = TuningFile::read(tuning);
      if (!file) {
        emitError(loc) << toString(file.takeError());
        return signalPassFailure();
      }
      tuned = std::move(*file);
      checked.clear();
    }
    getOperation().walk([&](kernel::FusionOp fusion) {
      setPrecision(fusion, *precision);
      if (!tuned.entries.empty() && isTunable(fusion))
        fusion.setScheduleAttr(findTuned(fusion, *info));
      if (isDynamic(fusion))
        return;
      Cases only;
      FailureOr<Schedule> schedule = resolveSchedule(fusion, *info, only);
      if (failed(schedule))
        return signalPassFailure();
      fusion.setScheduleAttr(schedule->attribute);
    });
  }

  TuningFile tuned;
  DenseMap<std::pair<const TuningOutcome *, Type>, ScheduleAttr> checked;
};
} // namespace
