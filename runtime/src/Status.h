//===- Status.h - Where kernels report bad indices ------------------------===//
//
// A little host memory that kernels write only on failure, so a call that
// succeeds pays for no transfer.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_STATUS_H
#define TUFF_RUNTIME_SRC_STATUS_H

#include "Commands.h"
#include "Frame.h"

#include <span>
#include <string>

namespace tuff::impl {

/// Fails with the message of the first word of `copy` that is set.
void checkStatusCopy(std::span<const std::string> messages,
                     std::span<const uint8_t> copy);

class Status {
public:
  /// Has one slot for each of `messages`, which must outlive it.
  Status(const Device &device, std::span<const std::string> messages);

  Region getRegion() const { return {*memory, 0, getSize()}; }
  void clear();
  /// Fails with the message of the first slot that is set.
  void check();

  /// Record the clearing, and a copy of one word for each slot to `target`.
  void recordClear(const Encoder &encoder) const;
  void recordCopy(const Encoder &encoder, const Region &target) const;

private:
  size_t getSize() const { return words.size() * sizeof(uint32_t); }

  std::span<const std::string> messages;
  std::vector<uint32_t> words;
  Allocation memory;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_STATUS_H
