//===- Allocator.cpp - A device's memory ----------------------------------===//

#include "Allocator.h"

#include "Failure.h"
#include "tuff/runtime_vulkan.h"

#include <algorithm>
#include <vk_mem_alloc.h>

namespace tuff::impl {

// The library calls every failure to get memory "out of device memory". So it
// is given functions that note the driver's own answer.
static thread_local struct {
  const DeviceFunctions *vk;
  VkResult cause;
} attempt;

template <auto Function, typename... Args>
static VkResult VKAPI_CALL noteCause(Args... args) {
  VkResult result = (attempt.vk->*Function)(args...);
  if (result != VK_SUCCESS)
    attempt.cause = result;
  return result;
}

Allocator::Allocator(const PhysicalDevice &physical, VkDevice device,
                     const DeviceFunctions &vk)
    : usage(TUFF_VULKAN_BUFFER_USAGE |
            VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT *
                physical.features.deviceAddresses),
      vk(vk) {
  const Instance &instance = *physical.instance;
  VmaVulkanFunctions functions{
      .vkGetInstanceProcAddr = instance.GetInstanceProcAddr,
      .vkGetDeviceProcAddr = instance.GetDeviceProcAddr,
      .vkAllocateMemory = noteCause<&DeviceFunctions::AllocateMemory>,
      .vkMapMemory = noteCause<&DeviceFunctions::MapMemory>};
  VmaAllocatorCreateInfo info{.physicalDevice = physical.handle,
                              .device = device,
                              .pVulkanFunctions = &functions,
                              .instance = instance.handle,
                              .vulkanApiVersion = kOldestVersion};
  if (physical.features.deviceAddresses)
    info.flags = VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT;
  check(vmaCreateAllocator(&info, &handle), "create the memory allocator");
}

Allocator::~Allocator() { vmaDestroyAllocator(handle); }

void Allocator::getStats(tuff_device_stats &out) const {
  VmaBudget heaps[VK_MAX_MEMORY_HEAPS] = {};
  vmaGetHeapBudgets(handle, heaps);
  std::scoped_lock lock(mutex);
  out = stats;
  for (const VmaBudget &heap : heaps)
    out.reserved_bytes += heap.statistics.blockBytes;
}

Allocation::Allocation(Allocator &allocator, uint64_t size, Place place)
    : allocator(allocator), size(size),
      total(place == Place::Device ? allocator.stats.device_bytes
                                   : allocator.stats.host_bytes) {
  VkBufferCreateInfo bufferInfo{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = size,
                                .usage = allocator.usage};
  VmaAllocationCreateInfo memoryInfo{};
  if (place == Place::Device) {
    memoryInfo.requiredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  } else {
    // Random access asks for cached memory, without which reading is very slow.
    memoryInfo.usage = VMA_MEMORY_USAGE_AUTO_PREFER_HOST;
    memoryInfo.flags = VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT |
                       VMA_ALLOCATION_CREATE_MAPPED_BIT;
  }
  if (place == Place::Host) {
    bufferInfo.usage =
        VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    memoryInfo.flags |= VMA_ALLOCATION_CREATE_DEDICATED_MEMORY_BIT;
  }
  // A tensor that starts on a cache line is read in the fewest transactions.
  constexpr VkDeviceSize kAlignment = 256;
  attempt = {&allocator.vk, VK_SUCCESS};
  VkResult result =
      vmaCreateBufferWithAlignment(allocator.handle, &bufferInfo, &memoryInfo,
                                   kAlignment, &buffer, &memory, nullptr);
  if (result != VK_SUCCESS)
    check(attempt.cause != VK_SUCCESS ? attempt.cause : result,
          concat("allocate ", size, " bytes").c_str());

  std::scoped_lock lock(allocator.mutex);
  tuff_device_stats &stats = allocator.stats;
  total += size;
  ++stats.allocation_count;
  stats.peak_device_bytes =
      std::max(stats.peak_device_bytes, stats.device_bytes);
}

Allocation::~Allocation() {
  vmaDestroyBuffer(allocator.handle, buffer, memory);
  std::scoped_lock lock(allocator.mutex);
  total -= size;
}

// The memory stays mapped, so these ask nothing of vkMapMemory.

void Allocation::write(const void *data, size_t count) {
  check(vmaCopyMemoryToAllocation(allocator.handle, data, memory, 0, count),
        "write to staging memory");
}

void Allocation::read(void *data, size_t count) const {
  check(vmaCopyAllocationToMemory(allocator.handle, memory, 0, data, count),
        "read from staging memory");
}

} // namespace tuff::impl
