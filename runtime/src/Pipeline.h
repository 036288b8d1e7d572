//===- Pipeline.h - A kernel that the driver has compiled -----------------===//

#ifndef TUFF_RUNTIME_SRC_PIPELINE_H
#define TUFF_RUNTIME_SRC_PIPELINE_H

#include "Device.h"

namespace tuff::format {
struct KernelT;
}

namespace tuff::impl {

struct Statistic {
  std::string name;
  double value;
};

/// Any thread may use it.
class Pipeline {
public:
  Pipeline(const Device &device, const format::KernelT &kernel)
      : device(device), kernel(kernel) {}

  /// Sets the three handles, unless they are set. `cache` may be null. Returns
  /// whether it did.
  bool compile(VkPipelineCache cache);
  bool isCompiled() const { return compiled; }

  /// Returns what the driver reports about the machine code, if anything.
  const std::vector<Statistic> &getStatistics();

  const Device &device;
  const format::KernelT &kernel;
  Owned<VkDescriptorSetLayout> setLayout;
  Owned<VkPipelineLayout> layout;
  Owned<VkPipeline> handle;

private:
  void createLayouts();
  void create(Owned<VkPipeline> &out, VkPipelineCache cache,
              VkPipelineCreateFlags flags) const;
  std::vector<Statistic> measure() const;

  std::mutex mutex;
  std::atomic<bool> compiled = false;
  std::optional<std::vector<Statistic>> statistics;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_PIPELINE_H
