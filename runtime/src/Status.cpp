//===- Status.cpp - Where kernels report bad indices ----------------------===//
//
// Slots lie as far apart as bindings must be aligned.
//
//===----------------------------------------------------------------------===//

#include "Status.h"

#include "Failure.h"

#include <algorithm>

namespace tuff::impl {

static constexpr size_t kSlotWords = format::kAlignment / sizeof(uint32_t);

Status::Status(const Device &device, std::span<const std::string> messages)
    : messages(messages), words(messages.size() * kSlotWords),
      memory(device.getAllocator(), getSize(), Allocation::Place::Status) {}

void Status::clear() {
  std::ranges::fill(words, 0);
  memory.write(words.data(), getSize());
}

void Status::check() {
  memory.read(words.data(), getSize());
  for (size_t slot = 0; slot < messages.size(); ++slot)
    if (words[slot * kSlotWords] != 0)
      fail(TUFF_ERROR_INDEX, messages[slot]);
}

void Status::recordClear(const Encoder &encoder) const {
  encoder.vk.CmdFillBuffer(encoder.handle, *memory, 0, getSize(), 0);
}

void Status::recordCopy(const Encoder &encoder, const Region &target) const {
  for (size_t slot = 0; slot < messages.size(); ++slot) {
    VkBufferCopy copy{slot * format::kAlignment,
                      target.offset + slot * sizeof(uint32_t),
                      sizeof(uint32_t)};
    encoder.vk.CmdCopyBuffer(encoder.handle, *memory, target.buffer, 1, &copy);
  }
}

void checkStatusCopy(std::span<const std::string> messages,
                     std::span<const uint8_t> copy) {
  size_t size = messages.size() * sizeof(uint32_t);
  if (copy.size() < size)
    fail(TUFF_ERROR_INVALID_ARGUMENT, "the status has ", size,
         " bytes, but got ", copy.size());
  for (size_t byte = 0; byte < size; ++byte)
    if (copy[byte] != 0)
      fail(TUFF_ERROR_INDEX, messages[byte / sizeof(uint32_t)]);
}

} // namespace tuff::impl
