//===- DeviceFlag.h - Which device a command uses -------------------------===//
//
// Defines --device, which TUFF_DEVICE stands in for.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_TOOLS_COMMON_DEVICEFLAG_H
#define TUFF_TOOLS_COMMON_DEVICEFLAG_H

#include "tuff/runtime.hpp"

namespace tuff::tools {

/// Whether the user left the choice of device to us.
bool isDeviceAutomatic();

/// Whether the user chose the reference interpreter.
bool isDeviceReference();

/// Opens the chosen Vulkan device.
runtime::Device openDevice();

} // namespace tuff::tools

#endif // TUFF_TOOLS_COMMON_DEVICEFLAG_H
