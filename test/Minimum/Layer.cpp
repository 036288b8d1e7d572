//===- Layer.cpp - Makes a device report the least that Vulkan allows -----===//
//
// A Vulkan layer. Below the validation layer, it has that enforce the limits
// which Vulkan 1.2 guarantees. With TUFF_TEST_FEATURES=none it also hides the
// optional features and all later versions.
//
//===----------------------------------------------------------------------===//

#include <cstdlib>
#include <string_view>
#include <vulkan/vk_layer.h>

namespace {

// Every instance has the same layers below this one.
PFN_vkGetInstanceProcAddr nextInstanceFunction;
PFN_vkGetDeviceProcAddr nextDeviceFunction;
PFN_vkCreateDevice nextCreateDevice;
PFN_vkGetPhysicalDeviceProperties2 nextProperties;
PFN_vkGetPhysicalDeviceFeatures2 nextFeatures;

bool hidesFeatures() {
  const char *setting = std::getenv("TUFF_TEST_FEATURES");
  return setting && std::string_view(setting) == "none";
}

template <typename T>
T *find(const void *chain, VkStructureType type) {
  const auto *item = static_cast<const VkBaseInStructure *>(chain);
  while (item && item->sType != type)
    item = item->pNext;
  return const_cast<T *>(reinterpret_cast<const T *>(item));
}

/// Returns the entry for the next layer, and takes it off the loader's list.
template <typename Info>
auto *takeLink(const void *chain, VkStructureType type) {
  auto *info = find<Info>(chain, type);
  while (info->function != VK_LAYER_LINK_INFO)
    info = find<Info>(info->pNext, type);
  auto *link = info->u.pLayerInfo;
  info->u.pLayerInfo = link->pNext;
  return link;
}

template <typename Function>
void load(Function &function, VkInstance instance, const char *name) {
  function = reinterpret_cast<Function>(nextInstanceFunction(instance, name));
}

VkResult createInstance(const VkInstanceCreateInfo *info,
                        const VkAllocationCallbacks *allocator,
                        VkInstance *instance) {
  nextInstanceFunction =
      takeLink<VkLayerInstanceCreateInfo>(
          info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
          ->pfnNextGetInstanceProcAddr;
  PFN_vkCreateInstance create = nullptr;
  load(create, nullptr, "vkCreateInstance");
  VkResult result = create(info, allocator, instance);
  if (result == VK_SUCCESS) {
    load(nextCreateDevice, *instance, "vkCreateDevice");
    load(nextProperties, *instance, "vkGetPhysicalDeviceProperties2");
    load(nextFeatures, *instance, "vkGetPhysicalDeviceFeatures2");
  }
  return result;
}

VkResult createDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                      const VkAllocationCallbacks *allocator,
                      VkDevice *device) {
  nextDeviceFunction =
      takeLink<VkLayerDeviceCreateInfo>(
          info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)
          ->pfnNextGetDeviceProcAddr;
  return nextCreateDevice(physical, info, allocator, device);
}

void getProperties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *all) {
  nextProperties(device, all);
  VkPhysicalDeviceLimits &limits = all->properties.limits;
  limits.maxComputeWorkGroupInvocations = 128;
  limits.maxComputeWorkGroupSize[0] = limits.maxComputeWorkGroupSize[1] = 128;
  limits.maxComputeWorkGroupSize[2] = 64;
  for (uint32_t &count : limits.maxComputeWorkGroupCount)
    count = 65535;
  limits.maxComputeSharedMemorySize = 16384;
  limits.maxPerStageDescriptorStorageBuffers = 4;
  limits.maxDescriptorSetStorageBuffers = 24;
  limits.maxBoundDescriptorSets = 4;
  limits.maxStorageBufferRange = 1 << 27;
  limits.maxPushConstantsSize = 128;
  limits.maxMemoryAllocationCount = 4096;
  limits.minStorageBufferOffsetAlignment = limits.nonCoherentAtomSize = 256;
  if (auto *core11 = find<VkPhysicalDeviceVulkan11Properties>(
          all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES)) {
    // Where maxBufferSize exists, a test needs that to be the lower limit.
    core11->maxMemoryAllocationSize = (1 << 30) + (hidesFeatures() ? 0 : 4096);
    if (hidesFeatures())
      core11->subgroupSupportedOperations = VK_SUBGROUP_FEATURE_BASIC_BIT;
  }
  if (auto *buffers = find<VkPhysicalDeviceMaintenance4Properties>(
          all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES))
    buffers->maxBufferSize = 1 << 30;
  if (hidesFeatures())
    all->properties.apiVersion = VK_API_VERSION_1_2;
}

void getProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties *out) {
  VkPhysicalDeviceProperties2 all{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  getProperties2(device, &all);
  *out = all.properties;
}

template <typename T>
T *clear(VkPhysicalDeviceFeatures2 *all, VkStructureType type) {
  auto *features = find<T>(all, type);
  if (features)
    *features = {type, features->pNext};
  return features;
}

void getFeatures2(VkPhysicalDevice device, VkPhysicalDeviceFeatures2 *all) {
  nextFeatures(device, all);
  if (!hidesFeatures())
    return;
  all->features = {.robustBufferAccess = VK_TRUE};
  clear<VkPhysicalDeviceVulkan11Features>(
      all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
  clear<VkPhysicalDeviceSubgroupSizeControlFeatures>(
      all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES);
  if (auto *core12 = clear<VkPhysicalDeviceVulkan12Features>(
          all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES))
    core12->timelineSemaphore = VK_TRUE;
}

template <typename Function>
PFN_vkVoidFunction erase(Function *function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

PFN_vkVoidFunction getDeviceFunction(VkDevice device, const char *name) {
  return nextDeviceFunction(device, name);
}

PFN_vkVoidFunction getInstanceFunction(VkInstance instance, const char *text) {
  std::string_view name = text;
  if (name.ends_with("2KHR"))
    name.remove_suffix(3);
  if (name == "vkCreateInstance")
    return erase(createInstance);
  if (name == "vkCreateDevice")
    return erase(createDevice);
  if (name == "vkGetPhysicalDeviceProperties")
    return erase(getProperties);
  if (name == "vkGetPhysicalDeviceProperties2")
    return erase(getProperties2);
  if (name == "vkGetPhysicalDeviceFeatures2")
    return erase(getFeatures2);
  return nextInstanceFunction(instance, text);
}

} // namespace

VkResult vkNegotiateLoaderLayerInterfaceVersion(
    VkNegotiateLayerInterface *pVersionStruct) {
  pVersionStruct->pfnGetInstanceProcAddr = getInstanceFunction;
  pVersionStruct->pfnGetDeviceProcAddr = getDeviceFunction;
  return VK_SUCCESS;
}
