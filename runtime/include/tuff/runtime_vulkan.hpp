//===- runtime_vulkan.hpp - C++ wrappers of runtime_vulkan.h --------------===//

#ifndef TUFF_RUNTIME_VULKAN_HPP
#define TUFF_RUNTIME_VULKAN_HPP

#include "tuff/runtime.hpp"
#include "tuff/runtime_vulkan.h"

namespace tuff::runtime {

class VulkanNeeds
    : public Handle<tuff_vulkan_needs, tuff_vulkan_needs_release> {
public:
  explicit VulkanNeeds(const tuff_vulkan_physical_device &physical) {
    create(tuff_vulkan_needs_create, &physical);
  }
  VkPhysicalDeviceFeatures2 &features() const {
    return *tuff_vulkan_needs_features(get());
  }
  std::span<const char *const> extensions() const {
    return {tuff_vulkan_needs_extensions(get()),
            tuff_vulkan_needs_extension_count(get())};
  }
  uint32_t queueFamily() const { return tuff_vulkan_needs_queue_family(get()); }
};

inline Device adopt(const tuff_vulkan_device &vulkan) {
  tuff_device *device = nullptr;
  check(tuff_device_adopt(&vulkan, &device));
  return Device::own(device);
}

inline Buffer wrap(const Device &device, const tuff_vulkan_buffer &vulkan) {
  tuff_buffer *buffer = nullptr;
  check(tuff_buffer_wrap(device.get(), &vulkan, &buffer));
  return Buffer::own(buffer);
}

inline tuff_vulkan_buffer getVulkan(const Buffer &buffer) {
  tuff_vulkan_buffer vulkan{};
  check(tuff_buffer_get_vulkan(buffer.get(), &vulkan));
  return vulkan;
}

inline void submitBetween(const Call &call,
                          std::span<const tuff_vulkan_point> waits,
                          std::span<const tuff_vulkan_point> signals) {
  check(tuff_call_submit_between(call.get(), waits.data(), waits.size(),
                                 signals.data(), signals.size()));
}

inline size_t statusSize(const Call &call) {
  return tuff_call_status_size(call.get());
}

inline void record(const Call &call, VkCommandBuffer commands,
                   const Buffer *status = nullptr) {
  check(
      tuff_call_record(call.get(), commands, status ? status->get() : nullptr));
}

inline void checkStatus(const Call &call, const void *data, size_t size) {
  check(tuff_call_check_status(call.get(), data, size));
}

} // namespace tuff::runtime

#endif // TUFF_RUNTIME_VULKAN_HPP
