//===- Queue.h - A device's one queue -------------------------------------===//
//
// Each submission sets a timeline semaphore to its number, its ticket. Any
// thread may submit and wait.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_QUEUE_H
#define TUFF_RUNTIME_SRC_QUEUE_H

#include "Vulkan.h"
#include "tuff/runtime_vulkan.h"

#include <atomic>
#include <mutex>
#include <span>

namespace tuff::impl {

/// The app's semaphores before and after some work.
struct Points {
  std::span<const tuff_vulkan_point> waits, signals;
};

class Queue {
public:
  /// Takes the device, the queue and its lock from `vulkan`.
  Queue(const DeviceFunctions &vk, const tuff_vulkan_device &vulkan);
  ~Queue() { drain(last); }

  /// Returns the ticket. `commands` may be null.
  uint64_t submit(VkCommandBuffer commands, const Points &points);

  bool isDone(uint64_t ticket);
  /// Even if this fails, the device is done with that submission's objects.
  void wait(uint64_t ticket);
  /// Waits where a failure has nowhere to go.
  void drain(uint64_t ticket) noexcept;

  uint64_t getSubmissionCount() const { return last; }

private:
  VkResult tryToWait(uint64_t ticket) noexcept;
  VkResult noteLoss(VkResult result);

  const DeviceFunctions &vk;
  const tuff_vulkan_device vulkan;
  Owned<VkSemaphore> timeline;
  /// The last ticket that was given out, and one that is known to be done.
  std::atomic<uint64_t> last = 0, finished = 0;
  /// Some drivers report a loss only once, and then hang.
  std::atomic<bool> isLost = false;

  std::mutex mutex;
  /// Kept between submissions, so that those allocate nothing.
  std::vector<VkSemaphore> semaphores;
  std::vector<uint64_t> values;
  std::vector<VkPipelineStageFlags> stages;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_QUEUE_H
