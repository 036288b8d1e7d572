//===- Execution.h - A plan with its buffers, ready to run ----------------===//
//
// A plan that reads nothing back is one recording. Any other is walked anew in
// each run, which reuses the recordings of the stretches that it has met
// before.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_EXECUTION_H
#define TUFF_RUNTIME_SRC_EXECUTION_H

#include "Recording.h"
#include "Status.h"
#include "Walk.h"

#include <list>

namespace tuff::impl {

/// Valid for as long as the module, the status and the frame's buffers.
class Execution {
public:
  /// `status` is null if no kernel can fail.
  Execution(Module &module, const format::PlanT &plan, Frame frame,
            Status *status);

  /// Whether the plan is one recording, and so needs no host while it runs.
  bool isWhole() const { return whole; }

  /// Returns the ticket of the run's end. Unless the plan is whole, this waits,
  /// and fails if a kernel reports an index out of range.
  uint64_t submit(const Points &points);

  /// Fails unless the plan is whole. The status is copied to `statusCopy`.
  void recordInto(VkCommandBuffer commands, const Region &statusCopy) const;

  /// Returns all the dispatches of a run. If they depend on data, this runs the
  /// plan once, and gives those that it met.
  const Recording &getTrace();

private:
  void run(std::vector<Dispatch> *met);
  Recording &record(std::vector<Dispatch> stretch);

  Module &module;
  const format::PlanT &plan;
  Frame frame;
  Status *status;
  std::optional<Allocation> mailbox;
  bool whole = false;
  /// The last to be used comes first.
  std::list<Recording> recordings;
  std::optional<Recording> trace;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_EXECUTION_H
