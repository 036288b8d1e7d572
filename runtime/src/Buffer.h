//===- Buffer.h - Device memory for a tensor ------------------------------===//

#ifndef TUFF_RUNTIME_SRC_BUFFER_H
#define TUFF_RUNTIME_SRC_BUFFER_H

#include "Device.h"
#include "Frame.h"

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
  /// Borrows a range of the app's.
  Buffer(std::shared_ptr<Device> device, const tuff_vulkan_buffer &vulkan);

  void upload(uint64_t offset, const void *data, size_t count);
  void download(uint64_t offset, void *data, size_t count) const;

  const tuff_vulkan_buffer &getVulkan() const { return vulkan; }
  /// Returns the `count` bytes at `offset`.
  Region getRegion(uint64_t offset, uint64_t count) const;

  const std::shared_ptr<Device> device;
  /// Without the padding.
  const uint64_t size;

private:
  void checkRange(uint64_t offset, size_t count) const;

  std::optional<Allocation> allocation;
  tuff_vulkan_buffer vulkan;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_BUFFER_H
