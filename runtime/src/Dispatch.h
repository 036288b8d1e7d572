//===- Dispatch.h - A plan, worked out for one call -----------------------===//
//
// Picks each launch's variant, evaluates its expressions, and checks the
// results against the buffers and the device's limits.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_DISPATCH_H
#define TUFF_RUNTIME_SRC_DISPATCH_H

#include "Module.h"

#include <array>

namespace tuff::impl {

/// The bytes of a buffer that a tensor occupies.
struct Region {
  VkBuffer buffer = VK_NULL_HANDLE;
  uint64_t offset = 0;
  uint64_t size = 0;
};

/// All that a plan's expressions and bindings refer to, but for constants.
struct Frame {
  Symbols symbols;
  std::vector<Region> arguments;
  std::vector<Region> results;
  Region arena;

  Region status;
};

struct Dispatch {
  const Pipeline *pipeline = nullptr;
  /// Whether all earlier dispatches must finish first.
  bool barrier = false;
  std::array<uint32_t, 3> grid{};
  std::vector<uint32_t> pushConstants;
  std::vector<VkDescriptorBufferInfo> buffers;
};

/// Returns the dispatches of `plan`, leaving out those with an empty grid.
std::vector<Dispatch> resolvePlan(Module &module, const format::PlanT &plan,
                                  const Frame &frame);

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_DISPATCH_H
