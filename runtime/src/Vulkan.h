//===- Vulkan.h - Vulkan, reached through its loader ----------------------===//
//
// The runtime does not link the loader, so that a program which uses it starts
// on a machine without Vulkan. Every function is looked up, and called through
// the tables here.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_VULKAN_H
#define TUFF_RUNTIME_SRC_VULKAN_H

#include <vulkan/vulkan_core.h>

#include <utility>
#include <vector>

namespace tuff::impl {

/// The newest version whose features the runtime asks for.
inline constexpr uint32_t kNewestVersion = VK_API_VERSION_1_3;
inline constexpr uint32_t kOldestVersion = VK_API_VERSION_1_2;

/// Fails, naming `action` ("create a buffer") and the cause, on an error.
void check(VkResult result, const char *action);

// clang-format off
#define TUFF_INSTANCE_FUNCTIONS(X)                                             \
  X(DestroyInstance)                                                           \
  X(CreateDevice)                                                              \
  X(EnumerateDeviceExtensionProperties)                                        \
  X(EnumeratePhysicalDevices)                                                  \
  X(GetDeviceProcAddr)                                                         \
  X(GetPhysicalDeviceCooperativeMatrixPropertiesKHR)                           \
  X(GetPhysicalDeviceFeatures2)                                                \
  X(GetPhysicalDeviceProperties)                                               \
  X(GetPhysicalDeviceProperties2)                                              \
  X(GetPhysicalDeviceQueueFamilyProperties)

#define TUFF_DEVICE_FUNCTIONS(X)                                               \
  X(AllocateCommandBuffers)                                                    \
  X(AllocateDescriptorSets)                                                    \
  X(AllocateMemory)                                                            \
  X(BeginCommandBuffer)                                                        \
  X(CmdBindDescriptorSets)                                                     \
  X(CmdBindPipeline)                                                           \
  X(CmdCopyBuffer)                                                             \
  X(CmdDispatch)                                                               \
  X(CmdFillBuffer)                                                             \
  X(CmdPipelineBarrier)                                                        \
  X(CmdPushConstants)                                                          \
  X(CmdResetQueryPool)                                                         \
  X(CmdUpdateBuffer)                                                           \
  X(CmdWriteTimestamp)                                                         \
  X(CreateCommandPool)                                                         \
  X(CreateComputePipelines)                                                    \
  X(CreateDescriptorPool)                                                      \
  X(CreateDescriptorSetLayout)                                                 \
  X(CreatePipelineCache)                                                       \
  X(CreatePipelineLayout)                                                      \
  X(CreateQueryPool)                                                           \
  X(CreateSemaphore)                                                           \
  X(CreateShaderModule)                                                        \
  X(DestroyCommandPool)                                                        \
  X(DestroyDescriptorPool)                                                     \
  X(DestroyDescriptorSetLayout)                                                \
  X(DestroyDevice)                                                             \
  X(DestroyPipeline)                                                           \
  X(DestroyPipelineCache)                                                      \
  X(DestroyPipelineLayout)                                                     \
  X(DestroyQueryPool)                                                          \
  X(DestroySemaphore)                                                          \
  X(DestroyShaderModule)                                                       \
  X(EndCommandBuffer)                                                          \
  X(GetBufferDeviceAddress)                                                    \
  X(GetBufferMemoryRequirements)                                               \
  X(GetDeviceQueue)                                                            \
  X(GetPipelineCacheData)                                                      \
  X(GetPipelineExecutablePropertiesKHR)                                        \
  X(GetPipelineExecutableStatisticsKHR)                                        \
  X(GetQueryPoolResults)                                                       \
  X(GetSemaphoreCounterValue)                                                  \
  X(MapMemory)                                                                 \
  X(QueueSubmit)                                                               \
  X(ResetCommandPool)                                                          \
  X(UpdateDescriptorSets)                                                      \
  X(WaitSemaphores)
// clang-format on

#define TUFF_DECLARE_FUNCTION(name) PFN_vk##name name = nullptr;

/// A VkInstance and its functions.
struct Instance {
  /// Fails if there is no loader or no driver.
  Instance();
  /// Borrows the app's.
  Instance(PFN_vkGetInstanceProcAddr getAddress, VkInstance handle,
           uint32_t version);
  Instance(const Instance &) = delete;
  Instance &operator=(const Instance &) = delete;
  ~Instance();

  VkInstance handle = VK_NULL_HANDLE;
  TUFF_DECLARE_FUNCTION(GetInstanceProcAddr)
  TUFF_INSTANCE_FUNCTIONS(TUFF_DECLARE_FUNCTION)
  /// The newest version that may be used on a device.
  uint32_t version = kNewestVersion;

private:
  void loadFunctions();

  bool isOwned = true;
};

/// The functions of one VkDevice. Those of a disabled extension are null.
struct DeviceFunctions {
  void load(const Instance &instance, VkDevice device);

  TUFF_DEVICE_FUNCTIONS(TUFF_DECLARE_FUNCTION)
};

#undef TUFF_DECLARE_FUNCTION

/// Owns an object that a vkCreate function made on a device.
template <typename Handle>
class Owned {
public:
  using Destroy = void(VKAPI_PTR *)(VkDevice, Handle,
                                    const VkAllocationCallbacks *);

  Owned() = default;
  template <typename Create, typename Info>
  Owned(VkDevice device, Create create, Destroy destroy, const Info &info,
        const char *action)
      : device(device), destroy(destroy) {
    check(create(device, &info, nullptr, &handle), action);
  }
  Owned &operator=(Owned &&other) noexcept {
    std::swap(device, other.device);
    std::swap(destroy, other.destroy);
    std::swap(handle, other.handle);
    return *this;
  }
  ~Owned() {
    if (handle)
      destroy(device, handle, nullptr);
  }

  const Handle &operator*() const { return handle; }

private:
  VkDevice device = VK_NULL_HANDLE;
  Destroy destroy = nullptr;
  Handle handle = VK_NULL_HANDLE;
};

/// Calls one of Vulkan's listing functions twice: for the count, then for the
/// items, which start as copies of `blank`.
template <typename Item, typename List, typename... Args>
std::vector<Item> enumerate(const char *action, Item blank, List list,
                            Args... args) {
  uint32_t count = 0;
  check(list(args..., &count, nullptr), action);
  std::vector<Item> items(count, blank);
  check(list(args..., &count, items.data()), action);
  items.resize(count);
  return items;
}

/// Adds `next` to the pNext chain of `head`.
template <typename Head, typename Next>
void chain(Head &head, Next &next) {
  next.pNext = const_cast<void *>(head.pNext);
  head.pNext = &next;
}

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_VULKAN_H
