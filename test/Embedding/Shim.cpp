//===- Shim.cpp - A Vulkan loader that fails on demand --------------------===//

#include "Shim.h"

#include <cstdlib>
#include <dlfcn.h>
#include <string_view>
#include <tuple>

using namespace tuff::test;

Shim &tuff::test::getShim() {
  static Shim shim;
  return shim;
}

ShimInUse::ShimInUse() {
  Dl_info self{};
  dladdr(reinterpret_cast<void *>(getShim), &self);
  setenv("TUFF_VULKAN_LOADER", self.dli_fname, 1);
}

ShimInUse::~ShimInUse() { unsetenv("TUFF_VULKAN_LOADER"); }

namespace {

PFN_vkGetDeviceProcAddr getFromDevice;

/// A device that fails a submission or a wait is not left running.
void settle(VkDevice device) {
  reinterpret_cast<PFN_vkDeviceWaitIdle>(
      getFromDevice(device, "vkDeviceWaitIdle"))(device);
}
std::atomic<VkDevice> lastDevice;

/// `Tag` tells apart functions of one type.
template <int Tag, typename Function>
struct Hook;

template <int Tag, typename Result, typename... Args>
struct Hook<Tag, Result(VKAPI_PTR *)(Args...)> {
  static Result VKAPI_CALL call(Args... args) {
    Shim &shim = getShim();
    std::tuple arguments(args...);
    if constexpr (std::is_void_v<Result>) {
      // The handle comes before the allocator's callbacks, and may be null.
      shim.liveObjects -= std::get<sizeof...(Args) - 2>(arguments) != nullptr;
      real(args...);
    } else {
      std::string_view name = text;
      if (int number = shim.calls++;
          number >= shim.first && number <= shim.last) {
        const char *none = nullptr;
        shim.victim.compare_exchange_strong(none, text);
        if (name == "vkQueueSubmit" || name.find("Semaphore") != name.npos)
          settle(lastDevice);
        return shim.fault;
      }
      if constexpr (std::is_same_v<decltype(real), PFN_vkCreatePipelineCache>)
        shim.cachedBytes = std::get<1>(arguments)->initialDataSize;
      VkResult result = real(args...);
      shim.liveObjects +=
          result == VK_SUCCESS &&
          (name.starts_with("vkCreate") || name == "vkAllocateMemory");
      return result;
    }
  }

  static inline Result(VKAPI_PTR *real)(Args...);
  static inline const char *text;
};

PFN_vkVoidFunction wrap(std::string_view name, PFN_vkVoidFunction real) {
#define HOOK(function)                                                         \
  if (real && name == "vk" #function) {                                        \
    using Own = Hook<__COUNTER__, PFN_vk##function>;                           \
    Own::real = reinterpret_cast<PFN_vk##function>(real);                      \
    Own::text = "vk" #function;                                                \
    return reinterpret_cast<PFN_vkVoidFunction>(Own::call);                    \
  }
#define OBJECT(kind) HOOK(Create##kind) HOOK(Destroy##kind)
  // clang-format off
  OBJECT(Buffer) OBJECT(CommandPool) OBJECT(DescriptorPool) OBJECT(Device)
  OBJECT(DescriptorSetLayout) OBJECT(Instance) OBJECT(PipelineCache)
  OBJECT(PipelineLayout) OBJECT(QueryPool) OBJECT(Semaphore) OBJECT(ShaderModule)
  HOOK(CreateComputePipelines) HOOK(DestroyPipeline)
  HOOK(AllocateMemory) HOOK(FreeMemory)
  HOOK(AllocateCommandBuffers) HOOK(AllocateDescriptorSets)
  HOOK(BeginCommandBuffer) HOOK(BindBufferMemory) HOOK(BindBufferMemory2)
  HOOK(EndCommandBuffer) HOOK(EnumerateDeviceExtensionProperties)
  HOOK(EnumerateInstanceVersion) HOOK(EnumeratePhysicalDevices)
  HOOK(FlushMappedMemoryRanges) HOOK(InvalidateMappedMemoryRanges)
  HOOK(GetPhysicalDeviceCooperativeMatrixPropertiesKHR)
  HOOK(GetPipelineCacheData) HOOK(GetPipelineExecutablePropertiesKHR)
  HOOK(GetPipelineExecutableStatisticsKHR) HOOK(GetQueryPoolResults)
  HOOK(GetSemaphoreCounterValue) HOOK(MapMemory) HOOK(QueueSubmit)
  HOOK(ResetCommandPool) HOOK(WaitSemaphores)
      // clang-format on
      return real;
}

PFN_vkVoidFunction VKAPI_CALL getDeviceFunction(VkDevice device,
                                                const char *name) {
  lastDevice = device;
  return wrap(name, getFromDevice(device, name));
}

} // namespace

extern "C" PFN_vkVoidFunction VKAPI_CALL
vkGetInstanceProcAddr(VkInstance instance, const char *name) {
  static auto real = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "vkGetInstanceProcAddr"));
  if (std::string_view(name) != "vkGetDeviceProcAddr")
    return wrap(name, real(instance, name));
  getFromDevice =
      reinterpret_cast<PFN_vkGetDeviceProcAddr>(real(instance, name));
  return reinterpret_cast<PFN_vkVoidFunction>(getDeviceFunction);
}
