//===- PhysicalDevice.cpp - What a device can do --------------------------===//

#include "PhysicalDevice.h"

#include "Failure.h"

#include <algorithm>

namespace tuff::impl {

static std::pair<tuff_device_type, const char *>
convertType(VkPhysicalDeviceType type) {
  switch (type) {
  case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
    return {TUFF_DEVICE_DISCRETE, "discrete"};
  case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
    return {TUFF_DEVICE_INTEGRATED, "integrated"};
  case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU:
    return {TUFF_DEVICE_VIRTUAL, "virtual"};
  case VK_PHYSICAL_DEVICE_TYPE_CPU:
    return {TUFF_DEVICE_CPU, "cpu"};
  default:
    return {TUFF_DEVICE_OTHER, "other"};
  }
}

PhysicalDevice::PhysicalDevice(std::shared_ptr<const Instance> owner,
                               VkPhysicalDevice handle,
                               const FeatureChain *enabled, uint32_t family)
    : instance(std::move(owner)), handle(handle) {
  instance->GetPhysicalDeviceProperties(handle, &properties);
  if (properties.apiVersion < kOldestVersion) {
    info.unusable_reason = "its driver is older than Vulkan 1.2";
  } else {
    queryCapabilities(enabled);
    if (!chooseQueueFamily(enabled ? std::optional(family) : std::nullopt))
      info.unusable_reason = enabled ? "that queue family has no compute"
                                     : "it has no compute queue";
  }
  info.name = properties.deviceName;
  std::tie(info.type, info.type_name) = convertType(properties.deviceType);
  info.driver = driver.c_str();
  description = describe();
  info.description = description.c_str();
}

uint32_t PhysicalDevice::getMaxStorageBuffers() const {
  return std::min({getLimits().maxPerStageDescriptorStorageBuffers,
                   getLimits().maxDescriptorSetStorageBuffers,
                   getLimits().maxPerStageResources});
}

uint32_t PhysicalDevice::getVersion() const {
  return std::min(properties.apiVersion, instance->version);
}

void PhysicalDevice::queryCapabilities(const FeatureChain *enabled) {
  auto extensions =
      enumerate("list a device's extensions", VkExtensionProperties{},
                instance->EnumerateDeviceExtensionProperties, handle, nullptr);
  auto has = [&](std::string_view name) {
    return std::ranges::any_of(extensions, [&](const auto &extension) {
      return name == extension.extensionName;
    });
  };

  VkPhysicalDeviceProperties2 all{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDeviceVulkan11Properties core11{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
  VkPhysicalDeviceVulkan12Properties core12{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
  VkPhysicalDeviceShaderCorePropertiesAMD amd{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_AMD};
  VkPhysicalDeviceMaintenance4Properties buffers{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES, nullptr,
      /*maxBufferSize=*/UINT64_MAX};
  FeatureChain offered;

  chain(all, core11);
  chain(all, core12);
  if (has(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME))
    chain(all, nvidia);
  if (has(VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME))
    chain(all, amd);
  if (getVersion() >= VK_API_VERSION_1_3 ||
      has(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME)) {
    chain(all, subgroupControl);
    chain(offered.head, offered.control);
  }
  if (getVersion() >= VK_API_VERSION_1_3 ||
      has(VK_KHR_MAINTENANCE_4_EXTENSION_NAME))
    chain(all, buffers);
  if (has(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME))
    chain(offered.head, offered.executables);
  if (has(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME))
    chain(offered.head, offered.matrix);
  if (has(VK_KHR_SHADER_BFLOAT16_EXTENSION_NAME))
    chain(offered.head, offered.bfloat);
  instance->GetPhysicalDeviceProperties2(handle, &all);
  instance->GetPhysicalDeviceFeatures2(handle, &offered.head);
  const FeatureChain &usable = enabled ? *enabled : offered;
  subgroupControl.pNext = nullptr;

  driver = concat(core12.driverName, " ", core12.driverInfo);
  subgroupSize = core11.subgroupSize;
  maxAllocationSize = core11.maxMemoryAllocationSize;
  maxBufferSize = buffers.maxBufferSize;
  computeUnits =
      std::max(nvidia.shaderSMCount, amd.shaderEngineCount *
                                         amd.shaderArraysPerEngineCount *
                                         amd.computeUnitsPerShaderArray);

  constexpr VkSubgroupFeatureFlags kShuffle =
      VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
  features.float16 = usable.core12.shaderFloat16;
  features.float64 = usable.head.features.shaderFloat64;
  features.int64 = usable.head.features.shaderInt64;
  features.storage8 = usable.core12.storageBuffer8BitAccess;
  features.deviceAddresses = usable.core12.bufferDeviceAddress;
  features.storage16 = usable.core11.storageBuffer16BitAccess;
  VkShaderFloatControlsIndependence rounding = core12.roundingModeIndependence;
  bool isF32Apart = rounding != VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
  features.roundEvenF64 = core12.shaderRoundingModeRTEFloat64 && isF32Apart;
  features.roundEvenF16 =
      core12.shaderRoundingModeRTEFloat16 && isF32Apart &&
      (rounding == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL ||
       features.roundEvenF64 || !features.float64);
  features.preserveSpecialsF16 = core12.shaderSignedZeroInfNanPreserveFloat16;
  features.preserveSpecialsF32 = core12.shaderSignedZeroInfNanPreserveFloat32;
  features.preserveSpecialsF64 = core12.shaderSignedZeroInfNanPreserveFloat64;
  features.subgroupShuffle =
      (core11.subgroupSupportedStages & VK_SHADER_STAGE_COMPUTE_BIT) &&
      (core11.subgroupSupportedOperations & kShuffle) == kShuffle;
  features.fullSubgroups = usable.control.subgroupSizeControl &&
                           usable.control.computeFullSubgroups &&
                           (subgroupControl.requiredSubgroupSizeStages &
                            VK_SHADER_STAGE_COMPUTE_BIT);
  features.statistics = usable.executables.pipelineExecutableInfo;

  // With the memory model on, other kernels' atomics need its device scope.
  // Kernels with matrices use none, and so need narrow stores.
  if (usable.matrix.cooperativeMatrix && usable.core12.vulkanMemoryModel &&
      usable.core12.vulkanMemoryModelDeviceScope && features.fullSubgroups &&
      features.subgroupShuffle &&
      (core11.subgroupSupportedOperations & VK_SUBGROUP_FEATURE_VOTE_BIT) &&
      features.storage8 && features.storage16) {
    features.int8 = usable.core12.shaderInt8;
    features.bfloat16 = usable.bfloat.shaderBFloat16Type &&
                        usable.bfloat.shaderBFloat16CooperativeMatrix;
    listMatrices();
  }
}

/// Lists those of a subgroup whose sums have 32 bits.
void PhysicalDevice::listMatrices() {
  struct Kind {
    const char *name;
    VkComponentTypeKHR operand, sum;
    bool isUsable;
  };
  const Kind kinds[] = {{"f16", VK_COMPONENT_TYPE_FLOAT16_KHR,
                         VK_COMPONENT_TYPE_FLOAT32_KHR, features.float16},
                        {"bf16", VK_COMPONENT_TYPE_BFLOAT16_KHR,
                         VK_COMPONENT_TYPE_FLOAT32_KHR, features.bfloat16},
                        {"i8", VK_COMPONENT_TYPE_SINT8_KHR,
                         VK_COMPONENT_TYPE_SINT32_KHR, features.int8},
                        {"ui8", VK_COMPONENT_TYPE_UINT8_KHR,
                         VK_COMPONENT_TYPE_UINT32_KHR, features.int8}};
  for (const auto &listed : enumerate(
           "list a device's matrices",
           VkCooperativeMatrixPropertiesKHR{
               VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR},
           instance->GetPhysicalDeviceCooperativeMatrixPropertiesKHR, handle))
    for (const Kind &kind : kinds)
      if (kind.isUsable && listed.scope == VK_SCOPE_SUBGROUP_KHR &&
          !listed.saturatingAccumulation && listed.AType == kind.operand &&
          listed.BType == kind.operand && listed.CType == kind.sum &&
          listed.ResultType == kind.sum)
        features.matrices.push_back(concat("matrix_", kind.name, "_",
                                           listed.MSize, "x", listed.NSize, "x",
                                           listed.KSize));
}

/// Prefers a family without graphics, which answers a submission sooner.
bool PhysicalDevice::chooseQueueFamily(std::optional<uint32_t> given) {
  auto families = enumerate(
      "list a device's queues", VkQueueFamilyProperties{},
      [&](uint32_t *count, VkQueueFamilyProperties *items) {
        instance->GetPhysicalDeviceQueueFamilyProperties(handle, count, items);
        return VK_SUCCESS;
      });
  constexpr VkQueueFlags kCompute = VK_QUEUE_COMPUTE_BIT;
  for (VkQueueFlags mask : {kCompute | VK_QUEUE_GRAPHICS_BIT, kCompute})
    for (queueFamily = 0; queueFamily < families.size(); ++queueFamily)
      if ((families[queueFamily].queueFlags & mask) == kCompute &&
          given.value_or(queueFamily) == queueFamily) {
        timestampBits = families[queueFamily].timestampValidBits;
        return true;
      }
  return false;
}

/// Returns `text` as a JSON string. A control character becomes a space.
static std::string quote(std::string_view text) {
  std::string quoted = "\"";
  for (char character : text) {
    if (character == '"' || character == '\\')
      quoted += '\\';
    quoted += static_cast<unsigned char>(character) < ' ' ? ' ' : character;
  }
  return quoted + '"';
}

std::string PhysicalDevice::describe() const {
  std::string fields;
  auto add = [&](const char *key, const auto &value) {
    appendItem(fields, concat("  ", quote(key), ": ", value), ",\n");
  };
  auto triple = [](const uint32_t *values) {
    return concat("[", values[0], ", ", values[1], ", ", values[2], "]");
  };
  std::string names;
  for (std::string_view name : features.getNames())
    appendItem(names, quote(name));
  const VkPhysicalDeviceLimits &limits = getLimits();
  uint32_t version = properties.apiVersion;

  add("format", 1);
  add("name", quote(info.name));
  add("type", quote(info.type_name));
  add("vendor_id", properties.vendorID);
  add("device_id", properties.deviceID);
  add("driver", quote(driver));
  add("driver_version", properties.driverVersion);
  add("api_version", quote(concat(VK_API_VERSION_MAJOR(version), ".",
                                  VK_API_VERSION_MINOR(version), ".",
                                  VK_API_VERSION_PATCH(version))));
  add("max_workgroup_invocations", limits.maxComputeWorkGroupInvocations);
  add("max_workgroup_size", triple(limits.maxComputeWorkGroupSize));
  add("max_workgroup_count", triple(limits.maxComputeWorkGroupCount));
  add("max_workgroup_memory", limits.maxComputeSharedMemorySize);
  add("max_storage_buffers", getMaxStorageBuffers());
  add("max_storage_buffer_range", limits.maxStorageBufferRange);
  add("subgroup_size", subgroupSize);
  add("max_workgroup_subgroups", subgroupControl.maxComputeWorkgroupSubgroups);
  add("compute_units", computeUnits);
  add("features", concat("[", names, "]"));
  return concat("{\n", fields, "\n}");
}

} // namespace tuff::impl
