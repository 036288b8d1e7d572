//===- Dispatch.cpp - A plan, worked out for one call ---------------------===//

#include "Dispatch.h"

#include "Failure.h"

namespace tuff::impl {

static std::string nameKernel(const format::KernelT &kernel) {
  return concat("kernel '", kernel.name, "'",
                kernel.location.empty() ? "" : " (" + kernel.location + ")");
}

static const format::VariantT &selectVariant(const Module &module,
                                             const format::LaunchT &launch,
                                             const Symbols &symbols) {
  std::string reason;
  auto holds = [&](const auto &guard) {
    int64_t value = symbols.evaluate(*guard->value, "a guard");
    if (value < guard->min || value > guard->max)
      reason = concat(value, " is not in [", guard->min, ", ", guard->max, "]");
    else if (value % guard->divisor != 0)
      reason = concat(value, " is not a multiple of ", guard->divisor);
    else
      return true;
    return false;
  };
  for (const auto &variant : launch.variants)
    if (std::ranges::all_of(variant->guards, holds))
      return *variant;
  fail(TUFF_ERROR_INVALID_ARGUMENT,
       nameKernel(*module.target->kernels[launch.variants.back()->kernel]),
       " was not compiled for these input shapes: ", reason);
}

static Region getRegion(const Module &module, const Frame &frame,
                        const format::BindingT &binding) {
  if (binding.space == format::Space::Argument)
    return frame.arguments[binding.index];
  if (binding.space == format::Space::Result)
    return frame.results[binding.index];
  if (binding.space == format::Space::Arena)
    return frame.arena;
  if (binding.space == format::Space::Status)
    return frame.status;
  const format::ConstantT &constant = *module.tables.constants[binding.index];
  return {module.constants->getHandle(), constant.offset, constant.size};
}

static VkDescriptorBufferInfo resolveBinding(const Module &module,
                                             const Frame &frame,
                                             const format::BindingT &binding,
                                             const format::KernelT &kernel) {
  uint64_t offset = frame.symbols.evaluateSize(*binding.offset, "an offset");
  uint64_t size = frame.symbols.evaluateSize(*binding.size, "a binding's size");
  Region region = getRegion(module, frame, binding);
  if (offset % format::kAlignment != 0 || size == 0 || size % 4 != 0 ||
      offset + size > getPaddedSize(region.size))
    fail(TUFF_ERROR_DAMAGED_MODULE,
         "the module is damaged: ", nameKernel(kernel), " binds ", size,
         " bytes at offset ", offset, " of ", region.size, " bytes");
  const PhysicalDevice &device = *module.device->physical;
  if (kernel.binding_scheme == format::BindingScheme::Descriptors &&
      size > device.getLimits().maxStorageBufferRange)
    fail(TUFF_ERROR_UNSUPPORTED, nameKernel(kernel), " binds ", size,
         " bytes, beyond the maxStorageBufferRange of ", device.info.name,
         ", which is ", device.getLimits().maxStorageBufferRange);
  return {region.buffer, region.offset + offset, size};
}

static void bind(Dispatch &dispatch, const Device &device,
                 const format::KernelT &kernel,
                 const VkDescriptorBufferInfo &range) {
  if (kernel.binding_scheme == format::BindingScheme::Descriptors)
    return dispatch.buffers.push_back(range);
  VkBufferDeviceAddressInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
      .buffer = range.buffer};
  uint64_t address =
      device.vk.GetBufferDeviceAddress(device.getHandle(), &info) +
      range.offset;
  dispatch.pushConstants.push_back(static_cast<uint32_t>(address));
  dispatch.pushConstants.push_back(static_cast<uint32_t>(address >> 32));
}

static std::array<uint32_t, 3> resolveGrid(const PhysicalDevice &device,
                                           const Symbols &symbols,
                                           const format::VariantT &variant,
                                           const format::KernelT &kernel) {
  std::array<uint32_t, 3> grid{};
  for (size_t axis = 0; axis < grid.size(); ++axis) {
    uint64_t count = symbols.evaluateSize(*variant.grid[axis], "a grid's size");
    uint32_t limit = device.getLimits().maxComputeWorkGroupCount[axis];
    if (count > limit)
      fail(TUFF_ERROR_UNSUPPORTED, nameKernel(kernel), " needs ", count,
           " workgroups along axis ", axis,
           " of its grid, beyond the maxComputeWorkGroupCount of ",
           device.info.name, ", which is ", limit);
    grid[axis] = count;
  }
  return grid;
}

std::vector<Dispatch> resolvePlan(Module &module, const format::PlanT &plan,
                                  const Frame &frame) {
  std::vector<Dispatch> dispatches;
  bool barrier = false;
  for (const auto &launch : plan.launches) {
    const auto &variant = selectVariant(module, *launch, frame.symbols);
    const format::KernelT &kernel = *module.target->kernels[variant.kernel];
    // A launch that is left out passes its barrier on to the next.
    barrier |= launch->barrier;
    auto grid =
        resolveGrid(*module.device->physical, frame.symbols, variant, kernel);
    if (std::ranges::count(grid, 0U))
      continue;

    Dispatch dispatch{.barrier = std::exchange(barrier, false), .grid = grid};
    for (const auto &expr : variant.push_constants) {
      int64_t value = frame.symbols.evaluate(*expr, "a push constant");
      if (value < INT32_MIN || value > UINT32_MAX)
        fail(TUFF_ERROR_UNSUPPORTED, nameKernel(kernel), " takes ", value,
             " as a push constant, which does not fit in 32 bits");
      dispatch.pushConstants.push_back(static_cast<uint32_t>(value));
    }
    for (const auto &binding : variant.bindings)
      bind(dispatch, *module.device, kernel,
           resolveBinding(module, frame, *binding, kernel));
    dispatch.pipeline = &module.getPipeline(variant.kernel);
    dispatches.push_back(std::move(dispatch));
  }
  return dispatches;
}

} // namespace tuff::impl
