//===- Queue.cpp - A device's one queue -----------------------------------===//

#include "Queue.h"

namespace tuff::impl {

Queue::Queue(const DeviceFunctions &vk, const tuff_vulkan_device &vulkan)
    : vk(vk), vulkan(vulkan) {
  VkSemaphoreTypeCreateInfo type{
      .sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  timeline = {
      vulkan.handle, vk.CreateSemaphore, vk.DestroySemaphore,
      VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type},
      "create a semaphore"};
}

VkResult Queue::noteLoss(VkResult result) {
  if (result == VK_ERROR_DEVICE_LOST)
    isLost = true;
  return isLost ? VK_ERROR_DEVICE_LOST : result;
}

uint64_t Queue::submit(VkCommandBuffer commands, const Points &points) {
  // The app's lock comes first: with a recursive one, it may call in holding
  // it.
  struct AppLock {
    explicit AppLock(const tuff_vulkan_device &vulkan) : vulkan(vulkan) {
      if (vulkan.lock_queue)
        vulkan.lock_queue(vulkan.user_data);
    }
    ~AppLock() {
      if (vulkan.unlock_queue)
        vulkan.unlock_queue(vulkan.user_data);
    }
    const tuff_vulkan_device &vulkan;
  } appLock(vulkan);
  std::scoped_lock lock(mutex);

  const tuff_vulkan_point own[] = {{*timeline, last + 1}};
  semaphores.clear();
  values.clear();
  for (std::span list : {points.waits, points.signals, {own}})
    for (const tuff_vulkan_point &point : list) {
      semaphores.push_back(point.semaphore);
      values.push_back(point.value);
    }
  auto waits = static_cast<uint32_t>(points.waits.size()),
       signals = static_cast<uint32_t>(values.size() - waits);
  stages.resize(waits, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);

  VkTimelineSemaphoreSubmitInfo timelines{
      .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
      .waitSemaphoreValueCount = waits,
      .pWaitSemaphoreValues = values.data(),
      .signalSemaphoreValueCount = signals,
      .pSignalSemaphoreValues = &values[waits]};
  VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                    .pNext = &timelines,
                    .waitSemaphoreCount = waits,
                    .pWaitSemaphores = semaphores.data(),
                    .pWaitDstStageMask = stages.data(),
                    .commandBufferCount = commands ? 1U : 0U,
                    .pCommandBuffers = &commands,
                    .signalSemaphoreCount = signals,
                    .pSignalSemaphores = &semaphores[waits]};
  check(noteLoss(isLost
                     ? VK_ERROR_DEVICE_LOST
                     : vk.QueueSubmit(vulkan.queue, 1, &info, VK_NULL_HANDLE)),
        "submit work");
  return ++last;
}

bool Queue::isDone(uint64_t ticket) {
  uint64_t reached = 0;
  check(
      noteLoss(vk.GetSemaphoreCounterValue(vulkan.handle, *timeline, &reached)),
      "ask for the work's progress");
  return reached >= ticket;
}

VkResult Queue::tryToWait(uint64_t ticket) noexcept {
  if (ticket <= finished)
    return VK_SUCCESS;
  VkSemaphoreWaitInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                           .semaphoreCount = 1,
                           .pSemaphores = &*timeline,
                           .pValues = &ticket};
  // A finite wait notices a loss that another thread has met.
  constexpr uint64_t kSecond = 1'000'000'000;
  VkResult result = VK_TIMEOUT;
  while (result == VK_TIMEOUT)
    result = noteLoss(vk.WaitSemaphores(vulkan.handle, &info, kSecond));
  if (result == VK_SUCCESS)
    finished = ticket;
  return result;
}

void Queue::drain(uint64_t ticket) noexcept {
  for (int attempt = 0; attempt < 3 && !isLost; ++attempt)
    if (tryToWait(ticket) == VK_SUCCESS)
      return;
}

void Queue::wait(uint64_t ticket) {
  VkResult result = tryToWait(ticket);
  if (result != VK_SUCCESS)
    drain(ticket);
  check(result, "finish the submitted work");
}

} // namespace tuff::impl
