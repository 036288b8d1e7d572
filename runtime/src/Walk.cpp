//===- Walk.cpp - Follows a plan's loops and branches ---------------------===//

#include "Walk.h"

#include "Failure.h"

namespace tuff::impl {

using format::Action;

/// Bounds the memory that the recording of a loop takes.
constexpr size_t kMaxStretch = size_t{1} << 16;

Walk::Walk(Module &module, const format::PlanT &plan, Frame frame)
    : module(module), plan(plan), frame(std::move(frame)) {
  for (const auto &[source, target] : this->frame.copies)
    addCopy(source, target);
  barrier = true;
}

std::vector<Dispatch> Walk::getStretch() {
  while (position < plan.launches.size() && !reading) {
    const format::LaunchT &launch = *plan.launches[position++];
    barrier |= launch.barrier;
    if (!frame.symbols.satisfy(launch.conditions))
      continue;
    perform(launch);
    if (launch.action == Action::Jump && stretch.size() >= kMaxStretch)
      break;
  }
  return std::exchange(stretch, {});
}

void Walk::add(Dispatch dispatch) {
  dispatch.barrier = std::exchange(barrier, false) && !stretch.empty();
  stretch.push_back(std::move(dispatch));
}

void Walk::addCopy(const Region &source, const Region &target) {
  uint64_t size = std::min(source.size, target.size);
  Region from{source.buffer, source.offset, size},
      to{target.buffer, target.offset, size};
  if (size > 0 && from != to)
    add({.buffers = {from, to}, .bytes = 2 * size});
}

int64_t Walk::computeValue(const format::LaunchT &launch) const {
  std::optional<int64_t> value =
      format::evaluate(*launch.value, frame.symbols.values);
  if (!value)
    fail(TUFF_ERROR_INVALID_ARGUMENT, launch.failure);
  return *value;
}

int64_t &Walk::getVariable(size_t index) {
  std::vector<int64_t> &values = frame.symbols.values;
  return values[values.size() - plan.variable_count + index];
}

void Walk::perform(const format::LaunchT &launch) {
  auto resolve = [&](const auto &binding) {
    return resolveBinding(module, frame, *binding);
  };
  switch (launch.action) {
  case Action::Dispatch:
    if (std::optional<Dispatch> dispatch = resolveKernel(module, frame, launch))
      add(std::move(*dispatch));
    break;
  case Action::Copy:
    addCopy(resolve(launch.source), resolve(launch.target));
    break;
  case Action::Write: {
    auto bits = static_cast<uint64_t>(computeValue(launch));
    Dispatch write{.words = {static_cast<uint32_t>(bits)},
                   .buffers = {resolve(launch.target)}};
    if (write.buffers[0].size > sizeof(uint32_t))
      write.words.push_back(bits >> 32);
    add(std::move(write));
    break;
  }
  case Action::Read:
    addCopy(resolve(launch.source), frame.mailbox);
    reading = &launch;
    break;
  case Action::Assign:
    getVariable(launch.index) = computeValue(launch);
    break;
  case Action::Point:
    frame.slots[launch.index] = resolve(launch.source);
    break;
  case Action::Jump:
    position = launch.index;
    break;
  }
}

void Walk::receive(uint64_t bytes) {
  uint64_t size = resolveBinding(module, frame, *reading->source).size;
  uint64_t unused = 64 - 8 * std::clamp<uint64_t>(size, 1, 8);
  getVariable(reading->index) = static_cast<int64_t>(bytes << unused) >> unused;
  reading = nullptr;
}

} // namespace tuff::impl
