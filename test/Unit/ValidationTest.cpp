//===- ValidationTest.cpp - The validation layer is watching --------------===//
//
// The Vulkan loader silently skips a layer that it cannot find, and every test
// would then pass unchecked. This one plants a hazard, and expects to die of
// it.
//
//===----------------------------------------------------------------------===//

#include <gtest/gtest.h>
#include <vulkan/vulkan.h>

#include <bit>
#include <csignal>
#include <cstdlib>
#include <unistd.h>

namespace {

VkDevice openFirstDevice() {
  VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                   .apiVersion = VK_API_VERSION_1_2};
  VkInstanceCreateInfo instanceInfo = {
      .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
      .pApplicationInfo = &application};
  VkInstance instance = nullptr;
  if (vkCreateInstance(&instanceInfo, nullptr, &instance) != VK_SUCCESS)
    std::abort();
  uint32_t count = 1;
  VkPhysicalDevice physical = nullptr;
  vkEnumeratePhysicalDevices(instance, &count, &physical);

  float priority = 1;
  VkDeviceQueueCreateInfo queueInfo = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
      .queueCount = 1,
      .pQueuePriorities = &priority};
  VkDeviceCreateInfo deviceInfo = {.sType =
                                       VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                   .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = &queueInfo};
  VkDevice device = nullptr;
  vkCreateDevice(physical, &deviceInfo, nullptr, &device);
  return device;
}

VkBuffer makeBuffer(VkDevice device) {
  VkBufferCreateInfo bufferInfo = {.sType =
                                       VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                   .size = 256,
                                   .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VkBuffer buffer = nullptr;
  vkCreateBuffer(device, &bufferInfo, nullptr, &buffer);
  VkMemoryRequirements needs = {};
  vkGetBufferMemoryRequirements(device, buffer, &needs);
  VkMemoryAllocateInfo memoryInfo = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .allocationSize = needs.size,
      .memoryTypeIndex =
          static_cast<uint32_t>(std::countr_zero(needs.memoryTypeBits))};
  VkDeviceMemory memory = nullptr;
  vkAllocateMemory(device, &memoryInfo, nullptr, &memory);
  vkBindBufferMemory(device, buffer, memory, 0);
  return buffer;
}

VkCommandBuffer beginCommands(VkDevice device) {
  VkCommandPoolCreateInfo poolInfo = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
  VkCommandBufferAllocateInfo allocateInfo = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandBufferCount = 1};
  vkCreateCommandPool(device, &poolInfo, nullptr, &allocateInfo.commandPool);
  VkCommandBuffer commands = nullptr;
  vkAllocateCommandBuffers(device, &allocateInfo, &commands);
  VkCommandBufferBeginInfo beginInfo = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  vkBeginCommandBuffer(commands, &beginInfo);
  return commands;
}

void writeTwiceWithoutBarrier() {
  // The layer prints to standard output, but a death test reads the other.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  VkDevice device = openFirstDevice();
  VkBuffer buffer = makeBuffer(device);
  VkCommandBuffer commands = beginCommands(device);
  vkCmdFillBuffer(commands, buffer, 0, VK_WHOLE_SIZE, 1);
  vkCmdFillBuffer(commands, buffer, 0, VK_WHOLE_SIZE, 2);
}

TEST(ValidationDeathTest, MissingBarrierEndsTheProcess) {
  if (!std::getenv("VK_INSTANCE_LAYERS"))
    GTEST_SKIP() << "needs the settings of test/validation.env: use ctest";
  EXPECT_EXIT(writeTwiceWithoutBarrier(), testing::KilledBySignal(SIGTRAP),
              "WRITE.AFTER.WRITE");
}

} // namespace
