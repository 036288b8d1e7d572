//===- Commands.h - A command buffer that can be replayed -----------------===//
//
// Each has its own pool and fence, so threads share nothing but the queue.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_COMMANDS_H
#define TUFF_RUNTIME_SRC_COMMANDS_H

#include "Device.h"

namespace tuff::impl {

class Commands {
public:
  explicit Commands(Device &device);

  /// Replaces the commands with those that `write` records. They come after all
  /// work that was submitted before them.
  template <typename Write>
  void record(Write write) {
    begin();
    write();
    check(device.vk.EndCommandBuffer(handle), "record commands");
  }

  /// Records a barrier between the kernels before it and those after.
  void separateKernels() const;
  /// Does the same for kernels and transfers alike.
  void separateAll() const;
  /// Records a barrier between the writes before it and reads by the host.
  void releaseToHost() const;

  /// Submits the commands, and waits until they are done.
  void run();

  VkCommandBuffer operator*() const { return handle; }

private:
  void begin();
  void addBarrier(VkPipelineStageFlags from, VkAccessFlags writes,
                  VkPipelineStageFlags to, VkAccessFlags accesses) const;

  Device &device;
  Owned<VkCommandPool> pool;
  Owned<VkFence> fence;
  VkCommandBuffer handle = VK_NULL_HANDLE;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_COMMANDS_H
