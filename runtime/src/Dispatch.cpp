//===- Dispatch.cpp - A launch, worked out for one call -------------------===//

#include "Dispatch.h"

#include "Failure.h"

#include <cmath>

namespace tuff::impl {

static constexpr uint64_t kUnknownFlops = UINT64_MAX;

double Dispatch::getFlops() const {
  if (!pipeline || pipeline->kernel.workgroup_flops == kUnknownFlops)
    return 0;
  auto flops = static_cast<double>(pipeline->kernel.workgroup_flops);
  for (uint32_t count : grid)
    flops *= count;
  return flops;
}

double Dispatch::estimateWork() const {
  auto size = static_cast<double>(bytes);
  double flops = getFlops();
  // An unknown product counts as one of square f32 matrices.
  if (pipeline && pipeline->kernel.workgroup_flops == kUnknownFlops)
    flops = 2 * std::pow(size / 12, 1.5);
  // A GPU does about 16 operations in the time that it moves a byte.
  return std::max(flops, 16 * size);
}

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
  if (binding.space == format::Space::Block)
    return frame.blocks[binding.index];
  if (binding.space == format::Space::Slot)
    return frame.slots[binding.index];
  const format::ConstantT &constant = *module.tables.constants[binding.index];
  return module.constants->getRegion(constant.offset, constant.size);
}

Region resolveBinding(const Module &module, const Frame &frame,
                      const format::BindingT &binding,
                      const format::KernelT *kernel) {
  uint64_t offset = frame.symbols.evaluateSize(*binding.offset, "an offset");
  uint64_t size = frame.symbols.evaluateSize(*binding.size, "a binding's size");
  Region region = getRegion(module, frame, binding);
  if (!region.buffer || offset % format::kAlignment != 0 ||
      (kernel && (size == 0 || size % 4 != 0)) ||
      offset + size > getPaddedSize(region.size))
    fail(TUFF_ERROR_DAMAGED_MODULE,
         "the module is damaged: ", kernel ? nameKernel(*kernel) : "a launch",
         " binds ", size, " bytes at offset ", offset, " of ", region.size,
         " bytes");
  return {region.buffer, region.offset + offset, size, region.hasAddress};
}

static void bind(Dispatch &dispatch, const Device &device,
                 const format::KernelT &kernel, const Region &range) {
  dispatch.bytes += range.size;
  if (kernel.binding_scheme == format::BindingScheme::Descriptors) {
    uint32_t limit = device.physical->getLimits().maxStorageBufferRange;
    if (range.size > limit)
      fail(TUFF_ERROR_UNSUPPORTED, nameKernel(kernel), " binds ", range.size,
           " bytes, beyond the maxStorageBufferRange of ",
           device.physical->info.name, ", which is ", limit);
    return dispatch.buffers.push_back(range);
  }
  if (!range.hasAddress)
    fail(TUFF_ERROR_INVALID_ARGUMENT, nameKernel(kernel),
         " takes its buffers by address, so one that is wrapped needs the "
         "usage SHADER_DEVICE_ADDRESS");
  VkBufferDeviceAddressInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
      .buffer = range.buffer};
  uint64_t address =
      device.vk.GetBufferDeviceAddress(device.getHandle(), &info) +
      range.offset;
  if (dispatch.words.size() % 2 != 0)
    dispatch.words.push_back(0);
  dispatch.words.push_back(static_cast<uint32_t>(address));
  dispatch.words.push_back(static_cast<uint32_t>(address >> 32));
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

static void checkLimits(const Symbols &symbols, const format::LaunchT &launch) {
  for (const auto &limit : launch.limits) {
    std::optional<int64_t> value = format::evaluate(*limit, symbols.values);
    if (!value || *value > format::kMaxExtent)
      fail(TUFF_ERROR_UNSUPPORTED, launch.failure,
           ": with these input shapes it reaches ",
           value ? concat(*value) : "2^63", ", and the limit is ",
           format::kMaxExtent);
  }
}

std::optional<Dispatch> resolveKernel(Module &module, const Frame &frame,
                                      const format::LaunchT &launch) {
  const auto &variant = selectVariant(module, launch, frame.symbols);
  const format::KernelT &kernel = *module.target->kernels[variant.kernel];
  if (std::ranges::any_of(variant.grid, [&](const auto &count) {
        return format::evaluate(*count, frame.symbols.values) == 0;
      }))
    return std::nullopt;
  checkLimits(frame.symbols, launch);

  Dispatch dispatch{.grid = resolveGrid(*module.device->physical, frame.symbols,
                                        variant, kernel)};
  for (const auto &expr : variant.push_constants) {
    int64_t value = frame.symbols.evaluate(*expr, "a push constant");
    if (value < INT32_MIN || value > UINT32_MAX)
      fail(TUFF_ERROR_UNSUPPORTED, nameKernel(kernel), " takes ", value,
           " as a push constant, which does not fit in 32 bits");
    dispatch.words.push_back(static_cast<uint32_t>(value));
  }
  for (const auto &binding : variant.bindings)
    bind(dispatch, *module.device, kernel,
         resolveBinding(module, frame, *binding, &kernel));
  dispatch.pipeline = &module.pipelines->get(variant.kernel);
  return dispatch;
}

} // namespace tuff::impl
