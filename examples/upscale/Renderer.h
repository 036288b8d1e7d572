// Stands for the app's own engine: plain Vulkan, with two compute shaders.

#pragma once

#include <functional>
#include <tuff/runtime_vulkan.hpp>

class Renderer {
public:
  static constexpr uint32_t kVersion = VK_API_VERSION_1_3;

  /// Makes the instance, and picks a GPU if there is one.
  Renderer();
  Renderer(const Renderer &) = delete;
  Renderer &operator=(const Renderer &) = delete;
  ~Renderer();

  /// Makes the device, and all that lives on it.
  void start(const VkDeviceCreateInfo &info);

  VkCommandBuffer beginFrame();
  /// Fills `lowImage`.
  void draw() { dispatch(drawing, 128); }
  /// Puts `highImage` on the screen.
  void present() { dispatch(presenting, 512); }
  /// Runs the frame, and returns the screen's pixels.
  std::span<const uint32_t> finishFrame();

  VkInstance instance{};
  VkPhysicalDevice physical{};
  VkDevice device{};
  VkQueue queue{};
  tuff_vulkan_buffer lowImage{}, highImage{};

private:
  /// Makes an object, which lives as long as the renderer.
  template <typename Info, typename Handle, typename Destroy>
  Handle make(VkResult(VKAPI_PTR *create)(VkDevice, const Info *,
                                          const VkAllocationCallbacks *,
                                          Handle *),
              Destroy destroy, const Info &info);
  tuff_vulkan_buffer makeBuffer(VkDeviceSize size, void **mapped = nullptr);
  void makeDescriptors(std::span<const tuff_vulkan_buffer> buffers);
  VkPipeline makePipeline(std::span<const uint32_t> code);
  void dispatch(VkPipeline pipeline, uint32_t side);

  std::vector<std::function<void()>> cleanUps;
  VkDescriptorSet set{};
  VkPipelineLayout layout{};
  VkPipeline drawing{}, presenting{};
  VkCommandBuffer commands{};
  void *screen = nullptr;
};
