//===- DeviceList.h - Finding and choosing a device -----------------------===//

#ifndef TUFF_RUNTIME_SRC_DEVICELIST_H
#define TUFF_RUNTIME_SRC_DEVICELIST_H

#include "PhysicalDevice.h"

namespace tuff::impl {

using DeviceList = std::vector<std::shared_ptr<const PhysicalDevice>>;

DeviceList listDevices();

/// Returns the usable device that `selector` picks, as tuff_device_open() says.
std::shared_ptr<const PhysicalDevice> selectDevice(const DeviceList &devices,
                                                   std::string_view selector);

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_DEVICELIST_H
