//===- Recording.h - Dispatches that are ready to replay ------------------===//

#ifndef TUFF_RUNTIME_SRC_RECORDING_H
#define TUFF_RUNTIME_SRC_RECORDING_H

#include "Commands.h"
#include "Dispatch.h"

namespace tuff::impl {

/// Valid for as long as the pipelines and buffers of its dispatches.
class Recording {
public:
  /// The dispatches' pipelines are compiled.
  Recording(Device &device, std::vector<Dispatch> dispatches);

  /// Record every dispatch with its barrier, or one without, into `other`.
  void recordAll(Commands &other) const;
  void recordAll(const Encoder &other) const;
  void recordOne(const Encoder &other, size_t index) const;

  Commands &getCommands() { return commands; }

  const std::vector<Dispatch> dispatches;
  const bool hasTransfers;

private:
  void writeDescriptors();
  /// Whether the stage that starts at `index`, or the one before, has a
  /// transfer. A barrier that orders those takes an H200 2 µs longer.
  bool isBesideTransfer(size_t index) const;
  void recordAfterBarrier(const Encoder &other, size_t index) const;

  Device &device;
  Owned<VkDescriptorPool> pool;
  /// One for each dispatch, and null for a transfer. The iterations of a loop
  /// share theirs.
  std::vector<VkDescriptorSet> sets;
  Commands commands;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_RECORDING_H
