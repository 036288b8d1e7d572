//===- DeviceList.cpp - Finding and choosing a device ---------------------===//

#include "DeviceList.h"

#include "Failure.h"

#include <algorithm>
#include <cctype>

namespace tuff::impl {

DeviceList listDevices() {
  auto instance = std::make_shared<const Instance>();
  auto list = [&](uint32_t *count, VkPhysicalDevice *items) {
    VkResult result =
        instance->EnumeratePhysicalDevices(instance->handle, count, items);
    // The loader answers so when its drivers find none of their hardware.
    if (result != VK_ERROR_INITIALIZATION_FAILED)
      return result;
    *count = 0;
    return VK_SUCCESS;
  };
  DeviceList devices;
  for (auto *handle : enumerate("list the devices", VkPhysicalDevice{}, list))
    devices.push_back(std::make_shared<const PhysicalDevice>(instance, handle));
  // The loader unloads the drivers with the last instance, and NVIDIA's fails
  // to load again after some thirty times. So the first instance is never
  // destroyed.
  if (!devices.empty()) {
    [[maybe_unused]] static const auto *volatile first = new auto(instance);
  }
  return devices;
}

/// Higher is better.
static int getPreference(const tuff_device_info &info) {
  switch (info.type) {
  case TUFF_DEVICE_DISCRETE:
    return 3;
  case TUFF_DEVICE_INTEGRATED:
    return 2;
  case TUFF_DEVICE_CPU:
    return 0;
  default:
    return 1;
  }
}

static bool isSelected(std::string_view selector, size_t index,
                       std::string_view name) {
  if (selector.empty() || selector == "auto")
    return true;
  if (selector.find_first_not_of("0123456789") == std::string_view::npos)
    return selector == std::to_string(index);
  auto sameLetter = [](unsigned char left, unsigned char right) {
    return std::tolower(left) == std::tolower(right);
  };
  return !std::ranges::search(name, selector, sameLetter).empty();
}

std::shared_ptr<const PhysicalDevice> selectDevice(const DeviceList &devices,
                                                   std::string_view selector) {
  if (devices.empty())
    fail(TUFF_ERROR_NO_DEVICE,
         "no Vulkan device was found: no installed driver serves this machine");
  std::shared_ptr<const PhysicalDevice> best;
  std::string choices;
  for (size_t index = 0; index < devices.size(); ++index) {
    const tuff_device_info &info = devices[index]->info;
    appendItem(choices, concat(index, ": ", info.name), "; ");
    if (info.unusable_reason)
      choices += concat(" (unusable: ", info.unusable_reason, ")");
    else if (isSelected(selector, index, info.name) &&
             (!best || getPreference(info) > getPreference(best->info)))
      best = devices[index];
  }
  if (!best)
    fail(TUFF_ERROR_NO_DEVICE, "no usable Vulkan device matches '", selector,
         "'; the devices are ", choices);
  return best;
}

} // namespace tuff::impl
