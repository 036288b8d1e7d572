//===- Buffer.h - Device memory for a tensor ------------------------------===//

#ifndef TUFF_RUNTIME_SRC_BUFFER_H
#define TUFF_RUNTIME_SRC_BUFFER_H

#include "Allocation.h"

#include <algorithm>

namespace tuff::impl {

/// Returns the bytes that kernels may touch in a tensor of `size` bytes. They
/// reach narrow types as 32-bit words, and Vulkan has no empty buffers, so 6
/// gives 16 and so does 0.
inline uint64_t getPaddedSize(uint64_t size) {
  return (std::max<uint64_t>(size, 1) + 15) / 16 * 16;
}

class Buffer {
public:
  Buffer(std::shared_ptr<Device> device, uint64_t size);

  void upload(uint64_t offset, const void *data, size_t count);
  void download(uint64_t offset, void *data, size_t count) const;

  VkBuffer getHandle() const { return *allocation; }

  const std::shared_ptr<Device> device;
  /// Without the padding.
  const uint64_t size;

private:
  void checkRange(uint64_t offset, size_t count) const;

  Allocation allocation;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_BUFFER_H
