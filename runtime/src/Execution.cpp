//===- Execution.cpp - A plan with its buffers, ready to run --------------===//

#include "Execution.h"

namespace tuff::impl {

Execution::Execution(Module &module, const format::PlanT &plan, Frame bound,
                     Status *status)
    : module(module), plan(plan), frame(std::move(bound)), status(status) {
  if (std::ranges::any_of(plan.launches, [](const auto &launch) {
        return launch->action == format::Action::Read;
      }))
    frame.mailbox = {*mailbox.emplace(*module.device, sizeof(uint64_t),
                                      Allocation::Place::Status),
                     0, sizeof(uint64_t)};
  Walk walk(module, plan, frame);
  record(walk.getStretch());
  isWhole = walk.isDone();
}

Recording &Execution::record(std::vector<Dispatch> stretch) {
  auto found = std::ranges::find(recordings, stretch, &Recording::dispatches);
  if (found != recordings.end()) {
    recordings.splice(recordings.begin(), recordings, found);
    return recordings.front();
  }
  constexpr size_t kMaxRecordings = 64, kMaxDispatches = size_t{1} << 16;
  size_t kept = 0, dispatches = 0;
  recordings.remove_if([&](const Recording &recording) {
    dispatches += recording.dispatches.size();
    return ++kept >= kMaxRecordings || dispatches > kMaxDispatches;
  });
  return recordings.emplace_front(*module.device, std::move(stretch));
}

void Execution::runStretch(Recording &stretch) {
  stretch.run();
  if (status)
    status->check();
}

void Execution::run(std::vector<Dispatch> *met) {
  if (status)
    status->clear();
  if (isWhole)
    return runStretch(recordings.front());
  for (Walk walk(module, plan, frame); !walk.isDone();) {
    std::vector<Dispatch> stretch = walk.getStretch();
    if (stretch.empty() && !walk.isReading())
      continue;
    if (met && !stretch.empty()) {
      size_t start = met->size();
      met->insert(met->end(), stretch.begin(), stretch.end());
      (*met)[start].barrier = start > 0;
    }
    runStretch(record(std::move(stretch)));
    if (mailbox && walk.isReading()) {
      uint64_t bytes = 0;
      mailbox->read(&bytes, sizeof(bytes));
      walk.receive(bytes);
    }
  }
}

const Recording &Execution::getTrace() {
  if (isWhole)
    return recordings.front();
  std::vector<Dispatch> met;
  run(&met);
  return trace.emplace(*module.device, std::move(met));
}

} // namespace tuff::impl
