//===- Buffer.cpp - Device memory for a tensor ----------------------------===//

#include "Buffer.h"

#include "Failure.h"
#include "Staging.h"

namespace tuff::impl {

static uint64_t getAllocationSize(const PhysicalDevice &device, uint64_t size) {
  uint64_t limit = std::min<uint64_t>(device.maxAllocationSize, INT64_MAX);
  if (size > limit || getPaddedSize(size) > limit)
    fail(TUFF_ERROR_UNSUPPORTED, "a buffer of ", size,
         " bytes is beyond the maxMemoryAllocationSize of ", device.info.name,
         ", which is ", limit);
  return getPaddedSize(size);
}

Buffer::Buffer(std::shared_ptr<Device> owner, uint64_t size)
    : device(std::move(owner)), size(size),
      allocation(*device, getAllocationSize(*device->physical, size),
                 Allocation::Place::Device) {}

void Buffer::checkRange(uint64_t offset, size_t count) const {
  if (offset > size || count > size - offset)
    fail(TUFF_ERROR_INVALID_ARGUMENT, count, " bytes at offset ", offset,
         " do not fit in a buffer of ", size, " bytes");
}

void Buffer::upload(uint64_t offset, const void *data, size_t count) {
  checkRange(offset, count);
  device->getStaging().upload({static_cast<const std::byte *>(data), count},
                              getHandle(), offset);
}

void Buffer::download(uint64_t offset, void *data, size_t count) const {
  checkRange(offset, count);
  device->getStaging().download(getHandle(), offset,
                                {static_cast<std::byte *>(data), count});
}

} // namespace tuff::impl
