//===- Call.h - A function with buffers bound to it -----------------------===//
//
// Checks the caller's bindings, and keeps one recording until they change.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_CALL_H
#define TUFF_RUNTIME_SRC_CALL_H

#include "Recording.h"
#include "Status.h"

namespace tuff::impl {

class Call {
public:
  Call(std::shared_ptr<Module> module, std::string_view function);

  /// `type` may be null, for the declared type.
  void bindInput(size_t index, std::shared_ptr<Buffer> buffer,
                 const tuff_tensor_type *type);
  void bindOutput(size_t index, std::shared_ptr<Buffer> buffer);

  /// These fail unless every input with a dynamic extent is bound.
  Symbols getSymbols() const;
  tuff_tensor_type getOutputType(size_t index) const;
  uint64_t getFlops() const;

  /// Returns the recording for the present bindings, making it if need be.
  Recording &prepare();
  /// Fails if a kernel reports an index out of range.
  void run();

  const Signature &getSignature() const { return module->signatures[function]; }
  Device &getDevice() const { return *module->device; }

private:
  void checkIndex(size_t index, size_t count, const char *kind) const;
  void checkDevice(const Buffer &buffer) const;
  void checkOutput(size_t index) const;

  std::shared_ptr<Module> module;
  size_t function;
  /// Null until bound.
  std::vector<std::shared_ptr<Buffer>> inputs;
  std::vector<std::shared_ptr<Buffer>> outputs;
  /// As declared, until bound.
  std::vector<tuff_tensor_type> inputTypes;
  std::optional<Buffer> arena;
  std::optional<Status> status;
  std::optional<Recording> recording;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_CALL_H
