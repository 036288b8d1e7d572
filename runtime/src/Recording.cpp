//===- Recording.cpp - Dispatches that are ready to replay ----------------===//

#include "Recording.h"

#include <map>

namespace tuff::impl {

Recording::Recording(Device &device, std::vector<Dispatch> resolved)
    : dispatches(std::move(resolved)),
      hasTransfers(
          std::ranges::count(dispatches, nullptr, &Dispatch::pipeline) > 0),
      device(device), sets(dispatches.size()), commands(device) {
  writeDescriptors();
  commands.record([&] { recordAll(commands); });
  ++device.recordingCount;
}

void Recording::writeDescriptors() {
  std::vector<VkDescriptorSetLayout> layouts;
  // A pool may not be empty, even if no kernel has a binding.
  VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
  auto isLess = [](const Dispatch *a, const Dispatch *b) {
    return std::tie(a->pipeline, a->buffers) <
           std::tie(b->pipeline, b->buffers);
  };
  std::map<const Dispatch *, size_t, decltype(isLess)> numbers;
  for (const Dispatch &dispatch : dispatches) {
    if (!dispatch.pipeline ||
        !numbers.emplace(&dispatch, layouts.size()).second)
      continue;
    layouts.push_back(*dispatch.pipeline->setLayout);
    size.descriptorCount += dispatch.buffers.size();
  }
  if (layouts.empty())
    return;
  std::vector<VkDescriptorSet> distinct(layouts.size());
  auto setCount = static_cast<uint32_t>(distinct.size());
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
  check(device.vk.AllocateDescriptorSets(device.getHandle(), &info,
                                         distinct.data()),
        "allocate descriptor sets");

  for (size_t index = 0; index < dispatches.size(); ++index)
    if (dispatches[index].pipeline)
      sets[index] = distinct[numbers.at(&dispatches[index])];

  std::vector<VkWriteDescriptorSet> writes;
  std::deque<VkDescriptorBufferInfo> ranges;
  for (auto [dispatch, number] : numbers) {
    uint32_t binding = 0;
    for (const Region &region : dispatch->buffers)
      writes.push_back(
          {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
           .dstSet = distinct[number],
           .dstBinding = binding++,
           .descriptorCount = 1,
           .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
           .pBufferInfo = &ranges.emplace_back(VkDescriptorBufferInfo{
               region.buffer, region.offset, region.size})});
  }
  device.vk.UpdateDescriptorSets(device.getHandle(), writes.size(),
                                 writes.data(), 0, nullptr);
}

bool Recording::isBesideTransfer(size_t index) const {
  if (!hasTransfers)
    return false;
  size_t begin = index, end = index + 1;
  while (begin > 0 && (begin == index || !dispatches[begin].barrier))
    --begin;
  while (end < dispatches.size() && !dispatches[end].barrier)
    ++end;
  return std::ranges::count(std::span(dispatches).subspan(begin, end - begin),
                            nullptr, &Dispatch::pipeline) > 0;
}

void Recording::recordAfterBarrier(const Encoder &other, size_t index) const {
  if (dispatches[index].barrier)
    other.separate(isBesideTransfer(index));
  recordOne(other, index);
}

void Recording::recordAll(Commands &other) const {
  for (size_t index = 0; index < dispatches.size(); ++index)
    recordAfterBarrier(other.reserve(dispatches[index].estimateWork()), index);
}

void Recording::recordAll(const Encoder &other) const {
  for (size_t index = 0; index < dispatches.size(); ++index)
    recordAfterBarrier(other, index);
}

static void recordTransfer(const DeviceFunctions &vk, VkCommandBuffer commands,
                           const Dispatch &transfer) {
  const Region &source = transfer.buffers.front(),
               &target = transfer.buffers.back();
  VkBufferCopy copy{source.offset, target.offset, target.size};
  if (transfer.words.empty())
    vk.CmdCopyBuffer(commands, source.buffer, target.buffer, 1, &copy);
  else
    vk.CmdUpdateBuffer(commands, target.buffer, target.offset,
                       transfer.words.size() * sizeof(uint32_t),
                       transfer.words.data());
}

void Recording::recordOne(const Encoder &other, size_t index) const {
  const DeviceFunctions &vk = device.vk;
  const Dispatch &dispatch = dispatches[index];
  if (!dispatch.pipeline)
    return recordTransfer(vk, other.handle, dispatch);
  VkPipelineLayout layout = *dispatch.pipeline->layout;
  vk.CmdBindPipeline(other.handle, VK_PIPELINE_BIND_POINT_COMPUTE,
                     *dispatch.pipeline->handle);
  vk.CmdBindDescriptorSets(other.handle, VK_PIPELINE_BIND_POINT_COMPUTE, layout,
                           0, 1, &sets[index], 0, nullptr);
  if (!dispatch.words.empty())
    vk.CmdPushConstants(other.handle, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                        dispatch.words.size() * sizeof(uint32_t),
                        dispatch.words.data());
  vk.CmdDispatch(other.handle, dispatch.grid[0], dispatch.grid[1],
                 dispatch.grid[2]);
}

} // namespace tuff::impl
