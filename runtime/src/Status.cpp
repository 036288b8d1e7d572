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
      memory(device, getSize(), Allocation::Place::Status) {}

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

} // namespace tuff::impl
