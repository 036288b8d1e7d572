//===- Report.cpp - What a module's plans cost ----------------------------===//

#include "Report.h"

#include "tuff/arena_packing.h"
#include "tuff/module_format.h"

#include <set>

namespace tuff::impl {

tuff_cost getCost(std::span<const Dispatch> dispatches, uint64_t arenaSize) {
  tuff_cost cost{.arena_size = static_cast<int64_t>(arenaSize)};
  std::set<const Pipeline *> kernels;
  for (const Dispatch &dispatch : dispatches) {
    cost.barrier_count += dispatch.barrier;
    ++(dispatch.pipeline ? cost.launch_count : cost.transfer_count);
    if (dispatch.pipeline)
      kernels.insert(dispatch.pipeline);
  }
  cost.kernel_count = kernels.size();
  return cost;
}

/// Gives TUFF_DYNAMIC_EXTENT if the size depends on the call.
static int64_t getArenaSize(const format::PlanT &plan) {
  std::optional<int64_t> fixed = format::evaluate(*plan.arena_size, {});
  // The bounds keep the sum of a damaged module's sizes from overflowing.
  auto isSize = [](std::optional<int64_t> size) {
    return size >= 0 && size < int64_t{1} << 44;
  };
  if (!fixed || !isSize(fixed))
    return TUFF_DYNAMIC_EXTENT;
  std::vector<format::Lifetime> lives;
  for (const auto &block : plan.blocks) {
    std::optional<int64_t> size = format::evaluate(*block->size, {});
    if (!size || !isSize(size) || !block->conditions.empty())
      return TUFF_DYNAMIC_EXTENT;
    lives.push_back({format::align(*size), block->first, block->last});
  }
  uint64_t top = 0;
  std::vector<uint64_t> offsets = format::packArena(lives);
  for (size_t index = 0; index < lives.size(); ++index)
    top = std::max(top, offsets[index] + lives[index].size);
  return *fixed + static_cast<int64_t>(top);
}

static tuff_plan_info describe(const format::ModuleT &tables,
                               const format::PlanT &plan) {
  using enum format::Action;
  tuff_plan_info info{.cost = {.arena_size = getArenaSize(plan)}};
  std::set<uint32_t> kernels, constants;
  auto noteWeight = [&](const std::unique_ptr<format::BindingT> &binding) {
    if (binding && binding->space == format::Space::Constant &&
        binding->index < tables.constants.size() &&
        constants.insert(binding->index).second)
      info.weight_size += tables.constants[binding->index]->size;
  };
  for (const auto &launch : plan.launches) {
    format::Action action = launch->action;
    info.cost.barrier_count += launch->barrier;
    info.cost.launch_count += action == Dispatch;
    info.cost.transfer_count +=
        action == Copy || action == Write || action == Read;
    info.conditional_count += action == Dispatch && !launch->conditions.empty();
    noteWeight(launch->source);
    for (const auto &variant : launch->variants) {
      kernels.insert(variant->kernel);
      std::ranges::for_each(variant->bindings, noteWeight);
    }
  }
  info.cost.kernel_count = kernels.size();
  return info;
}

Report::Report(std::span<const uint8_t> file)
    : tables(decodeOrFail(file).module) {
  for (size_t index = 0; index < tables.functions.size(); ++index) {
    for (const auto &target : tables.targets) {
      tuff_plan_info &info =
          plans.emplace_back(describe(tables, *target->plans[index]));
      info.function = tables.functions[index]->name.c_str();
      info.target = target->name.c_str();
    }
  }
}

} // namespace tuff::impl
