//===- Arena.h - Memory for the intermediate values of a call -------------===//
//
// It only grows, so calls that alternate between shapes settle at once. Blocks
// that one allocation cannot hold are spread over several.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_ARENA_H
#define TUFF_RUNTIME_SRC_ARENA_H

#include "Buffer.h"
#include "Frame.h"

#include <deque>

namespace tuff::impl {

class Arena {
public:
  explicit Arena(std::shared_ptr<Device> device) : device(std::move(device)) {}

  /// Sets the arena and the blocks of `frame`, given its symbols. Regions that
  /// were given out before are no longer valid.
  void place(const format::PlanT &plan, Frame &frame);

  /// The bytes that the last placing needed.
  uint64_t getSize() const { return size; }

private:
  std::shared_ptr<Device> device;
  std::deque<std::optional<Buffer>> pages;
  uint64_t size = 0;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_ARENA_H
