//===- Device.cpp - An open device ----------------------------------------===//

#include "Device.h"

#include "Staging.h"

#include <cstdlib>

namespace tuff::impl {

std::shared_ptr<const PhysicalDevice>
borrowPhysicalDevice(const tuff_vulkan_physical_device &vulkan,
                     const FeatureChain *enabled, uint32_t family) {
  auto physical = std::make_shared<const PhysicalDevice>(
      std::make_shared<const Instance>(vulkan.get_instance_proc_addr,
                                       vulkan.instance, vulkan.api_version),
      vulkan.handle, enabled, family);
  if (physical->info.unusable_reason)
    fail(TUFF_ERROR_UNSUPPORTED, "cannot use ", physical->info.name, ": ",
         physical->info.unusable_reason);
  return physical;
}

static std::shared_ptr<const PhysicalDevice>
describeAdopted(const tuff_vulkan_device &vulkan) {
  FeatureChain enabled;
  enabled.read(*vulkan.create_info);
  if (!enabled.core12.timelineSemaphore)
    fail(TUFF_ERROR_UNSUPPORTED,
         "the device was created without the feature 'timelineSemaphore'");
  // Kernels store narrow types with atomics of that scope.
  if (enabled.core12.vulkanMemoryModel &&
      !enabled.core12.vulkanMemoryModelDeviceScope)
    fail(TUFF_ERROR_UNSUPPORTED,
         "the device was created with 'vulkanMemoryModel', so it needs the "
         "feature 'vulkanMemoryModelDeviceScope' too");
  return borrowPhysicalDevice(vulkan.physical, &enabled, vulkan.queue_family);
}

Device::Device(std::shared_ptr<const PhysicalDevice> chosen)
    : physical(std::move(chosen)) {
  createHandle();
  tuff_vulkan_device vulkan{.handle = getHandle()};
  vk.GetDeviceQueue(getHandle(), physical->queueFamily, 0, &vulkan.queue);
  start(vulkan);
}

Device::Device(const tuff_vulkan_device &vulkan)
    : physical(describeAdopted(vulkan)),
      handle(vulkan.handle, [](VkDevice) {}) {
  vk.load(*physical->instance, getHandle());
  start(vulkan);
}

Device::~Device() = default;

void Device::createHandle() {
  FeatureChain wanted;
  wanted.request(physical->features, physical->getVersion());
  const char *robust = std::getenv("TUFF_ROBUST_ACCESS");
  wanted.head.features.robustBufferAccess =
      robust && std::string_view(robust) == "1";

  float priority = 1;
  VkDeviceQueueCreateInfo queueInfo{
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
      .queueFamilyIndex = physical->queueFamily,
      .queueCount = 1,
      .pQueuePriorities = &priority};
  VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                          .pNext = &wanted.head,
                          .queueCreateInfoCount = 1,
                          .pQueueCreateInfos = &queueInfo,
                          .enabledExtensionCount =
                              static_cast<uint32_t>(wanted.extensions.size()),
                          .ppEnabledExtensionNames = wanted.extensions.data()};

  const Instance &instance = *physical->instance;
  VkDevice created = VK_NULL_HANDLE;
  check(instance.CreateDevice(physical->handle, &info, nullptr, &created),
        "open the device");
  vk.load(instance, created);
  handle.reset(created,
               [this](VkDevice device) { vk.DestroyDevice(device, nullptr); });
}

void Device::start(const tuff_vulkan_device &vulkan) {
  setCacheDir(std::getenv("TUFF_PIPELINE_CACHE"));
  allocator = std::make_unique<Allocator>(*physical, getHandle(), vk);
  queue = std::make_unique<Queue>(vk, vulkan);
  staging = std::make_unique<Staging>(*this);
}

tuff_device_stats Device::getStats() const {
  tuff_device_stats stats{};
  allocator->getStats(stats);
  stats.pipeline_count = pipelineCount;
  stats.recording_count = recordingCount;
  stats.submission_count = queue->getSubmissionCount();
  return stats;
}

std::string Device::getCacheDir() const {
  std::scoped_lock lock(mutex);
  return cacheDir;
}

void Device::setCacheDir(const char *path) {
  std::scoped_lock lock(mutex);
  cacheDir = path ? path : "";
}

} // namespace tuff::impl
