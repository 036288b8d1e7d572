//===- Timing.h - Timing calls on the device ------------------------------===//
//
// Calls are recorded back to back in one command buffer, between timestamps, so
// the times hold none of the host's latency.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_TIMING_H
#define TUFF_RUNTIME_SRC_TIMING_H

#include "Call.h"

namespace tuff::impl {

/// Returns the median seconds of one call.
double benchmark(std::span<Call *const> calls);

struct LaunchTime {
  std::string kernel;
  std::string location;
  double seconds;
  std::vector<Statistic> statistics;
  uint64_t bytes = 0;
  double flops = 0;
  std::string matrix;
};

/// Returns the median seconds of each launch.
std::vector<LaunchTime> profile(std::span<Call *const> calls);

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_TIMING_H
