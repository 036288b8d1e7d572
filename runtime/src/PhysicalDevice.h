//===- PhysicalDevice.h - What a device can do ----------------------------===//
//
// Reads a device's limits, works out which features Tuff would enable on it,
// and describes both as JSON for the compiler.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_PHYSICALDEVICE_H
#define TUFF_RUNTIME_SRC_PHYSICALDEVICE_H

#include "Vulkan.h"
#include "tuff/runtime.h"

#include <memory>
#include <string>
#include <string_view>

namespace tuff::impl {

/// The optional features that the runtime enables wherever they exist.
struct Features {
  bool float16 = false;
  bool storage16 = false;
  bool float64 = false;
  bool int64 = false;
  bool storage8 = false;
  bool deviceAddresses = false;
  bool roundEvenF16 = false;
  bool preserveSpecialsF16 = false;
  bool preserveSpecialsF32 = false;
  bool preserveSpecialsF64 = false;
  bool subgroupShuffle = false;
  bool fullSubgroups = false;
  /// The kinds of cooperative matrix, such as "matrix_f16_16x16x16".
  std::vector<std::string> matrices;
  /// The operand types that those need enabled.
  bool int8 = false;
  bool bfloat16 = false;
  /// For profiles alone: no kernel needs it.
  bool statistics = false;

  /// Returns the names that descriptions and kernels use.
  std::vector<std::string_view> getNames() const;
};

class PhysicalDevice {
public:
  PhysicalDevice(std::shared_ptr<const Instance> instance,
                 VkPhysicalDevice handle);
  /// `info` points into the object.
  PhysicalDevice(const PhysicalDevice &) = delete;
  PhysicalDevice &operator=(const PhysicalDevice &) = delete;

  const VkPhysicalDeviceLimits &getLimits() const { return properties.limits; }
  uint32_t getMaxStorageBuffers() const;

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
  /// Zero if the driver does not tell.
  uint32_t computeUnits = 0;
  uint32_t queueFamily = 0;
  /// Zero if the queue has no timestamps.
  uint32_t timestampBits = 0;

private:
  void queryCapabilities();
  void listMatrices();
  bool chooseQueueFamily();
  std::string describe() const;

  std::string driver;
  std::string description;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_PHYSICALDEVICE_H
