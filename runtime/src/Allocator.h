//===- Allocator.h - A device's memory ------------------------------------===//
//
// Wraps VulkanMemoryAllocator, and counts what is in use.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_ALLOCATOR_H
#define TUFF_RUNTIME_SRC_ALLOCATOR_H

#include "PhysicalDevice.h"

#include <mutex>

// VulkanMemoryAllocator's handles, without its large header.
VK_DEFINE_HANDLE(VmaAllocator)
VK_DEFINE_HANDLE(VmaAllocation)

namespace tuff::impl {

class Allocator {
public:
  Allocator(const PhysicalDevice &physical, VkDevice device,
            const DeviceFunctions &vk);
  ~Allocator();

  /// Fills in the fields that concern memory.
  void getStats(tuff_device_stats &out) const;

  /// That of the buffers that kernels use.
  const VkBufferUsageFlags usage;

private:
  friend class Allocation;

  const DeviceFunctions &vk;
  VmaAllocator handle = VK_NULL_HANDLE;
  mutable std::mutex mutex;
  tuff_device_stats stats{};
};

class Allocation {
public:
  /// Status memory is on the host too, but small, and kernels write it.
  enum class Place : uint8_t { Device, Host, Status };

  /// `size` is not zero.
  Allocation(Allocator &allocator, uint64_t size, Place place);
  Allocation(const Allocation &) = delete;
  Allocation &operator=(const Allocation &) = delete;
  ~Allocation();

  /// Copy to and from the start of an allocation on the host.
  void write(const void *data, size_t count);
  void read(void *data, size_t count) const;

  VkBuffer operator*() const { return buffer; }

private:
  Allocator &allocator;
  uint64_t size;
  /// The statistic that counts it.
  uint64_t &total;
  VkBuffer buffer = VK_NULL_HANDLE;
  VmaAllocation memory = VK_NULL_HANDLE;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_ALLOCATOR_H
