//===- App.h - An app's own Vulkan objects --------------------------------===//

#ifndef TUFF_TEST_EMBEDDING_APP_H
#define TUFF_TEST_EMBEDDING_APP_H

#include "Programs.h"
#include "tuff/runtime_vulkan.hpp"

#include <functional>

namespace tuff::test {

class App : public testing::Test {
protected:
  App();
  ~App() override;

  /// Creates the device, with the given features and extensions.
  void create(const void *features,
              std::span<const char *const> extensions = {});
  /// Creates it with all that Tuff can use, and has Tuff adopt it.
  runtime::Device adoptWithAll();

  /// Returns a buffer of 4096 bytes, which `memory` then maps.
  VkBuffer createBuffer();
  VkSemaphore createSemaphore();
  /// Records a command buffer with `write`, and runs it.
  void runCommands(const std::function<void(VkCommandBuffer)> &write);

  tuff_vulkan_device vulkan{};
  std::optional<runtime::VulkanNeeds> needs;
  std::span<int32_t> memory;

private:
  float priority = 1;
  VkDeviceQueueCreateInfo queueInfo{};
  VkDeviceCreateInfo deviceInfo{};
  std::vector<std::function<void()>> cleanUps;
};

} // namespace tuff::test

#endif // TUFF_TEST_EMBEDDING_APP_H
