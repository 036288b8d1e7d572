//===- Vulkan.cpp - Vulkan, reached through its loader --------------------===//

#include "Vulkan.h"

#include "Failure.h"
#include "Platform.h"

#include <cstdlib>

namespace tuff::impl {

void check(VkResult result, const char *action) {
  if (result >= VK_SUCCESS)
    return;
  auto failWith = [&](tuff_code code, const std::string &cause) {
    fail(code, "cannot ", action, ": ", cause);
  };
  switch (result) {
  case VK_ERROR_OUT_OF_HOST_MEMORY:
    return failWith(TUFF_ERROR_OUT_OF_MEMORY, "out of host memory");
  case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    return failWith(TUFF_ERROR_OUT_OF_MEMORY, "out of device memory");
  case VK_ERROR_DEVICE_LOST:
    return failWith(TUFF_ERROR_DEVICE_LOST, "the device was lost");
  case VK_ERROR_INITIALIZATION_FAILED:
    return failWith(TUFF_ERROR_INTERNAL, "the driver failed to initialize it");
  case VK_ERROR_UNKNOWN:
    return failWith(TUFF_ERROR_INTERNAL,
                    "the driver refused, giving no reason");
  case VK_ERROR_LAYER_NOT_PRESENT:
    return failWith(TUFF_ERROR_INTERNAL, "a Vulkan layer is missing");
  default:
    return failWith(TUFF_ERROR_INTERNAL,
                    concat("Vulkan error ", static_cast<int>(result)));
  }
}

/// The loader stays open, since drivers leave threads and exit handlers behind.
static PFN_vkGetInstanceProcAddr openLoader() {
  const char *path = std::getenv("TUFF_VULKAN_LOADER");
  if (!path || !*path)
    path = kLoaderName;
  std::string cause;
  void *entry = findSymbol(path, "vkGetInstanceProcAddr", cause);
  if (!entry)
    fail(TUFF_ERROR_NO_LOADER, "no Vulkan loader was found (", cause,
         "): install one, and a Vulkan driver");
  return reinterpret_cast<PFN_vkGetInstanceProcAddr>(entry);
}

#define TUFF_LOOK_UP(getAddress, owner, name)                                  \
  reinterpret_cast<PFN_vk##name>(getAddress(owner, "vk" #name))

Instance::Instance() : GetInstanceProcAddr(openLoader()) {
  uint32_t offered = VK_API_VERSION_1_0;
  if (auto getVersion =
          TUFF_LOOK_UP(GetInstanceProcAddr, nullptr, EnumerateInstanceVersion))
    check(getVersion(&offered), "get the Vulkan loader's version");
  if (offered < kOldestVersion)
    fail(TUFF_ERROR_NO_LOADER, "the Vulkan loader has version 1.",
         VK_API_VERSION_MINOR(offered), ", but Tuff needs 1.2");

  VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                .pEngineName = "Tuff",
                                .apiVersion = kNewestVersion};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                            .pApplicationInfo = &application};
  VkResult result = TUFF_LOOK_UP(GetInstanceProcAddr, nullptr,
                                 CreateInstance)(&info, nullptr, &handle);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
    fail(TUFF_ERROR_NO_DRIVER,
         "no Vulkan driver was found: install your GPU's, or lavapipe to run "
         "on the CPU, and check VK_DRIVER_FILES if it is set");
  check(result, "create a Vulkan instance");
  loadFunctions();
}

Instance::Instance(PFN_vkGetInstanceProcAddr getAddress, VkInstance handle,
                   uint32_t version)
    : handle(handle), GetInstanceProcAddr(getAddress), version(version),
      isOwned(false) {
  if (version < kOldestVersion)
    fail(TUFF_ERROR_UNSUPPORTED, "the instance is for Vulkan 1.",
         VK_API_VERSION_MINOR(version), ", but Tuff needs 1.2");
  loadFunctions();
}

void Instance::loadFunctions() {
#define TUFF_LOAD(name) name = TUFF_LOOK_UP(GetInstanceProcAddr, handle, name);
  TUFF_INSTANCE_FUNCTIONS(TUFF_LOAD)
#undef TUFF_LOAD
}

Instance::~Instance() {
  if (isOwned)
    DestroyInstance(handle, nullptr);
}

void DeviceFunctions::load(const Instance &instance, VkDevice device) {
#define TUFF_LOAD(name)                                                        \
  name = TUFF_LOOK_UP(instance.GetDeviceProcAddr, device, name);
  TUFF_DEVICE_FUNCTIONS(TUFF_LOAD)
#undef TUFF_LOAD
}

} // namespace tuff::impl
