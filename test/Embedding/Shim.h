//===- Shim.h - A Vulkan loader that fails on demand ----------------------===//
//
// The runtime opens this library in place of the loader. It passes every call
// on, counts them, and counts the objects that they make.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_TEST_EMBEDDING_SHIM_H
#define TUFF_TEST_EMBEDDING_SHIM_H

#include <atomic>
#include <vulkan/vulkan_core.h>

namespace tuff::test {

struct Shim {
  /// The calls that can fail are numbered from 0. Those in [first, last] do.
  std::atomic<int> calls = 0, first = -1, last = -1;
  std::atomic<VkResult> fault = VK_SUCCESS;
  /// The name of the first function that failed, or null.
  std::atomic<const char *> victim = nullptr;
  std::atomic<int> liveObjects = 0;
  /// What the last pipeline cache started with.
  std::atomic<size_t> cachedBytes = 0;
};

Shim &getShim();

/// Has the runtime open its devices through the shim, while it lives.
struct ShimInUse {
  ShimInUse();
  ~ShimInUse();
};

} // namespace tuff::test

#endif // TUFF_TEST_EMBEDDING_SHIM_H
