//===- Buffer.cpp - Device memory for a tensor ----------------------------===//

#include "Buffer.h"

#include "Failure.h"
#include "Staging.h"

namespace tuff::impl {

static uint64_t getAllocationSize(const PhysicalDevice &device, uint64_t size) {
  auto check = [&](const char *name, uint64_t limit) {
    if (size > limit || getPaddedSize(size) > limit)
      fail(TUFF_ERROR_UNSUPPORTED, "a buffer of ", size,
           " bytes is beyond the ", name, " of ", device.info.name,
           ", which is ", limit);
  };
  check("maxMemoryAllocationSize",
        std::min<uint64_t>(device.maxAllocationSize, INT64_MAX));
  check("maxBufferSize", device.maxBufferSize);
  return getPaddedSize(size);
}

Buffer::Buffer(std::shared_ptr<Device> owner, uint64_t size)
    : device(std::move(owner)), size(size),
      allocation(std::in_place, device->getAllocator(),
                 getAllocationSize(*device->physical, size),
                 Allocation::Place::Device),
      vulkan{**allocation, device->getAllocator().usage, 0,
             getPaddedSize(size)} {}

Buffer::Buffer(std::shared_ptr<Device> owner, const tuff_vulkan_buffer &vulkan)
    : device(std::move(owner)), size(vulkan.size), vulkan(vulkan) {
  auto refuse = [](const auto &...cause) {
    fail(TUFF_ERROR_INVALID_ARGUMENT, "cannot wrap the buffer: ", cause...);
  };
  if (!vulkan.handle)
    refuse("its handle is null");
  if (~vulkan.usage & TUFF_VULKAN_BUFFER_USAGE)
    refuse("its usage needs STORAGE_BUFFER, TRANSFER_SRC and TRANSFER_DST");
  uint64_t alignment = std::max<uint64_t>(
      device->physical->getLimits().minStorageBufferOffsetAlignment, 16);
  if (vulkan.offset % alignment != 0)
    refuse("its offset, ", vulkan.offset, ", is no multiple of ", alignment);
  if (size != getPaddedSize(size))
    refuse("its size, ", size, ", is no positive multiple of 16");
  VkMemoryRequirements whole{};
  device->vk.GetBufferMemoryRequirements(device->getHandle(), vulkan.handle,
                                         &whole);
  if (vulkan.offset > whole.size || size > whole.size - vulkan.offset)
    refuse(size, " bytes at offset ", vulkan.offset, " pass its end");
}

Region Buffer::getRegion(uint64_t offset, uint64_t count) const {
  return {vulkan.handle, vulkan.offset + offset, count,
          (vulkan.usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) != 0};
}

void Buffer::checkRange(uint64_t offset, size_t count) const {
  if (offset > size || count > size - offset)
    fail(TUFF_ERROR_INVALID_ARGUMENT, count, " bytes at offset ", offset,
         " do not fit in a buffer of ", size, " bytes");
}

void Buffer::upload(uint64_t offset, const void *data, size_t count) {
  checkRange(offset, count);
  device->getStaging().upload({static_cast<const std::byte *>(data), count},
                              vulkan.handle, vulkan.offset + offset);
}

void Buffer::download(uint64_t offset, void *data, size_t count) const {
  checkRange(offset, count);
  device->getStaging().download(vulkan.handle, vulkan.offset + offset,
                                {static_cast<std::byte *>(data), count});
}

} // namespace tuff::impl
