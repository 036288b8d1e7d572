//===- Device.h - An open device ------------------------------------------===//
//
// Holds the VkDevice, its one queue and its memory. The rest of the runtime
// reaches Vulkan only through this class, and does not care who made those
// objects.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_DEVICE_H
#define TUFF_RUNTIME_SRC_DEVICE_H

#include "Allocator.h"
#include "Log.h"
#include "Queue.h"

namespace tuff::impl {

class Staging;

/// Describes a device of the app's. With `enabled`, it has only those features.
std::shared_ptr<const PhysicalDevice>
borrowPhysicalDevice(const tuff_vulkan_physical_device &vulkan,
                     const FeatureChain *enabled = nullptr,
                     uint32_t family = 0);

class Device {
public:
  explicit Device(std::shared_ptr<const PhysicalDevice> physical);
  /// Borrows the app's.
  explicit Device(const tuff_vulkan_device &vulkan);
  ~Device();

  VkDevice getHandle() const { return handle.get(); }
  Allocator &getAllocator() const { return *allocator; }
  Queue &getQueue() const { return *queue; }
  Staging &getStaging() const { return *staging; }
  tuff_device_stats getStats() const;

  /// Empty if pipelines are not kept on disk.
  std::string getCacheDir() const;
  void setCacheDir(const char *path);

  const std::shared_ptr<const PhysicalDevice> physical;
  DeviceFunctions vk;
  Log log;
  std::atomic<uint64_t> pipelineCount = 0, recordingCount = 0;

private:
  void createHandle();
  void start(const tuff_vulkan_device &vulkan);

  // These are destroyed from last to first, and each needs those above it.
  std::shared_ptr<VkDevice_T> handle;
  std::unique_ptr<Allocator> allocator;
  std::unique_ptr<Queue> queue;
  std::unique_ptr<Staging> staging;

  mutable std::mutex mutex;
  std::string cacheDir;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_DEVICE_H
