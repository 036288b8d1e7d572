//===- Commands.cpp - Command buffers that can be replayed ----------------===//

#include "Commands.h"

#include <algorithm>

namespace tuff::impl {

constexpr VkPipelineStageFlags kOwnStages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags kAnyAccess =
    VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

static void addBarrier(const Encoder &encoder, VkPipelineStageFlags from,
                       VkAccessFlags writes, VkPipelineStageFlags to,
                       VkAccessFlags accesses) {
  VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                          .srcAccessMask = writes,
                          .dstAccessMask = accesses};
  encoder.vk.CmdPipelineBarrier(encoder.handle, from, to, 0, 1, &barrier, 0,
                                nullptr, 0, nullptr);
}

void Encoder::separateKernels() const {
  addBarrier(*this, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
             VK_ACCESS_SHADER_WRITE_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
             VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
}

void Encoder::separate(bool hasTransfers) const {
  if (hasTransfers)
    separateAll();
  else
    separateKernels();
}

void Encoder::separateAll() const {
  addBarrier(*this, kOwnStages, VK_ACCESS_MEMORY_WRITE_BIT, kOwnStages,
             kAnyAccess);
}

void Encoder::acquire() const {
  addBarrier(*this, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
             VK_ACCESS_MEMORY_WRITE_BIT, kOwnStages, kAnyAccess);
}

void Encoder::release() const {
  addBarrier(*this, kOwnStages, VK_ACCESS_MEMORY_WRITE_BIT,
             VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
             kAnyAccess | VK_ACCESS_HOST_READ_BIT);
}

Commands::Commands(Device &device)
    : device(device),
      pool(device.getHandle(), device.vk.CreateCommandPool,
           device.vk.DestroyCommandPool,
           VkCommandPoolCreateInfo{
               .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
               .queueFamilyIndex = device.physical->queueFamily},
           "create a command pool") {}

void Commands::reset() {
  check(device.vk.ResetCommandPool(device.getHandle(), *pool, 0),
        "reset a command pool");
  count = 0;
  beginSlice();
  // The order of submissions alone does not make their writes visible.
  get().acquire();
}

void Commands::beginSlice() {
  if (count == slices.size()) {
    VkCommandBufferAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = *pool,
        .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
        .commandBufferCount = 1};
    VkCommandBuffer slice = VK_NULL_HANDLE;
    check(device.vk.AllocateCommandBuffers(device.getHandle(), &info, &slice),
          "allocate a command buffer");
    slices.push_back(slice);
  }
  // A call may be submitted again while it runs.
  VkCommandBufferBeginInfo info{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
      .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
  check(device.vk.BeginCommandBuffer(slices[count++], &info),
        "record commands");
  taken = 0;
}

void Commands::endSlice() const {
  check(device.vk.EndCommandBuffer(get().handle), "record commands");
}

/// The operations that take a device some tens of milliseconds.
static double getSliceWork(const PhysicalDevice &physical) {
  if (physical.computeUnits > 0)
    return 8e9 * physical.computeUnits;
  return physical.info.type == TUFF_DEVICE_DISCRETE ? 100e9 : 4e9;
}

Encoder Commands::reserve(double work) {
  constexpr double kMaxDispatches = 4096;
  double share =
      std::max(work / getSliceWork(*device.physical), 1 / kMaxDispatches);
  if (taken > 0 && taken + share > 1) {
    endSlice();
    beginSlice();
  }
  taken += share;
  return get();
}

uint64_t Commands::submit(const Points &points) {
  for (size_t index = 0; index < count; ++index) {
    Points own;
    if (index == 0)
      own.waits = points.waits;
    if (index + 1 == count)
      own.signals = points.signals;
    ticket = device.getQueue().submit(slices[index], own);
  }
  return ticket;
}

} // namespace tuff::impl
