//===- Device.h - An open device ------------------------------------------===//
//
// Holds the VkDevice, its one queue and its memory allocator. The rest of the
// runtime reaches Vulkan only through this class, and does not care who made
// those objects.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_DEVICE_H
#define TUFF_RUNTIME_SRC_DEVICE_H

#include "PhysicalDevice.h"

#include <mutex>

// VulkanMemoryAllocator's handles, without its large header.
VK_DEFINE_HANDLE(VmaAllocator)
VK_DEFINE_HANDLE(VmaAllocation)

namespace tuff::impl {

class Staging;

class Device {
public:
  explicit Device(std::shared_ptr<const PhysicalDevice> physical);
  ~Device();

  /// Queues `commands`, which signal `fence` when done. Any thread may call it.
  void submit(VkCommandBuffer commands, VkFence fence);

  VkDevice getHandle() const { return handle.get(); }
  VmaAllocator getAllocator() const { return allocator.get(); }
  Staging &getStaging() const { return *staging; }

  const std::shared_ptr<const PhysicalDevice> physical;
  DeviceFunctions vk;

private:
  void createHandle();
  void createAllocator();

  // These are destroyed from last to first, and each needs those above it.
  std::shared_ptr<VkDevice_T> handle;
  std::shared_ptr<VmaAllocator_T> allocator;
  std::unique_ptr<Staging> staging;

  VkQueue queue = VK_NULL_HANDLE;
  std::mutex queueMutex;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_DEVICE_H
