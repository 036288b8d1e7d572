//===- Allocation.cpp - A VkBuffer and its memory -------------------------===//

#include "Allocation.h"

#include "Failure.h"

#include <vk_mem_alloc.h>

namespace tuff::impl {

Allocation::Allocation(const Device &device, uint64_t size, Place place)
    : allocator(device.getAllocator()) {
  VkBufferCreateInfo bufferInfo{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = size,
                                .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                         VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VmaAllocationCreateInfo memoryInfo{};
  if (place != Place::Host) {
    bufferInfo.usage |= VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
    if (device.physical->features.deviceAddresses)
      bufferInfo.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  }
  if (place == Place::Device) {
    memoryInfo.requiredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  } else {
    // Random access asks for cached memory, without which reading is very slow.
    memoryInfo.usage = VMA_MEMORY_USAGE_AUTO_PREFER_HOST;
    memoryInfo.flags = VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT |
                       VMA_ALLOCATION_CREATE_MAPPED_BIT;
    if (place == Place::Host)
      memoryInfo.flags |= VMA_ALLOCATION_CREATE_DEDICATED_MEMORY_BIT;
  }
  // A tensor that starts on a cache line is read in the fewest transactions.
  constexpr VkDeviceSize kAlignment = 256;
  VkResult result =
      vmaCreateBufferWithAlignment(allocator, &bufferInfo, &memoryInfo,
                                   kAlignment, &buffer, &memory, nullptr);
  if (result != VK_SUCCESS)
    check(result, concat("allocate ", size, " bytes").c_str());
}

Allocation::~Allocation() { vmaDestroyBuffer(allocator, buffer, memory); }

void Allocation::write(const void *data, size_t size) {
  check(vmaCopyMemoryToAllocation(allocator, data, memory, 0, size),
        "write to staging memory");
}

void Allocation::read(void *data, size_t size) const {
  check(vmaCopyAllocationToMemory(allocator, memory, 0, data, size),
        "read from staging memory");
}

} // namespace tuff::impl
