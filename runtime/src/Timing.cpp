//===- Timing.cpp - Timing calls on the device ----------------------------===//

#include "Timing.h"

#include "Failure.h"

#include <cmath>

namespace tuff::impl {
namespace {

/// Short calls are repeated until one replay lasts this long.
constexpr double kReplaySeconds = 2e-3;
constexpr size_t kMaxDispatchesInReplay = 2048;

/// A phase ends after `count` replays or `seconds`, whichever comes first, but
/// never before `minCount`.
struct Phase {
  size_t minCount;
  size_t count;
  double seconds;
};
constexpr Phase kWarmUp = {1, 4, 0.05};
constexpr Phase kMeasure = {3, 11, 0.5};

/// Commands that are divided into laps by timestamps.
class Stopwatch {
public:
  /// `recordLap(commands, lap)` records one lap's work. It starts with a
  /// barrier unless it is the first.
  template <typename RecordLap>
  Stopwatch(Device &device, size_t lapCount, RecordLap recordLap)
      : device(device), markCount(lapCount + 1), commands(device) {
    if (device.physical->timestampBits == 0)
      fail(TUFF_ERROR_UNSUPPORTED, device.physical->info.name,
           " has no timestamps on its compute queue");
    VkQueryPoolCreateInfo info{.sType =
                                   VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                               .queryType = VK_QUERY_TYPE_TIMESTAMP,
                               .queryCount = markCount};
    pool = {device.getHandle(), device.vk.CreateQueryPool,
            device.vk.DestroyQueryPool, info, "create a query pool"};
    commands.record([&] {
      device.vk.CmdResetQueryPool(commands.get().handle, *pool, 0, markCount);
      mark(0);
      for (size_t lap = 0; lap < lapCount; ++lap) {
        recordLap(commands, lap);
        mark(lap + 1);
      }
    });
  }

  /// Runs the commands once, and returns each lap's seconds.
  std::vector<double> replay() {
    commands.run();
    std::vector<uint64_t> ticks(markCount);
    check(device.vk.GetQueryPoolResults(
              device.getHandle(), *pool, 0, markCount,
              markCount * sizeof(uint64_t), ticks.data(), sizeof(uint64_t),
              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
          "read timestamps");
    uint64_t mask = UINT64_MAX >> (64 - device.physical->timestampBits);
    double period = device.physical->getLimits().timestampPeriod * 1e-9;
    std::vector<double> laps(markCount - 1);
    for (size_t lap = 0; lap < laps.size(); ++lap)
      laps[lap] =
          static_cast<double>((ticks[lap + 1] - ticks[lap]) & mask) * period;
    return laps;
  }

  /// Warms up, and returns the laps of all later replays, one after another.
  std::vector<double> measure() {
    repeat(kWarmUp);
    return repeat(kMeasure);
  }

private:
  /// The timestamp is written once all earlier commands are done.
  void mark(uint32_t index) {
    device.vk.CmdWriteTimestamp(commands.get().handle,
                                VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, *pool,
                                index);
  }

  std::vector<double> repeat(const Phase &phase) {
    std::vector<double> all;
    double spent = 0;
    for (size_t done = 0;
         done < phase.minCount || (done < phase.count && spent < phase.seconds);
         ++done)
      for (double lap : replay()) {
        all.push_back(lap);
        spent += lap;
      }
    return all;
  }

  Device &device;
  uint32_t markCount;
  Owned<VkQueryPool> pool;
  Commands commands;
};

double getMedian(std::vector<double> values) {
  auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// Returns the calls' recordings. They dispatch the same kernels, unless that
/// depends on their data.
std::vector<const Recording *> prepareAlike(std::span<Call *const> calls) {
  if (calls.empty())
    fail(TUFF_ERROR_INVALID_ARGUMENT, "timing needs at least one call");
  std::vector<const Recording *> recordings;
  for (Call *call : calls) {
    recordings.push_back(&call->getTrace());
    if (&call->getSignature() != &calls[0]->getSignature() ||
        call->getSymbols() != calls[0]->getSymbols())
      fail(TUFF_ERROR_INVALID_ARGUMENT,
           "calls that are timed together must run one function of one module, "
           "on inputs of the same shapes");
  }
  return recordings;
}

LaunchTime describe(const Dispatch &dispatch, double seconds) {
  if (!dispatch.pipeline)
    return {"(transfer)",
            "",
            seconds,
            {},
            dispatch.buffers.size() * dispatch.buffers.back().size};
  const format::KernelT &kernel = dispatch.pipeline->kernel;
  LaunchTime time{kernel.name,    kernel.location,
                  seconds,        dispatch.pipeline->getStatistics(),
                  dispatch.bytes, dispatch.getFlops()};
  for (const std::string &feature : kernel.features)
    if (feature.starts_with("matrix_"))
      time.matrix = feature;
  return time;
}

} // namespace

double benchmark(std::span<Call *const> calls) {
  std::vector<const Recording *> recordings = prepareAlike(calls);
  const Recording *strictest =
      std::ranges::max(recordings, {}, &Recording::hasTransfers);
  auto timeCalls = [&](size_t count) {
    return Stopwatch(calls[0]->getDevice(), 1, [&](Commands &commands, size_t) {
      for (size_t index = 0; index < count; ++index) {
        if (index > 0)
          commands.get().separate(strictest->hasTransfers);
        recordings[index % calls.size()]->recordAll(commands);
      }
    });
  };

  // The first run of a kernel can be far slower than the rest.
  Stopwatch oneRound = timeCalls(calls.size());
  oneRound.replay();
  double wanted =
      std::ceil(kReplaySeconds / std::max(oneRound.replay()[0], 1e-9));
  size_t dispatches = calls.size() * recordings[0]->dispatches.size();
  size_t allowed = kMaxDispatchesInReplay / std::max<size_t>(dispatches, 1);
  size_t rounds =
      std::max<size_t>(std::min(static_cast<size_t>(wanted), allowed), 1);

  size_t count = rounds * calls.size();
  return getMedian(timeCalls(count).measure()) / static_cast<double>(count);
}

std::vector<LaunchTime> profile(std::span<Call *const> calls) {
  std::vector<const Recording *> recordings = prepareAlike(calls);
  const std::vector<Dispatch> &dispatches = recordings[0]->dispatches;
  size_t count = dispatches.size();
  for (const Recording *recording : recordings)
    if (!std::ranges::equal(recording->dispatches, dispatches, {},
                            &Dispatch::pipeline, &Dispatch::pipeline))
      fail(TUFF_ERROR_INVALID_ARGUMENT,
           "calls that are profiled together must take the same branches");
  std::vector<double> laps =
      Stopwatch(calls[0]->getDevice(), calls.size() * count,
                [&](Commands &commands, size_t lap) {
                  if (lap > 0)
                    commands.get().separate(
                        !dispatches[lap % count].pipeline ||
                        !dispatches[(lap - 1) % count].pipeline);
                  const Recording &own = *recordings[lap / count];
                  own.recordOne(
                      commands.reserve(dispatches[lap % count].estimateWork()),
                      lap % count);
                })
          .measure();

  std::vector<LaunchTime> launches;
  for (size_t index = 0; index < count; ++index) {
    std::vector<double> samples;
    for (size_t lap = index; lap < laps.size(); lap += count)
      samples.push_back(laps[lap]);
    launches.push_back(describe(dispatches[index], getMedian(samples)));
  }
  return launches;
}

} // namespace tuff::impl
