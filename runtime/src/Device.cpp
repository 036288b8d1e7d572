//===- Device.cpp - An open device ----------------------------------------===//

#include "Device.h"

#include "Staging.h"

#include <cstdlib>
#include <vk_mem_alloc.h>

namespace tuff::impl {

Device::Device(std::shared_ptr<const PhysicalDevice> chosen)
    : physical(std::move(chosen)) {
  createHandle();
  vk.GetDeviceQueue(getHandle(), physical->queueFamily, 0, &queue);
  createAllocator();
  staging = std::make_unique<Staging>(*this);
}

Device::~Device() = default;

void Device::createHandle() {
  const Features &features = physical->features;
  const char *robust = std::getenv("TUFF_ROBUST_ACCESS");
  VkPhysicalDeviceFeatures core10{.robustBufferAccess =
                                      robust && std::string_view(robust) == "1",
                                  .shaderFloat64 = features.float64,
                                  .shaderInt64 = features.int64};
  VkPhysicalDeviceVulkan11Features core11{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
      .storageBuffer16BitAccess = features.storage16};
  VkPhysicalDeviceVulkan12Features core12{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .storageBuffer8BitAccess = features.storage8,
      .shaderFloat16 = features.float16,
      .shaderInt8 = features.int8,
      .bufferDeviceAddress = features.deviceAddresses,
      .vulkanMemoryModel = !features.matrices.empty(),
      .vulkanMemoryModelDeviceScope = !features.matrices.empty()};
  VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrix{
      .sType =
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR,
      .cooperativeMatrix = VK_TRUE};
  VkPhysicalDeviceShaderBfloat16FeaturesKHR bfloat{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_BFLOAT16_FEATURES_KHR,
      .shaderBFloat16Type = VK_TRUE,
      .shaderBFloat16CooperativeMatrix = VK_TRUE};
  VkPhysicalDeviceSubgroupSizeControlFeatures control{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES,
      .subgroupSizeControl = VK_TRUE,
      .computeFullSubgroups = VK_TRUE};
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR executables{
      .sType =
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
      .pipelineExecutableInfo = VK_TRUE};

  float priority = 1;
  VkDeviceQueueCreateInfo queueInfo{
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
      .queueFamilyIndex = physical->queueFamily,
      .queueCount = 1,
      .pQueuePriorities = &priority};
  VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                          .queueCreateInfoCount = 1,
                          .pQueueCreateInfos = &queueInfo,
                          .pEnabledFeatures = &core10};
  std::vector<const char *> extensions;
  chain(info, core11);
  chain(info, core12);
  if (features.fullSubgroups) {
    chain(info, control);
    if (physical->properties.apiVersion < VK_API_VERSION_1_3)
      extensions.push_back(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
  }
  if (!features.matrices.empty()) {
    chain(info, matrix);
    extensions.push_back(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
  }
  if (features.bfloat16) {
    chain(info, bfloat);
    extensions.push_back(VK_KHR_SHADER_BFLOAT16_EXTENSION_NAME);
  }
  if (features.statistics) {
    chain(info, executables);
    extensions.push_back(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
  }
  info.enabledExtensionCount = extensions.size();
  info.ppEnabledExtensionNames = extensions.data();

  const Instance &instance = *physical->instance;
  VkDevice created = VK_NULL_HANDLE;
  check(instance.CreateDevice(physical->handle, &info, nullptr, &created),
        "open the device");
  vk.load(instance, created);
  handle.reset(created,
               [this](VkDevice device) { vk.DestroyDevice(device, nullptr); });
}

void Device::createAllocator() {
  const Instance &instance = *physical->instance;
  VmaVulkanFunctions functions{
      .vkGetInstanceProcAddr = instance.GetInstanceProcAddr,
      .vkGetDeviceProcAddr = instance.GetDeviceProcAddr};
  VmaAllocatorCreateInfo info{.physicalDevice = physical->handle,
                              .device = getHandle(),
                              .pVulkanFunctions = &functions,
                              .instance = instance.handle,
                              .vulkanApiVersion = kOldestVersion};
  if (physical->features.deviceAddresses)
    info.flags = VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT;
  VmaAllocator created = VK_NULL_HANDLE;
  check(vmaCreateAllocator(&info, &created), "create the memory allocator");
  allocator.reset(created, vmaDestroyAllocator);
}

void Device::submit(VkCommandBuffer commands, VkFence fence) {
  VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                    .commandBufferCount = 1,
                    .pCommandBuffers = &commands};
  std::scoped_lock lock(queueMutex);
  check(vk.QueueSubmit(queue, 1, &info, fence), "submit work");
}

} // namespace tuff::impl
