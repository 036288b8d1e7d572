//===- Pipelines.h - The pipelines of a module's target -------------------===//
//
// A kernel goes to the driver only when a call first needs it.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_PIPELINES_H
#define TUFF_RUNTIME_SRC_PIPELINES_H

#include "Pipeline.h"
#include "PipelineCache.h"
#include "tuff/module_tables.h"

#include <deque>

namespace tuff::impl {

/// Any thread may use it.
class Pipelines {
public:
  /// `checksum` is that of the module's tables.
  Pipelines(Device &device, const format::TargetT &target, uint32_t checksum);

  Pipeline &get(size_t kernel) { return pipelines[kernel]; }
  /// Compiles those of `wanted` that are not compiled yet, on all cores.
  void compile(std::vector<Pipeline *> wanted);

private:
  Device &device;
  std::optional<PipelineCache> cache;
  std::deque<Pipeline> pipelines;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_PIPELINES_H
