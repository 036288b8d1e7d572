//===- Call.cpp - A function with buffers bound to it ---------------------===//

#include "Call.h"

#include "Failure.h"
#include "TensorType.h"

namespace tuff::impl {

static bool isDynamic(const tuff_tensor_type &type) {
  return std::ranges::count(getExtents(type), TUFF_DYNAMIC_EXTENT) > 0;
}

/// Returns where a tensor lies in `buffer`, or fails calling it `name`.
static Region place(const tuff_tensor_type &type, const Buffer &buffer,
                    const std::string &name) {
  uint64_t size = getByteSize(type);
  if (size > buffer.size)
    fail(TUFF_ERROR_INVALID_ARGUMENT, name, " is ", toString(type),
         ", which takes ", size, " bytes, but its buffer has only ",
         buffer.size);
  return {buffer.getHandle(), 0, size};
}

Call::Call(std::shared_ptr<Module> owner, std::string_view name)
    : module(std::move(owner)), function(module->findFunction(name)) {
  const tuff_function_info &info = getSignature().info;
  inputs.resize(info.input_count);
  outputs.resize(info.output_count);
  inputTypes.assign(info.inputs, info.inputs + info.input_count);
}

void Call::checkIndex(size_t index, size_t count, const char *kind) const {
  if (index >= count)
    fail(TUFF_ERROR_INVALID_ARGUMENT, "'", getSignature().info.name,
         "' has no ", kind, " ", index, ": it has ", count);
}

void Call::checkDevice(const Buffer &buffer) const {
  if (buffer.device != module->device)
    fail(TUFF_ERROR_INVALID_ARGUMENT,
         "the buffer and the module are on different devices");
}

void Call::bindInput(size_t index, std::shared_ptr<Buffer> buffer,
                     const tuff_tensor_type *type) {
  checkIndex(index, inputs.size(), "input");
  checkDevice(*buffer);
  const Signature &signature = getSignature();
  const tuff_tensor_type &declared = signature.info.inputs[index];
  if (!type && isDynamic(declared))
    fail(TUFF_ERROR_INVALID_ARGUMENT, signature.nameInput(index), " is ",
         toString(declared), ", so binding it needs a type");
  const tuff_tensor_type &actual = type ? *type : declared;
  getByteSize(actual); // Fails on a malformed type.
  if (buffer == inputs[index] && matches(actual, inputTypes[index]))
    return;
  if (!matches(actual, declared))
    fail(TUFF_ERROR_INVALID_ARGUMENT, signature.nameInput(index), " expects ",
         toString(declared), ", but got ", toString(actual));
  place(actual, *buffer, signature.nameInput(index));

  recording.reset();
  inputs[index] = std::move(buffer);
  inputTypes[index] = actual;
}

void Call::bindOutput(size_t index, std::shared_ptr<Buffer> buffer) {
  checkIndex(index, outputs.size(), "output");
  checkDevice(*buffer);
  if (buffer == outputs[index])
    return;
  recording.reset();
  outputs[index] = std::move(buffer);
}

Symbols Call::getSymbols() const {
  for (size_t index = 0; index < inputs.size(); ++index)
    if (isDynamic(inputTypes[index]))
      fail(TUFF_ERROR_INVALID_ARGUMENT, getSignature().nameInput(index),
           " is not bound");
  return getSignature().solve(inputTypes);
}

tuff_tensor_type Call::getOutputType(size_t index) const {
  checkIndex(index, outputs.size(), "output");
  return getSignature().getOutputType(index, getSymbols());
}

uint64_t Call::getFlops() const {
  const auto &flops = getSignature().function.flops;
  return flops ? getSymbols().evaluateSize(*flops, "the operation count") : 0;
}

/// Aliases are refused here and not on binding, so that a caller may swap two
/// buffers one binding at a time.
void Call::checkOutput(size_t index) const {
  std::string name = getSignature().nameOutput(index);
  if (!outputs[index])
    fail(TUFF_ERROR_INVALID_ARGUMENT, name, " is not bound");
  auto refuseAlias = [&](const auto &buffers, size_t count, const char *kind) {
    for (size_t other = 0; other < count; ++other)
      if (buffers[other] == outputs[index])
        fail(TUFF_ERROR_INVALID_ARGUMENT, name, " has the same buffer as ",
             kind, " ", other, ", but needs one of its own");
  };
  refuseAlias(inputs, inputs.size(), "input");
  refuseAlias(outputs, index, "output");
}

Recording &Call::prepare() {
  if (recording)
    return *recording;

  const Signature &signature = getSignature();
  Frame frame{getSymbols()};
  for (size_t index = 0; index < inputs.size(); ++index) {
    std::string name = signature.nameInput(index);
    if (!inputs[index])
      fail(TUFF_ERROR_INVALID_ARGUMENT, name, " is not bound");
    frame.arguments.push_back(place(inputTypes[index], *inputs[index], name));
  }
  for (size_t index = 0; index < outputs.size(); ++index) {
    checkOutput(index);
    frame.results.push_back(place(signature.getOutputType(index, frame.symbols),
                                  *outputs[index],
                                  signature.nameOutput(index)));
  }

  const format::PlanT &plan = *module->target->plans[function];
  uint64_t size =
      frame.symbols.evaluateSize(*plan.arena_size, "the arena's size");
  if (!arena || arena->size < size)
    arena.emplace(module->device, size);
  frame.arena = {arena->getHandle(), 0, size};
  if (!plan.failures.empty()) {
    if (!status)
      status.emplace(getDevice(), plan.failures);
    frame.status = status->getRegion();
  }
  return recording.emplace(getDevice(), resolvePlan(*module, plan, frame));
}

void Call::run() {
  Recording &recorded = prepare();
  if (status)
    status->clear();
  recorded.run();
  if (status)
    status->check();
}

} // namespace tuff::impl
