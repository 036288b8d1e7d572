//===- Allocation.h - A VkBuffer and its memory ---------------------------===//

#ifndef TUFF_RUNTIME_SRC_ALLOCATION_H
#define TUFF_RUNTIME_SRC_ALLOCATION_H

#include "Device.h"

namespace tuff::impl {

class Allocation {
public:
  /// Status memory is on the host too, but small, and kernels write it.
  enum class Place : uint8_t { Device, Host, Status };

  /// `size` is not zero.
  Allocation(const Device &device, uint64_t size, Place place);
  Allocation(const Allocation &) = delete;
  Allocation &operator=(const Allocation &) = delete;
  ~Allocation();

  /// Copy to and from the start of an allocation on the host.
  void write(const void *data, size_t size);
  void read(void *data, size_t size) const;

  VkBuffer operator*() const { return buffer; }

private:
  VmaAllocator allocator;
  VkBuffer buffer = VK_NULL_HANDLE;
  VmaAllocation memory = VK_NULL_HANDLE;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_ALLOCATION_H
