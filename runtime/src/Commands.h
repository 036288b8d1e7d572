//===- Commands.h - Command buffers that can be replayed ------------------===//
//
// Each has its own pool, so threads share nothing but the queue. Long work is
// cut into slices, each a submission, so that none meets a driver's watchdog.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_COMMANDS_H
#define TUFF_RUNTIME_SRC_COMMANDS_H

#include "Device.h"

namespace tuff::impl {

/// A command buffer that is being recorded, the runtime's or the app's.
struct Encoder {
  /// Records a barrier between the kernels before it and those after.
  void separateKernels() const;
  /// Does the same for kernels and transfers alike.
  void separateAll() const;
  /// The lighter of the two that will do.
  void separate(bool hasTransfers) const;
  /// Record the barriers after any earlier work, and before any later work or a
  /// read by the host.
  void acquire() const;
  void release() const;

  const DeviceFunctions &vk;
  VkCommandBuffer handle;
};

class Commands {
public:
  explicit Commands(Device &device);
  ~Commands() { device.getQueue().drain(ticket); }

  /// Replaces the commands, which are not running, with those that `write`
  /// records. They come after all work that was submitted before them.
  template <typename Write>
  void record(Write write) {
    reset();
    write();
    get().release();
    endSlice();
  }

  /// The slice that is being recorded.
  Encoder get() const { return {device.vk, slices[count - 1]}; }
  /// The same, unless `work` more operations would make that too long.
  Encoder reserve(double work);
  size_t getSliceCount() const { return count; }

  /// Returns the ticket of the last slice.
  uint64_t submit(const Points &points);
  /// Submits the commands, and waits until they are done.
  void run() { device.getQueue().wait(submit({})); }

private:
  void reset();
  void beginSlice();
  void endSlice() const;

  Device &device;
  Owned<VkCommandPool> pool;
  /// The first `count` are in use.
  std::vector<VkCommandBuffer> slices;
  size_t count = 0;
  /// The share of the last slice that is taken.
  double taken = 0;
  uint64_t ticket = 0;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_COMMANDS_H
