//===- Frame.h - The buffers and symbols of one call ----------------------===//

#ifndef TUFF_RUNTIME_SRC_FRAME_H
#define TUFF_RUNTIME_SRC_FRAME_H

#include "Signature.h"
#include "Vulkan.h"

namespace tuff::impl {

/// The bytes of a buffer that a tensor occupies.
struct Region {
  auto operator<=>(const Region &) const = default;

  VkBuffer buffer = VK_NULL_HANDLE;
  uint64_t offset = 0;
  uint64_t size = 0;
  /// A buffer of the app's may have none.
  bool hasAddress = true;
};

/// All that a plan's expressions and bindings refer to, but for constants.
struct Frame {
  /// The function's symbols, then the plan's values and variables.
  Symbols symbols;
  std::vector<Region> arguments;
  std::vector<Region> results;
  Region arena;
  std::vector<Region> blocks;
  std::vector<Region> slots;
  Region status;
  /// Host memory, to which a Read action copies.
  Region mailbox;
  /// Sources and targets of the copies that precede the plan.
  std::vector<std::pair<Region, Region>> copies;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_FRAME_H
