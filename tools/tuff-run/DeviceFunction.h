//===- DeviceFunction.h - A function loaded on a device -------------------===//
//
// Moves tensors to and from the device around the runtime's calls.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_TOOLS_RUN_DEVICEFUNCTION_H
#define TUFF_TOOLS_RUN_DEVICEFUNCTION_H

#include "tuff-run/Tensor.h"
#include "tuff/runtime.hpp"
#include "llvm/Support/MemoryBufferRef.h"

namespace tuff::tools {

/// A call with buffers of its own, whose inputs are filled.
struct BoundCall {
  /// Runs the call and fetches its results.
  std::vector<Tensor> run() const;

  /// Fills the outputs with NaN or -1, so that a check notices any element that
  /// the next run leaves unwritten.
  void poisonOutputs() const;

  runtime::Call call;
  std::vector<runtime::Buffer> outputs;
  /// Of all inputs and outputs: the least traffic that a run can cause.
  uint64_t bytes = 0;
};

class DeviceFunction {
public:
  /// `file` holds a .tuff file.
  DeviceFunction(const runtime::Device &device, llvm::MemoryBufferRef file,
                 const std::string &name);

  const char *getTarget() const { return module.target(); }
  llvm::ArrayRef<TensorType> getArgumentTypes() const;
  llvm::ArrayRef<TensorType> getResultTypes() const;
  std::vector<TensorType>
  inferResultTypes(llvm::ArrayRef<TensorType> arguments) const {
    return prototype.inferTypes(arguments);
  }

  BoundCall bind(llvm::ArrayRef<Tensor> inputs) const;

private:
  runtime::Device device;
  runtime::Module module;
  /// Never bound; it gives the function's name and types.
  runtime::Call prototype;
};

} // namespace tuff::tools

#endif // TUFF_TOOLS_RUN_DEVICEFUNCTION_H
