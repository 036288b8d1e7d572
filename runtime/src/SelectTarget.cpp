//===- SelectTarget.cpp - Which of a module's targets a device runs -------===//

#include "SelectTarget.h"

#include "Failure.h"

namespace tuff::impl {
namespace {

/// What a target needs and a device lacks.
class Shortfall {
public:
  Shortfall(const format::TargetT &target, const PhysicalDevice &device)
      : device(device) {
    for (const auto &kernel : target.kernels)
      checkKernel(*kernel);
    for (const auto &plan : target.plans)
      for (const auto &launch : plan->launches)
        for (const auto &variant : launch->variants)
          checkGrid(*variant);
  }

  /// Empty if nothing is lacking.
  std::string text;

private:
  /// Adds `need`, unless one on the same `subject` is already there.
  void add(const std::string &subject, const std::string &need) {
    if (subjects.insert(subject).second)
      appendItem(text, need, " and ");
  }

  void checkLimit(uint64_t needed, uint64_t limit, const char *unit) {
    if (needed > limit)
      add(unit, concat(needed, " ", unit, " (the limit is ", limit, ")"));
  }

  bool checkFeature(const std::string &name) {
    auto names = device.features.getNames();
    bool present = std::ranges::find(names, name) != names.end();
    if (!present)
      add(name, concat("the feature '", name, "'"));
    return present;
  }

  void checkKernel(const format::KernelT &kernel) {
    const VkPhysicalDeviceLimits &limits = device.getLimits();
    for (const std::string &name : kernel.features)
      checkFeature(name);
    checkLimit(kernel.workgroup_size,
               std::min(limits.maxComputeWorkGroupInvocations,
                        limits.maxComputeWorkGroupSize[0]),
               "invocations in a workgroup");
    checkLimit(kernel.workgroup_memory, limits.maxComputeSharedMemorySize,
               "bytes of workgroup memory");
    checkLimit(format::countDescriptors(kernel), device.getMaxStorageBuffers(),
               "storage buffers");
    checkLimit(format::getPushConstantSize(kernel), limits.maxPushConstantsSize,
               "bytes of push constants");

    uint32_t lanes = kernel.subgroup_size;
    if (lanes == 0 || !checkFeature("full_subgroups"))
      return;
    const auto &control = device.subgroupControl;
    if (lanes < control.minSubgroupSize || lanes > control.maxSubgroupSize)
      add("subgroup size", concat("subgroups of ", lanes, " (the device has ",
                                  control.minSubgroupSize, " to ",
                                  control.maxSubgroupSize, ")"));
    checkLimit(kernel.workgroup_size / lanes,
               control.maxComputeWorkgroupSubgroups,
               "subgroups in a workgroup");
  }

  /// A grid that depends on extents is checked by each call instead.
  void checkGrid(const format::VariantT &variant) {
    for (size_t axis = 0; axis < 3; ++axis)
      if (auto count = format::evaluate(*variant.grid[axis], {}); count > 0)
        checkLimit(*count, device.getLimits().maxComputeWorkGroupCount[axis],
                   "workgroups along an axis of the grid");
  }

  const PhysicalDevice &device;
  std::set<std::string> subjects;
};

} // namespace

const format::TargetT &selectTarget(const format::ModuleT &module,
                                    const PhysicalDevice &device) {
  std::string reasons;
  for (const auto &target : module.targets) {
    Shortfall shortfall(*target, device);
    if (shortfall.text.empty())
      return *target;
    appendItem(reasons, concat("'", target->name, "' needs ", shortfall.text),
               "; ");
  }
  fail(TUFF_ERROR_UNSUPPORTED, device.info.name,
       " supports none of the module's targets: ", reasons);
}

} // namespace tuff::impl
