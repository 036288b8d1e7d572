//===- PhysicalDevice.h - What a device can do ----------------------------===//
//
// Reads a device's limits, works out which features Tuff would enable on it,
// and describes both as JSON for the compiler.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_PHYSICALDEVICE_H
#define TUFF_RUNTIME_SRC_PHYSICALDEVICE_H

#include "Features.h"
#include "tuff/runtime.h"

#include <memory>
#include <optional>

namespace tuff::impl {

class PhysicalDevice {
public:
  /// With `enabled`, has only those features, and the queue family `family`.
  PhysicalDevice(std::shared_ptr<const Instance> instance,
                 VkPhysicalDevice handle, const FeatureChain *enabled = nullptr,
                 uint32_t family = 0);
  /// `info` points into the object.
  PhysicalDevice(const PhysicalDevice &) = delete;
  PhysicalDevice &operator=(const PhysicalDevice &) = delete;

  const VkPhysicalDeviceLimits &getLimits() const { return properties.limits; }
  uint32_t getMaxStorageBuffers() const;
  /// The newest version that both it and its instance have.
  uint32_t getVersion() const;

  std::shared_ptr<const Instance> instance;
  VkPhysicalDevice handle;
  tuff_device_info info{};
  VkPhysicalDeviceProperties properties{};
  Features features;
  uint32_t subgroupSize = 0;
  /// Meaningful with `features.fullSubgroups`.
  VkPhysicalDeviceSubgroupSizeControlProperties subgroupControl{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
  uint64_t maxAllocationSize = 0;
  uint64_t maxBufferSize = 0;
  /// Zero if the driver does not tell.
  uint32_t computeUnits = 0;
  uint32_t queueFamily = 0;
  /// Zero if the queue has no timestamps.
  uint32_t timestampBits = 0;

private:
  void queryCapabilities(const FeatureChain *enabled);
  void listMatrices();
  bool chooseQueueFamily(std::optional<uint32_t> given);
  std::string describe() const;

  std::string driver;
  std::string description;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_PHYSICALDEVICE_H
