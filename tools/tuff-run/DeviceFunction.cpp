//===- DeviceFunction.cpp - A function loaded on a device -----------------===//
//
// A call keeps its buffers alive, so only the outputs are held here.
//
//===----------------------------------------------------------------------===//

#include "tuff-run/DeviceFunction.h"

#include "tuff/Compiler/Tool.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tuff::tools {

static runtime::Module loadModule(const runtime::Device &device,
                                  MemoryBufferRef file) {
  try {
    return {device, arrayRefFromStringRef(file.getBuffer())};
  } catch (const runtime::Error &error) {
    throw ToolError("cannot load '" + file.getBufferIdentifier() +
                    "': " + error.what());
  }
}

DeviceFunction::DeviceFunction(const runtime::Device &device,
                               MemoryBufferRef file, const std::string &name)
    : device(device), module(loadModule(device, file)),
      prototype(module, name) {}

ArrayRef<TensorType> DeviceFunction::getArgumentTypes() const {
  return {prototype.function().inputs, prototype.function().input_count};
}

ArrayRef<TensorType> DeviceFunction::getResultTypes() const {
  return {prototype.function().outputs, prototype.function().output_count};
}

BoundCall DeviceFunction::bind(ArrayRef<Tensor> inputs) const {
  BoundCall bound = {runtime::Call(module, prototype.function().name)};
  for (auto [i, input] : enumerate(inputs)) {
    runtime::Buffer buffer(device, input.bytes.size());
    buffer.upload(input.bytes.data(), input.bytes.size());
    bound.call.bindInput(i, buffer, input.type);
    bound.bytes += buffer.size();
  }
  for (size_t i = 0; i < getResultTypes().size(); ++i) {
    const runtime::Buffer &buffer = bound.outputs.emplace_back(
        device, runtime::tensorSize(bound.call.outputType(i)));
    bound.call.bindOutput(i, buffer);
    bound.bytes += buffer.size();
  }
  return bound;
}

std::vector<Tensor> BoundCall::run() const {
  call.run();
  std::vector<Tensor> results;
  for (auto [i, buffer] : enumerate(outputs)) {
    Tensor &result = results.emplace_back(call.outputType(i));
    buffer.download(result.bytes.data(), result.bytes.size());
  }
  return results;
}

void BoundCall::poisonOutputs() const {
  for (const runtime::Buffer &buffer : outputs) {
    std::vector<uint8_t> ones(buffer.size(), 0xff);
    buffer.upload(ones.data(), ones.size());
  }
}

} // namespace tuff::tools
