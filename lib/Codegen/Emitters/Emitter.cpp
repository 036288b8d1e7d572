//===- Emitter.cpp - Which schedule a fusion gets -------------------------===//
//
// The table of schedules, and the heuristic that picks among them.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Emitter.h"

#include "Emitters/ConvTranspose.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace tuff;

static constexpr std::pair<StringLiteral, EmitterFactory *> kSchedules[] = {
    {"loop", createLoopEmitter},     {"row", createRowEmitter},
    {"column", createColumnEmitter}, {"direct", createDirectEmitter},
    {"col2im", createCol2ImEmitter}, {"phases", createPhasesEmitter}};

Operation *tuff::getAnchor(kernel::FusionOp fusion) {
  for (Operation &op : fusion.getBody().front())
    if (Fold::get(&op))
      return &op;
  return nullptr;
}

static StringRef chooseSchedule(kernel::FusionOp fusion,
                                const TargetInfo &target) {
  Operation *anchor = getAnchor(fusion);
  if (!anchor)
    return "loop";
  if (auto conv = dyn_cast<ConvTransposeOpInterface>(anchor))
    return chooseAlgorithm(TransposedConvolution(conv));

  std::unique_ptr<Fold> fold = Fold::get(anchor);
  const SplittableFold *splittable = fold->asSplittable();
  if (!splittable)
    return "loop";
  if (!isa<PoolingOpInterface>(anchor))
    return splittable->runsAlongRows ? "row" : "column";

  // Threads share a window if one each would read far apart, or leave most of
  // the device idle.
  int64_t window = getVolume(fold->extents);
  ArrayRef<int64_t> output = getShape(anchor->getResult(0));
  int64_t spacing = getShape(anchor->getOperand(0)).back() / output.back();
  bool isSparse = window >= (output.back() == 1 ? 16 : 48) && spacing >= 4;
  bool isFew = window >= 64 && getVolume(output) < target.computeUnits * 256;
  return isSparse || isFew ? "row" : "loop";
}

FailureOr<Schedule> tuff::resolveSchedule(kernel::FusionOp fusion,
                                          const TargetInfo &target) {
  for (Operation &op : fusion.getBody().front().without_terminator())
    if (!Elemental::supports(&op))
      return op.emitOpError(
          "has no kernel: composite ops must be decomposed first");
  if (fusion.getNumResults() == 0 ||
      llvm::any_of(fusion.getResults(), [](Value result) {
        return getVolume(getShape(result)) == 0;
      }))
    return fusion.emitOpError("expects results that are not empty");

  auto pinned = dyn_cast_if_present<ScheduleAttr>(fusion.getScheduleAttr());
  StringRef name =
      pinned ? pinned.getName().getValue() : chooseSchedule(fusion, target);
  const auto *entry = llvm::find_if(
      kSchedules, [&](auto entry) { return entry.first == name; });
  if (entry == std::end(kSchedules))
    return emitError(fusion.getLoc())
           << "expects a schedule among "
           << llvm::join(llvm::make_first_range(kSchedules), ", ")
           << ", but got '" << name << "'";

  Parameters parameters(fusion.getLoc(), name,
                        pinned ? pinned.getParameters() : nullptr);
  std::unique_ptr<Emitter> emitter = entry->second(fusion, target, parameters);
  FailureOr<ScheduleAttr> attribute = parameters.finish();
  if (failed(attribute))
    return failure();
  return Schedule{*attribute, std::move(emitter)};
}
