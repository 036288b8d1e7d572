//===- Features.h - Optional features, in Tuff's terms and Vulkan's -------===//

#ifndef TUFF_RUNTIME_SRC_FEATURES_H
#define TUFF_RUNTIME_SRC_FEATURES_H

#include "Vulkan.h"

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
  bool roundEvenF64 = false;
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

/// Vulkan's structures for those features.
struct FeatureChain {
  FeatureChain();
  /// The structures point at each other.
  FeatureChain(const FeatureChain &) = delete;
  FeatureChain &operator=(const FeatureChain &) = delete;

  /// Sets and links what a device of `version` needs for `features`, and lists
  /// the extensions.
  void request(const Features &features, uint32_t version);
  /// Sets what `info` enables, in whichever structures it does so.
  void read(const VkDeviceCreateInfo &info);

  VkPhysicalDeviceFeatures2 head{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceVulkan11Features core11{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features core12{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceSubgroupSizeControlFeatures control{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES};
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR executables{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR};
  VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrix{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR};
  VkPhysicalDeviceShaderBfloat16FeaturesKHR bfloat{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_BFLOAT16_FEATURES_KHR};
  std::vector<const char *> extensions;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_FEATURES_H
