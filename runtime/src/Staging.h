//===- Staging.h - Copies between the host and the device -----------------===//
//
// Data passes in pieces through one buffer of host memory, which threads take
// in turn.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_STAGING_H
#define TUFF_RUNTIME_SRC_STAGING_H

#include "Commands.h"

#include <cstddef>
#include <span>

namespace tuff::impl {

class Staging {
public:
  explicit Staging(Device &device);

  void upload(std::span<const std::byte> data, VkBuffer to, uint64_t offset);
  void download(VkBuffer from, uint64_t offset, std::span<std::byte> data);

private:
  void copy(VkBuffer from, VkBuffer to, const VkBufferCopy &region);

  Device &device;
  std::mutex mutex;
  Allocation memory;
  Commands commands;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_STAGING_H
