//===- Execution.cpp - A plan with its buffers, ready to run --------------===//

#include "Execution.h"

namespace tuff::impl {

Execution::Execution(Module &module, const format::PlanT &plan, Frame bound,
                     Status *status)
    : module(module), plan(plan), frame(std::move(bound)), status(status) {
  if (std::ranges::any_of(plan.launches, [](const auto &launch) {
        return launch->action == format::Action::Read;
      }))
    frame.mailbox = {*mailbox.emplace(module.device->getAllocator(),
                                      sizeof(uint64_t),
                                      Allocation::Place::Status),
                     0, sizeof(uint64_t)};
  Walk walk(module, plan, frame);
  record(walk.getStretch());
  whole = walk.isDone();
  Recording &first = recordings.front();
  module.device->log.say(TUFF_LOG_INFO, "recorded ", first.dispatches.size(),
                         " dispatches in ", first.getCommands().getSliceCount(),
                         " submissions");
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
  std::vector<Pipeline *> pipelines;
  for (const Dispatch &dispatch : stretch)
    if (dispatch.pipeline)
      pipelines.push_back(dispatch.pipeline);
  module.pipelines->compile(std::move(pipelines));
  return recordings.emplace_front(*module.device, std::move(stretch));
}

uint64_t Execution::submit(const Points &points) {
  if (whole)
    return recordings.front().getCommands().submit(points);
  Queue &queue = module.device->getQueue();
  if (!points.waits.empty())
    queue.submit(VK_NULL_HANDLE, {.waits = points.waits});
  run(nullptr);
  return points.signals.empty()
             ? 0
             : queue.submit(VK_NULL_HANDLE, {.signals = points.signals});
}

void Execution::recordInto(VkCommandBuffer commands,
                           const Region &statusCopy) const {
  if (!whole)
    fail(TUFF_ERROR_UNSUPPORTED, "cannot record the call: ",
         mailbox ? "its control flow depends on data"
                 : "its loops are too long for one command buffer",
         "; submit it instead");
  Encoder encoder{module.device->vk, commands};
  encoder.acquire();
  if (status) {
    status->recordClear(encoder);
    encoder.separateAll();
  }
  recordings.front().recordAll(encoder);
  if (status) {
    encoder.separateAll();
    status->recordCopy(encoder, statusCopy);
  }
  encoder.release();
}

void Execution::run(std::vector<Dispatch> *met) {
  if (status)
    status->clear();
  for (Walk walk(module, plan, frame); !walk.isDone();) {
    std::vector<Dispatch> stretch = walk.getStretch();
    if (stretch.empty() && !walk.isReading())
      continue;
    if (met && !stretch.empty()) {
      size_t start = met->size();
      met->insert(met->end(), stretch.begin(), stretch.end());
      (*met)[start].barrier = start > 0;
    }
    record(std::move(stretch)).getCommands().run();
    if (status)
      status->check();
    if (mailbox && walk.isReading()) {
      uint64_t bytes = 0;
      mailbox->read(&bytes, sizeof(bytes));
      walk.receive(bytes);
    }
  }
}

const Recording &Execution::getTrace() {
  if (whole)
    return recordings.front();
  std::vector<Dispatch> met;
  run(&met);
  return trace.emplace(*module.device, std::move(met));
}

} // namespace tuff::impl
