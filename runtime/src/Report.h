//===- Report.h - What a module's plans cost ------------------------------===//

#ifndef TUFF_RUNTIME_SRC_REPORT_H
#define TUFF_RUNTIME_SRC_REPORT_H

#include "Dispatch.h"

namespace tuff::impl {

/// Counts what one run does.
tuff_cost getCost(std::span<const Dispatch> dispatches, uint64_t arenaSize);

/// Describes every plan of a module. It needs no device.
class Report {
public:
  explicit Report(std::span<const uint8_t> file);

  /// For each function, one for each target.
  std::vector<tuff_plan_info> plans;

private:
  /// Holds the names.
  format::ModuleT tables;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_REPORT_H
