// An app that owns its Vulkan device. One command buffer draws a small image
// with the app's shader, upscales it with Tuff, and presents it with another
// shader.

#include "Renderer.h"
#include "upscaler.h" // Made from upscaler.mlir by tuff_add_module().

#include <cstdio>
#include <fstream>

namespace rt = tuff::runtime;

static void savePicture(const char *path, std::span<const uint32_t> pixels) {
  std::ofstream file(path, std::ios::binary);
  file << "P6 512 512 255\n";
  for (const uint32_t &pixel : pixels)
    file.write(reinterpret_cast<const char *>(&pixel), 3);
  if (!file.flush())
    throw std::runtime_error(std::string("cannot write ") + path);
}

int main(int argc, char **argv) try {
  Renderer app;
  tuff_vulkan_physical_device physical{vkGetInstanceProcAddr, app.instance,
                                       Renderer::kVersion, app.physical};

  // The app creates its device, with what Tuff can use turned on.
  rt::VulkanNeeds needs(physical);
  float priority = 1;
  VkDeviceQueueCreateInfo queue{.sType =
                                    VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                .queueFamilyIndex = needs.queueFamily(),
                                .queueCount = 1,
                                .pQueuePriorities = &priority};
  VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                          .pNext = &needs.features(),
                          .queueCreateInfoCount = 1,
                          .pQueueCreateInfos = &queue,
                          .enabledExtensionCount =
                              static_cast<uint32_t>(needs.extensions().size()),
                          .ppEnabledExtensionNames = needs.extensions().data()};
  app.start(info);

  // Tuff borrows the device and two of the app's buffers.
  rt::Device device =
      rt::adopt({physical, app.device, &info, needs.queueFamily(), app.queue});
  rt::Call upscale(rt::Module(device, upscaler_data, upscaler_size));
  upscale.bindInput(0, rt::wrap(device, app.lowImage));
  upscale.bindOutput(0, rt::wrap(device, app.highImage));
  rt::Buffer status(device, rt::statusSize(upscale));

  VkCommandBuffer commands = app.beginFrame();
  app.draw();
  rt::record(upscale, commands, &status);
  app.present();
  std::span<const uint32_t> pixels = app.finishFrame();

  // This throws if an op met an index out of range.
  std::vector<char> words(status.size());
  status.download(words.data(), words.size());
  rt::checkStatus(upscale, words.data(), words.size());

  const char *path = argc > 1 ? argv[1] : "upscaled.ppm";
  savePicture(path, pixels);
  std::printf("wrote %s, drawn on %s\n", path, device.info().name);
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
