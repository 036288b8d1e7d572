//===- Pipelines.cpp - The pipelines of a module's target -----------------===//

#include "Pipelines.h"

#include <future>
#include <thread>

namespace tuff::impl {

Pipelines::Pipelines(Device &device, const format::TargetT &target,
                     uint32_t checksum)
    : device(device) {
  if (std::string folder = device.getCacheDir(); !folder.empty())
    cache.emplace(device, folder, checksum);
  for (const auto &kernel : target.kernels)
    pipelines.emplace_back(device, *kernel);
}

void Pipelines::compile(std::vector<Pipeline *> wanted) {
  std::erase_if(wanted, [](Pipeline *each) { return each->isCompiled(); });
  std::ranges::sort(wanted);
  wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());
  if (wanted.empty())
    return;

  auto start = std::chrono::steady_clock::now();
  std::atomic<size_t> next = 0;
  auto work = [&] {
    for (size_t index = next++; index < wanted.size(); index = next++)
      device.pipelineCount +=
          wanted[index]->compile(cache ? **cache : VK_NULL_HANDLE);
  };
  // A future waits for its thread when destroyed. Where no thread can be had,
  // it does its share when asked.
  std::vector<std::future<void>> helpers;
  size_t threads =
      std::min<size_t>(std::thread::hardware_concurrency(), wanted.size());
  while (helpers.size() + 1 < threads)
    helpers.push_back(std::async(work));
  work();
  for (std::future<void> &helper : helpers)
    helper.get();

  auto spent = std::chrono::steady_clock::now() - start;
  device.log.say(TUFF_LOG_INFO, "built ", wanted.size(), " pipelines in ",
                 spent / std::chrono::milliseconds(1), " ms");
  if (cache)
    cache->save();
}

} // namespace tuff::impl
