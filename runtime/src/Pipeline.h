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

class Pipeline {
public:
  Pipeline(const Device &device, const format::KernelT &kernel);

  /// Returns what the driver reports about the machine code, if anything.
  std::vector<Statistic> getStatistics() const;

  const Device &device;
  const format::KernelT &kernel;
  Owned<VkDescriptorSetLayout> setLayout;
  Owned<VkPipelineLayout> layout;
  Owned<VkPipeline> handle;

private:
  void createLayouts();
  void compile();
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_PIPELINE_H
