//===- Recording.h - Dispatches that are ready to replay ------------------===//

#ifndef TUFF_RUNTIME_SRC_RECORDING_H
#define TUFF_RUNTIME_SRC_RECORDING_H

#include "Commands.h"
#include "Dispatch.h"

namespace tuff::impl {

/// Valid for as long as the pipelines and buffers of its dispatches.
class Recording {
public:
  Recording(Device &device, std::vector<Dispatch> dispatches);

  void run() { commands.run(); }

  /// Record every dispatch with its barrier, or one without, into `other`.
  void recordAll(const Commands &other) const;
  void recordOne(const Commands &other, size_t index) const;

  /// Records a barrier that suits these dispatches into `other`.
  void separate(const Commands &other) const;

  const std::vector<Dispatch> dispatches;
  const bool hasTransfers;

private:
  void writeDescriptors();

  Device &device;
  Owned<VkDescriptorPool> pool;
  /// One for each dispatch, and null for a transfer. The iterations of a loop
  /// share theirs.
  std::vector<VkDescriptorSet> sets;
  Commands commands;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_RECORDING_H
