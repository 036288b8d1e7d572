//===- runtime_vulkan.h - Run Tuff on an app's Vulkan objects -----*- C -*-===//
//
// The conventions of runtime.h hold. Vulkan objects that the app passes in stay
// its own, and must outlive every handle that uses them.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_VULKAN_H
#define TUFF_RUNTIME_VULKAN_H

#include "tuff/runtime.h"

#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

//===----------------------------------------------------------------------===//
// Devices
//===----------------------------------------------------------------------===//

typedef struct tuff_vulkan_physical_device {
  /// Tuff looks up every Vulkan function through this.
  PFN_vkGetInstanceProcAddr get_instance_proc_addr;
  VkInstance instance;
  /// The `apiVersion` that the instance was created with: 1.2 or later.
  uint32_t api_version;
  VkPhysicalDevice handle;
} tuff_vulkan_physical_device;

typedef struct tuff_vulkan_needs tuff_vulkan_needs;

/// Works out all that Tuff can use on a device, before the app creates it. Only
/// `timelineSemaphore` is required; the rest lets faster modules run.
TUFF_API tuff_status tuff_vulkan_needs_create(
    const tuff_vulkan_physical_device *physical, tuff_vulkan_needs **out_needs);
/// Returns a chain for VkDeviceCreateInfo's `pNext`. The app may add to it.
TUFF_API VkPhysicalDeviceFeatures2 *
tuff_vulkan_needs_features(tuff_vulkan_needs *needs);
TUFF_API uint32_t
tuff_vulkan_needs_extension_count(const tuff_vulkan_needs *needs);
TUFF_API const char *const *
tuff_vulkan_needs_extensions(const tuff_vulkan_needs *needs);
/// Returns the family that Tuff would take. Any with compute will do.
TUFF_API uint32_t
tuff_vulkan_needs_queue_family(const tuff_vulkan_needs *needs);
TUFF_API void tuff_vulkan_needs_release(tuff_vulkan_needs *needs);

typedef struct tuff_vulkan_device {
  tuff_vulkan_physical_device physical;
  VkDevice handle;
  /// What `handle` was created from. Tuff uses only the features that this
  /// enables, and does not keep the pointer.
  const VkDeviceCreateInfo *create_info;
  uint32_t queue_family;
  VkQueue queue;
  /// Called around each use of `queue`, on the thread that submits. Both are
  /// NULL if the app never uses the queue at the same time as Tuff.
  void (*lock_queue)(void *user_data);
  void (*unlock_queue)(void *user_data);
  void *user_data;
} tuff_vulkan_device;

/// Failure: a required feature is not enabled, or the queue has no compute.
TUFF_API tuff_status tuff_device_adopt(const tuff_vulkan_device *vulkan,
                                       tuff_device **out_device);

//===----------------------------------------------------------------------===//
// Buffers
//===----------------------------------------------------------------------===//

/// The least usage of a buffer that is wrapped. One that a kernel takes beside
/// a tensor too large to bind needs SHADER_DEVICE_ADDRESS too.
#define TUFF_VULKAN_BUFFER_USAGE                                               \
  (VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |     \
   VK_BUFFER_USAGE_TRANSFER_DST_BIT)

typedef struct tuff_vulkan_buffer {
  VkBuffer handle;
  /// That of the whole buffer.
  VkBufferUsageFlags usage;
  /// A multiple of 16, and of the device's minStorageBufferOffsetAlignment.
  VkDeviceSize offset;
  /// A positive multiple of 16, since kernels may touch up to 15 bytes after a
  /// tensor.
  VkDeviceSize size;
} tuff_vulkan_buffer;

/// Makes a buffer of a range of the app's, with no copy. Tuff transfers no
/// ownership between queue families.
TUFF_API tuff_status tuff_buffer_wrap(tuff_device *device,
                                      const tuff_vulkan_buffer *vulkan,
                                      tuff_buffer **out_buffer);
/// Gives the range of any buffer, for the app's own commands.
TUFF_API tuff_status tuff_buffer_get_vulkan(const tuff_buffer *buffer,
                                            tuff_vulkan_buffer *out_vulkan);

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

/// A value of a timeline semaphore.
typedef struct tuff_vulkan_point {
  VkSemaphore semaphore;
  uint64_t value;
} tuff_vulkan_point;

/// Does as tuff_call_submit(). The run starts once all of `waits` are reached,
/// and sets all of `signals` when it ends. On failure it sets none.
TUFF_API tuff_status tuff_call_submit_between(tuff_call *call,
                                              const tuff_vulkan_point *waits,
                                              size_t wait_count,
                                              const tuff_vulkan_point *signals,
                                              size_t signal_count);

/// Returns the bytes of a recorded run's status: 0 if no op checks indices.
TUFF_API size_t tuff_call_status_size(const tuff_call *call);

/// Records a run, between two full barriers, into `commands`, which is outside
/// any render pass. That replaces its compute pipeline, descriptor set 0 and
/// push constants. The run writes the start of `status`, which may be NULL if
/// the status has no bytes: all zeros, unless an index was out of range.
///
/// Ownership: until the commands have run for the last time, keep the call and
/// `status`, and change no binding. Runs of one call may not overlap.
/// Failure: the function's control flow depends on data. Nothing is recorded
/// on failure.
TUFF_API tuff_status tuff_call_record(tuff_call *call, VkCommandBuffer commands,
                                      tuff_buffer *status);

/// Returns the failure that a status, copied to the `size` bytes at `data`,
/// stands for, if any.
TUFF_API tuff_status tuff_call_check_status(const tuff_call *call,
                                            const void *data, size_t size);

#ifdef __cplusplus
}
#endif

#endif // TUFF_RUNTIME_VULKAN_H
