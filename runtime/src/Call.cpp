//===- Call.cpp - A function with buffers bound to it ---------------------===//

#include "Call.h"

#include "Failure.h"
#include "TensorType.h"

#include <map>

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
  return buffer.getRegion(0, size);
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

void Call::bindState(size_t index, const std::shared_ptr<Buffer> &buffer,
                     const tuff_tensor_type *type) {
  checkIndex(index, inputs.size(), "input");
  for (const format::Donation &donation : getSignature().function.donations)
    if (donation.argument() == index) {
      bindInput(index, buffer, type);
      return bindOutput(donation.result(), buffer);
    }
  fail(TUFF_ERROR_INVALID_ARGUMENT, getSignature().nameInput(index),
       " is no state: it must be marked tuff.donate, and have an output of its "
       "type");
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

static std::pair<VkBuffer, uint64_t> getStart(const Region &region) {
  return {region.buffer, region.offset};
}

/// Aliases are refused here and not on binding, so that a caller may swap two
/// buffers one binding at a time.
void Call::checkAliases(const Frame &frame) const {
  const Signature &signature = getSignature();
  std::map<std::pair<VkBuffer, uint64_t>, size_t> written;
  auto checkApart = [&](const Region &region, const char *kind, size_t other,
                        bool mayDonate) {
    // The outputs so far are disjoint, so only the last that starts before this
    // region's end can meet it.
    auto next = written.lower_bound(
        {region.buffer, region.offset + getPaddedSize(region.size)});
    if (next == written.begin())
      return;
    size_t index = std::prev(next)->second;
    const Region &output = frame.results[index];
    std::optional<size_t> donor = signature.getDonor(index);
    if (output.buffer != region.buffer ||
        output.offset + getPaddedSize(output.size) <= region.offset ||
        (mayDonate && donor == other && output.offset == region.offset))
      return;
    fail(TUFF_ERROR_INVALID_ARGUMENT, signature.nameOutput(index),
         output.offset == region.offset ? " has the same buffer as "
                                        : " overlaps ",
         kind, " ", other, ", but needs one of its own",
         donor ? concat(", or that of input ", *donor, " alone") : "");
  };
  for (size_t index = frame.results.size(); index-- > 0;) {
    checkApart(frame.results[index], "output", index, false);
    written.emplace(getStart(frame.results[index]), index);
  }
  for (size_t index = 0; index < frame.arguments.size(); ++index)
    checkApart(frame.arguments[index], "input", index, true);
}

void Call::saveDonors(const format::PlanT &plan, Frame &frame) {
  std::vector<bool> isInPlace(outputs.size());
  for (const format::Donation &donation : plan.in_place)
    isInPlace.at(donation.result()) = true;
  saved.clear();
  for (const format::Donation &donation : getSignature().function.donations) {
    Region &argument = frame.arguments[donation.argument()];
    if (isInPlace[donation.result()] ||
        getStart(argument) != getStart(frame.results[donation.result()]))
      continue;
    Region copy = saved.emplace_back(module->device, argument.size)
                      .getRegion(0, argument.size);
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
  for (size_t index = 0; index < outputs.size(); ++index) {
    std::string name = signature.nameOutput(index);
    if (!outputs[index])
      fail(TUFF_ERROR_INVALID_ARGUMENT, name, " is not bound");
    frame.results.push_back(place(signature.getOutputType(index, frame.symbols),
                                  *outputs[index], name));
  }
  checkAliases(frame);

  const format::PlanT &plan = getPlan();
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

void Call::submit(const Points &points) {
  Execution &ready = prepare();
  if (!ready.isWhole())
    wait();
  else if (status && ticket == 0)
    status->clear();
  ticket = ready.submit(points);
}

bool Call::isDone() const {
  return ticket == 0 || getDevice().getQueue().isDone(ticket);
}

void Call::wait() {
  if (ticket == 0)
    return;
  getDevice().getQueue().wait(std::exchange(ticket, 0));
  if (status)
    status->check();
}

void Call::record(VkCommandBuffer commands, const Buffer *statusCopy) {
  Execution &ready = prepare();
  if (statusCopy)
    checkDevice(*statusCopy);
  if (getStatusSize() > (statusCopy ? statusCopy->size : 0))
    fail(TUFF_ERROR_INVALID_ARGUMENT, "'", getSignature().info.name,
         "' checks indices, so recording it needs a status buffer of ",
         getStatusSize(), " bytes");
  ready.recordInto(commands, statusCopy
                                 ? statusCopy->getRegion(0, getStatusSize())
                                 : Region());
}

const Recording &Call::getTrace() {
  wait();
  return prepare().getTrace();
}

} // namespace tuff::impl
