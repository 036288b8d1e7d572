//===- Recording.cpp - Dispatches that are ready to replay ----------------===//

#include "Recording.h"

namespace tuff::impl {

Recording::Recording(Device &device, std::vector<Dispatch> resolved)
    : dispatches(std::move(resolved)), device(device), sets(dispatches.size()),
      commands(device) {
  if (!dispatches.empty())
    writeDescriptors();
  commands.record([&] {
    recordAll(commands);
    commands.releaseToHost();
  });
}

void Recording::writeDescriptors() {
  std::vector<VkDescriptorSetLayout> layouts;
  // A pool may not be empty, even if no kernel has a binding.
  VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
  for (const Dispatch &dispatch : dispatches) {
    layouts.push_back(*dispatch.pipeline->setLayout);
    size.descriptorCount += dispatch.buffers.size();
  }
  auto setCount = static_cast<uint32_t>(sets.size());
  VkDescriptorPoolCreateInfo poolInfo{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .maxSets = setCount,
      .poolSizeCount = 1,
      .pPoolSizes = &size};
  pool = {device.getHandle(), device.vk.CreateDescriptorPool,
          device.vk.DestroyDescriptorPool, poolInfo,
          "create a descriptor pool"};
  VkDescriptorSetAllocateInfo info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = *pool,
      .descriptorSetCount = setCount,
      .pSetLayouts = layouts.data()};
  check(
      device.vk.AllocateDescriptorSets(device.getHandle(), &info, sets.data()),
      "allocate descriptor sets");

  std::vector<VkWriteDescriptorSet> writes;
  for (size_t index = 0; index < dispatches.size(); ++index) {
    uint32_t binding = 0;
    for (const VkDescriptorBufferInfo &buffer : dispatches[index].buffers)
      writes.push_back({.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                        .dstSet = sets[index],
                        .dstBinding = binding++,
                        .descriptorCount = 1,
                        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                        .pBufferInfo = &buffer});
  }
  device.vk.UpdateDescriptorSets(device.getHandle(), writes.size(),
                                 writes.data(), 0, nullptr);
}

void Recording::recordAll(const Commands &other) const {
  for (size_t index = 0; index < dispatches.size(); ++index) {
    if (index > 0 && dispatches[index].barrier)
      other.separateKernels();
    recordOne(other, index);
  }
}

void Recording::recordOne(const Commands &other, size_t index) const {
  const DeviceFunctions &vk = device.vk;
  const Dispatch &dispatch = dispatches[index];
  VkPipelineLayout layout = *dispatch.pipeline->layout;
  vk.CmdBindPipeline(*other, VK_PIPELINE_BIND_POINT_COMPUTE,
                     *dispatch.pipeline->handle);
  vk.CmdBindDescriptorSets(*other, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1,
                           &sets[index], 0, nullptr);
  if (!dispatch.pushConstants.empty())
    vk.CmdPushConstants(*other, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                        dispatch.pushConstants.size() * sizeof(uint32_t),
                        dispatch.pushConstants.data());
  vk.CmdDispatch(*other, dispatch.grid[0], dispatch.grid[1], dispatch.grid[2]);
}

} // namespace tuff::impl
