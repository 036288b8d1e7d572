//===- App.cpp - An app's own Vulkan objects ------------------------------===//

#include "App.h"

#define MUST(call) EXPECT_EQ(call, VK_SUCCESS)

namespace tuff::test {

App::App() {
  tuff_vulkan_physical_device &physical = vulkan.physical;
  physical = {vkGetInstanceProcAddr, nullptr, VK_API_VERSION_1_2};
  VkApplicationInfo app{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                        .apiVersion = physical.api_version};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                            .pApplicationInfo = &app};
  MUST(vkCreateInstance(&info, nullptr, &physical.instance));
  VkPhysicalDevice all[16];
  uint32_t count = std::size(all);
  MUST(vkEnumeratePhysicalDevices(physical.instance, &count, all));
  std::string wanted = openDevice().info().name;
  for (VkPhysicalDevice each : std::span(all, count)) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(each, &properties);
    if (wanted == properties.deviceName)
      physical.handle = each;
  }
  vulkan.queue_family = needs.emplace(physical).queueFamily();
}

App::~App() {
  for (const auto &cleanUp : cleanUps)
    cleanUp();
  vkDestroyDevice(vulkan.handle, nullptr);
  vkDestroyInstance(vulkan.physical.instance, nullptr);
}

void App::create(const void *features,
                 std::span<const char *const> extensions) {
  queueInfo = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
               .queueFamilyIndex = vulkan.queue_family,
               .queueCount = 1,
               .pQueuePriorities = &priority};
  deviceInfo = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                .pNext = features,
                .queueCreateInfoCount = 1,
                .pQueueCreateInfos = &queueInfo,
                .enabledExtensionCount =
                    static_cast<uint32_t>(extensions.size()),
                .ppEnabledExtensionNames = extensions.data()};
  vulkan.create_info = &deviceInfo;
  MUST(vkCreateDevice(vulkan.physical.handle, &deviceInfo, nullptr,
                      &vulkan.handle));
  vkGetDeviceQueue(vulkan.handle, vulkan.queue_family, 0, &vulkan.queue);
}

runtime::Device App::adoptWithAll() {
  create(&needs->features(), needs->extensions());
  return runtime::adopt(vulkan);
}

VkBuffer App::createBuffer() {
  VkDevice device = vulkan.handle;
  VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                          .size = 4096,
                          .usage = TUFF_VULKAN_BUFFER_USAGE};
  VkBuffer buffer{};
  MUST(vkCreateBuffer(device, &info, nullptr, &buffer));
  VkMemoryRequirements required;
  vkGetBufferMemoryRequirements(device, buffer, &required);
  VkPhysicalDeviceMemoryProperties kinds;
  vkGetPhysicalDeviceMemoryProperties(vulkan.physical.handle, &kinds);
  VkMemoryAllocateInfo wanted{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                              .allocationSize = required.size};
  while (!(required.memoryTypeBits >> wanted.memoryTypeIndex & 1) ||
         !(kinds.memoryTypes[wanted.memoryTypeIndex].propertyFlags &
           VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
    ++wanted.memoryTypeIndex;
  VkDeviceMemory block{};
  void *mapped = nullptr;
  MUST(vkAllocateMemory(device, &wanted, nullptr, &block));
  MUST(vkBindBufferMemory(device, buffer, block, 0));
  MUST(vkMapMemory(device, block, 0, info.size, 0, &mapped));
  memory = {static_cast<int32_t *>(mapped), info.size / 4};
  std::ranges::fill(memory, -1);
  cleanUps.emplace_back([=] {
    vkDestroyBuffer(device, buffer, nullptr);
    vkFreeMemory(device, block, nullptr);
  });
  return buffer;
}

VkSemaphore App::createSemaphore() {
  VkSemaphoreTypeCreateInfo type{
      .sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type};
  VkSemaphore semaphore{};
  MUST(vkCreateSemaphore(vulkan.handle, &info, nullptr, &semaphore));
  cleanUps.emplace_back(
      [=, this] { vkDestroySemaphore(vulkan.handle, semaphore, nullptr); });
  return semaphore;
}

void App::runCommands(const std::function<void(VkCommandBuffer)> &write) {
  VkCommandPoolCreateInfo poolInfo{
      .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
      .queueFamilyIndex = vulkan.queue_family};
  VkCommandBufferAllocateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandBufferCount = 1};
  MUST(vkCreateCommandPool(vulkan.handle, &poolInfo, nullptr,
                           &info.commandPool));
  VkCommandBuffer commands{};
  MUST(vkAllocateCommandBuffers(vulkan.handle, &info, &commands));
  VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  MUST(vkBeginCommandBuffer(commands, &begin));
  write(commands);
  MUST(vkEndCommandBuffer(commands));
  VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                      .commandBufferCount = 1,
                      .pCommandBuffers = &commands};
  MUST(vkQueueSubmit(vulkan.queue, 1, &submit, VK_NULL_HANDLE));
  MUST(vkQueueWaitIdle(vulkan.queue));
  vkDestroyCommandPool(vulkan.handle, info.commandPool, nullptr);
}

} // namespace tuff::test
