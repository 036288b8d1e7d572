//===- Commands.cpp - A command buffer that can be replayed ---------------===//

#include "Commands.h"

namespace tuff::impl {

Commands::Commands(Device &device)
    : device(device),
      pool(device.getHandle(), device.vk.CreateCommandPool,
           device.vk.DestroyCommandPool,
           VkCommandPoolCreateInfo{
               .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
               .queueFamilyIndex = device.physical->queueFamily},
           "create a command pool"),
      fence(device.getHandle(), device.vk.CreateFence, device.vk.DestroyFence,
            VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO},
            "create a fence") {
  VkCommandBufferAllocateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = *pool,
      .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
      .commandBufferCount = 1};
  check(device.vk.AllocateCommandBuffers(device.getHandle(), &info, &handle),
        "allocate a command buffer");
}

void Commands::begin() {
  check(device.vk.ResetCommandPool(device.getHandle(), *pool, 0),
        "reset a command pool");
  VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(device.vk.BeginCommandBuffer(handle, &info), "record commands");
  // The order of submissions alone does not make their writes visible.
  separateAll();
}

void Commands::separateAll() const {
  constexpr VkPipelineStageFlags kStages =
      VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
  addBarrier(kStages, VK_ACCESS_MEMORY_WRITE_BIT, kStages,
             VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
}

void Commands::separateKernels() const {
  addBarrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
             VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
             VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
}

void Commands::releaseToHost() const {
  addBarrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT |
                 VK_PIPELINE_STAGE_TRANSFER_BIT,
             VK_ACCESS_MEMORY_WRITE_BIT, VK_PIPELINE_STAGE_HOST_BIT,
             VK_ACCESS_HOST_READ_BIT);
}

void Commands::addBarrier(VkPipelineStageFlags from, VkAccessFlags writes,
                          VkPipelineStageFlags to,
                          VkAccessFlags accesses) const {
  VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                          .srcAccessMask = writes,
                          .dstAccessMask = accesses};
  device.vk.CmdPipelineBarrier(handle, from, to, 0, 1, &barrier, 0, nullptr, 0,
                               nullptr);
}

void Commands::run() {
  check(device.vk.ResetFences(device.getHandle(), 1, &*fence), "reset a fence");
  device.submit(handle, *fence);
  check(device.vk.WaitForFences(device.getHandle(), 1, &*fence, VK_TRUE,
                                UINT64_MAX),
        "finish the submitted work");
}

} // namespace tuff::impl
