//===- Call.cpp - A function with buffers bound to it ---------------------===//

#include "Call.h"

#include "Failure.h"
#include "TensorType.h"

#include <unordered_map>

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
    : module(std::move(owner)), function(module->findFunction(name)),
      arena(module->device) {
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

void Call::checkInputType(size_t index, const tuff_tensor_type &type) const {
  const tuff_tensor_type &declared = getSignature().info.inputs[index];
  if (!matches(type, declared))
    fail(TUFF_ERROR_INVALID_ARGUMENT, getSignature().nameInput(index),
         " expects ", toString(declared), ", but got ", toString(type));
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
  checkInputType(index, actual);
  place(actual, *buffer, signature.nameInput(index));

  execution.reset();
  inputs[index] = std::move(buffer);
  inputTypes[index] = actual;
}

void Call::bindOutput(size_t index, std::shared_ptr<Buffer> buffer) {
  checkIndex(index, outputs.size(), "output");
  checkDevice(*buffer);
  if (buffer == outputs[index])
    return;
  execution.reset();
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

std::vector<tuff_tensor_type>
Call::inferTypes(std::span<const tuff_tensor_type> types) const {
  for (size_t index = 0; index < types.size(); ++index) {
    getByteSize(types[index]); // Fails on a malformed type.
    checkInputType(index, types[index]);
  }
  Symbols symbols = getSignature().solve(types);
  std::vector<tuff_tensor_type> results(outputs.size());
  for (size_t index = 0; index < results.size(); ++index)
    results[index] = getSignature().getOutputType(index, symbols);
  return results;
}

uint64_t Call::getFlops() const {
  const auto &flops = getSignature().function.flops;
  return flops ? getSymbols().evaluateSize(*flops, "the operation count") : 0;
}

std::optional<size_t> Call::getDonor(size_t index) const {
  checkIndex(index, outputs.size(), "output");
  return getSignature().getDonor(index);
}

/// Aliases are refused here and not on binding, so that a caller may swap two
/// buffers one binding at a time.
void Call::checkOutputs() const {
  const Signature &signature = getSignature();
  auto refuse = [&](size_t index, const char *kind, size_t other) {
    std::optional<size_t> donor = signature.getDonor(index);
    fail(TUFF_ERROR_INVALID_ARGUMENT, signature.nameOutput(index),
         " has the same buffer as ", kind, " ", other,
         ", but needs one of its own",
         donor ? concat(", or that of input ", *donor, " alone") : "");
  };
  std::unordered_map<const Buffer *, size_t> written;
  for (size_t index = 0; index < outputs.size(); ++index) {
    if (!outputs[index])
      fail(TUFF_ERROR_INVALID_ARGUMENT, signature.nameOutput(index),
           " is not bound");
    if (auto [entry, isNew] = written.emplace(outputs[index].get(), index);
        !isNew)
      refuse(index, "output", entry->second);
  }
  for (size_t index = 0; index < inputs.size(); ++index)
    if (auto entry = written.find(inputs[index].get());
        entry != written.end() && signature.getDonor(entry->second) != index)
      refuse(entry->second, "input", index);
}

void Call::saveDonors(const format::PlanT &plan, Frame &frame) {
  std::vector<bool> isInPlace(outputs.size());
  for (const format::Donation &donation : plan.in_place)
    isInPlace.at(donation.result()) = true;
  saved.clear();
  for (const format::Donation &donation : getSignature().function.donations) {
    if (isInPlace[donation.result()] ||
        inputs[donation.argument()] != outputs[donation.result()])
      continue;
    Region &argument = frame.arguments[donation.argument()];
    Region copy{saved.emplace_back(module->device, argument.size).getHandle(),
                0, argument.size};
    frame.copies.emplace_back(argument, copy);
    argument = copy;
  }
}

Execution &Call::prepare() {
  if (execution)
    return *execution;

  const Signature &signature = getSignature();
  Frame frame{getSymbols()};
  for (size_t index = 0; index < inputs.size(); ++index) {
    std::string name = signature.nameInput(index);
    if (!inputs[index])
      fail(TUFF_ERROR_INVALID_ARGUMENT, name, " is not bound");
    frame.arguments.push_back(place(inputTypes[index], *inputs[index], name));
  }
  checkOutputs();
  for (size_t index = 0; index < outputs.size(); ++index)
    frame.results.push_back(place(signature.getOutputType(index, frame.symbols),
                                  *outputs[index],
                                  signature.nameOutput(index)));

  const format::PlanT &plan = *module->target->plans[function];
  std::vector<int64_t> &values = frame.symbols.values;
  for (const auto &value : plan.values)
    values.push_back(
        format::evaluate(*value, values).value_or(format::kUndefined));
  values.resize(values.size() + plan.variable_count);
  frame.slots.resize(plan.slot_count);
  arena.place(plan, frame);
  saveDonors(plan, frame);
  if (!plan.failures.empty()) {
    if (!status)
      status.emplace(getDevice(), plan.failures);
    frame.status = status->getRegion();
  }
  return execution.emplace(*module, plan, std::move(frame),
                           status ? &*status : nullptr);
}

} // namespace tuff::impl
