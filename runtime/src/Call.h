//===- Call.h - A function with buffers bound to it -----------------------===//
//
// Checks the caller's bindings, and keeps one execution until they change.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_CALL_H
#define TUFF_RUNTIME_SRC_CALL_H

#include "Arena.h"
#include "Execution.h"

namespace tuff::impl {

class Call {
public:
  Call(std::shared_ptr<Module> module, std::string_view function);

  /// `type` may be null, for the declared type.
  void bindInput(size_t index, std::shared_ptr<Buffer> buffer,
                 const tuff_tensor_type *type);
  void bindOutput(size_t index, std::shared_ptr<Buffer> buffer);
  void bindState(size_t index, const std::shared_ptr<Buffer> &buffer,
                 const tuff_tensor_type *type);

  /// These fail unless every input with a dynamic extent is bound.
  Symbols getSymbols() const;
  tuff_tensor_type getOutputType(size_t index) const;
  uint64_t getFlops() const;

  std::vector<tuff_tensor_type>
  inferTypes(std::span<const tuff_tensor_type> types) const;
  std::optional<size_t> getDonor(size_t index) const;

  /// Returns the execution for the present bindings, making it if need be.
  Execution &prepare();
  void submit(const Points &points);
  bool isDone() const;
  void wait();
  /// `statusCopy` may be null.
  void record(VkCommandBuffer commands, const Buffer *statusCopy);
  const Recording &getTrace();
  /// The bytes of intermediate values that the last execution needs.
  uint64_t getArenaSize() const { return arena.getSize(); }

  const Signature &getSignature() const { return module->signatures[function]; }
  const format::PlanT &getPlan() const {
    return *module->target->plans[function];
  }
  size_t getStatusSize() const {
    return getPlan().failures.size() * sizeof(uint32_t);
  }
  Device &getDevice() const { return *module->device; }

private:
  void checkIndex(size_t index, size_t count, const char *kind) const;
  void checkInputType(size_t index, const tuff_tensor_type &type) const;
  void checkDevice(const Buffer &buffer) const;
  void checkAliases(const Frame &frame) const;
  void saveDonors(const format::PlanT &plan, Frame &frame);

  std::shared_ptr<Module> module;
  size_t function;
  /// Null until bound.
  std::vector<std::shared_ptr<Buffer>> inputs;
  std::vector<std::shared_ptr<Buffer>> outputs;
  /// As declared, until bound.
  std::vector<tuff_tensor_type> inputTypes;
  Arena arena;
  /// Copies of donated inputs that the plan would overwrite too early.
  std::deque<Buffer> saved;
  std::optional<Status> status;
  /// The end of the runs that have not been waited for, or 0. Until they have,
  /// the status keeps their failures.
  uint64_t ticket = 0;
  /// It comes last: destroying it waits for the device.
  std::optional<Execution> execution;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_CALL_H
