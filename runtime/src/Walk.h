//===- Walk.h - Follows a plan's loops and branches -----------------------===//
//
// The host computes every scalar, so it can list a plan's dispatches up to the
// first word that it must read back from the device. Such a list is a stretch.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_WALK_H
#define TUFF_RUNTIME_SRC_WALK_H

#include "Dispatch.h"

namespace tuff::impl {

class Walk {
public:
  Walk(Module &module, const format::PlanT &plan, Frame frame);

  /// Lists the dispatches up to the end of the plan or a Read action. A very
  /// long loop is cut into several stretches.
  std::vector<Dispatch> getStretch();

  bool isDone() const { return position == plan.launches.size() && !reading; }
  /// Whether the last stretch ends with a copy to the mailbox.
  bool isReading() const { return reading != nullptr; }
  /// Takes the mailbox's bytes, once that stretch has run.
  void receive(uint64_t bytes);

private:
  void perform(const format::LaunchT &launch);
  void add(Dispatch dispatch);
  void addCopy(const Region &source, const Region &target);
  int64_t computeValue(const format::LaunchT &launch) const;
  int64_t &getVariable(size_t index);

  Module &module;
  const format::PlanT &plan;
  Frame frame;
  size_t position = 0;
  std::vector<Dispatch> stretch;
  /// A launch that is left out passes its barrier on to the next.
  bool barrier = false;
  const format::LaunchT *reading = nullptr;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_WALK_H
