//===- Staging.cpp - Copies between the host and the device ---------------===//

#include "Staging.h"

#include <algorithm>

namespace tuff::impl {

/// Large enough that a submission's latency is small beside the copy.
constexpr size_t kPieceSize = size_t{16} << 20;

Staging::Staging(Device &device)
    : device(device),
      memory(device.getAllocator(), kPieceSize, Allocation::Place::Host),
      commands(device) {}

void Staging::upload(std::span<const std::byte> data, VkBuffer to,
                     uint64_t offset) {
  for (size_t done = 0; done < data.size(); done += kPieceSize) {
    size_t size = std::min(kPieceSize, data.size() - done);
    std::scoped_lock lock(mutex);
    memory.write(&data[done], size);
    copy(*memory, to, {.dstOffset = offset + done, .size = size});
  }
}

void Staging::download(VkBuffer from, uint64_t offset,
                       std::span<std::byte> data) {
  for (size_t done = 0; done < data.size(); done += kPieceSize) {
    size_t size = std::min(kPieceSize, data.size() - done);
    std::scoped_lock lock(mutex);
    copy(from, *memory, {.srcOffset = offset + done, .size = size});
    memory.read(&data[done], size);
  }
}

void Staging::copy(VkBuffer from, VkBuffer to, const VkBufferCopy &region) {
  commands.record([&] {
    device.vk.CmdCopyBuffer(commands.get().handle, from, to, 1, &region);
  });
  commands.run();
}

} // namespace tuff::impl
