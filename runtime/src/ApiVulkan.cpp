//===- ApiVulkan.cpp - The functions of runtime_vulkan.h ------------------===//

#include "Api.h"

using namespace tuff::impl;

struct tuff_vulkan_needs {
  explicit tuff_vulkan_needs(const PhysicalDevice &physical)
      : queueFamily(physical.queueFamily) {
    features.request(physical.features, physical.getVersion());
  }

  FeatureChain features;
  uint32_t queueFamily;
};

static void checkFields(const tuff_vulkan_physical_device &physical) {
  NOT_NULL(physical.get_instance_proc_addr);
  NOT_NULL(physical.instance);
  NOT_NULL(physical.handle);
}

static std::span<const tuff_vulkan_point>
checkPoints(const tuff_vulkan_point *points, size_t count) {
  std::span list(requireData(points, count), count);
  for (const tuff_vulkan_point &point : list)
    if (!point.semaphore)
      fail(TUFF_ERROR_INVALID_ARGUMENT, "a semaphore is null");
  return list;
}

tuff_status
tuff_vulkan_needs_create(const tuff_vulkan_physical_device *physical,
                         tuff_vulkan_needs **out_needs) {
  return produce(out_needs, [&] {
    checkFields(*NOT_NULL(physical));
    return new tuff_vulkan_needs(*borrowPhysicalDevice(*physical));
  });
}

VkPhysicalDeviceFeatures2 *
tuff_vulkan_needs_features(tuff_vulkan_needs *needs) {
  return needs ? &needs->features.head : nullptr;
}

uint32_t tuff_vulkan_needs_extension_count(const tuff_vulkan_needs *needs) {
  return needs ? needs->features.extensions.size() : 0;
}

const char *const *
tuff_vulkan_needs_extensions(const tuff_vulkan_needs *needs) {
  return needs ? needs->features.extensions.data() : nullptr;
}

uint32_t tuff_vulkan_needs_queue_family(const tuff_vulkan_needs *needs) {
  return needs ? needs->queueFamily : 0;
}

void tuff_vulkan_needs_release(tuff_vulkan_needs *needs) { delete needs; }

tuff_status tuff_device_adopt(const tuff_vulkan_device *vulkan,
                              tuff_device **out_device) {
  return produce(out_device, [&] {
    checkFields(NOT_NULL(vulkan)->physical);
    NOT_NULL(vulkan->handle);
    NOT_NULL(vulkan->create_info);
    NOT_NULL(vulkan->queue);
    if (!vulkan->lock_queue != !vulkan->unlock_queue)
      fail(TUFF_ERROR_INVALID_ARGUMENT,
           "give both of lock_queue and unlock_queue, or neither");
    return new tuff_device{std::make_shared<Device>(*vulkan)};
  });
}

tuff_status tuff_buffer_wrap(tuff_device *device,
                             const tuff_vulkan_buffer *vulkan,
                             tuff_buffer **out_buffer) {
  return produce(out_buffer, [&] {
    return new tuff_buffer{
        std::make_shared<Buffer>(NOT_NULL(device)->device, *NOT_NULL(vulkan))};
  });
}

tuff_status tuff_buffer_get_vulkan(const tuff_buffer *buffer,
                                   tuff_vulkan_buffer *out_vulkan) {
  return produce(out_vulkan,
                 [&] { return NOT_NULL(buffer)->buffer->getVulkan(); });
}

tuff_status tuff_call_submit_between(tuff_call *call,
                                     const tuff_vulkan_point *waits,
                                     size_t wait_count,
                                     const tuff_vulkan_point *signals,
                                     size_t signal_count) {
  return guard([&] {
    NOT_NULL(call)->call.submit(
        {checkPoints(waits, wait_count), checkPoints(signals, signal_count)});
  });
}

size_t tuff_call_status_size(const tuff_call *call) {
  return call ? call->call.getStatusSize() : 0;
}

tuff_status tuff_call_record(tuff_call *call, VkCommandBuffer commands,
                             tuff_buffer *status) {
  return guard([&] {
    NOT_NULL(call)->call.record(NOT_NULL(commands),
                                status ? status->buffer.get() : nullptr);
  });
}

tuff_status tuff_call_check_status(const tuff_call *call, const void *data,
                                   size_t size) {
  return guard([&] {
    checkStatusCopy(
        NOT_NULL(call)->call.getPlan().failures,
        {static_cast<const uint8_t *>(requireData(data, size)), size});
  });
}
