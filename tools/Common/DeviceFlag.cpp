//===- DeviceFlag.cpp - Which device a command uses -----------------------===//
//
// Takes --device, else TUFF_DEVICE, else "auto".
//
//===----------------------------------------------------------------------===//

#include "Common/DeviceFlag.h"

#include "Common/Program.h"
#include "tuff/Compiler/Tool.h"

#include <cstdlib>

using namespace llvm;

namespace tuff::tools {

static cl::opt<std::string> deviceFlag(
    "device", cl::cat(getToolCategory()),
    cl::value_desc("auto|INDEX|NAME|reference"),
    cl::desc("The device to use (default: $TUFF_DEVICE, else auto)"));

static std::string getSelector() {
  if (!deviceFlag.empty())
    return deviceFlag;
  const char *variable = std::getenv("TUFF_DEVICE");
  return variable && *variable ? variable : "auto";
}

bool isDeviceAutomatic() { return getSelector() == "auto"; }

bool isDeviceReference() { return getSelector() == "reference"; }

runtime::Device openDevice() {
  if (isDeviceReference())
    throw UsageError("this needs a Vulkan device, but the chosen device is the "
                     "reference interpreter");
  return runtime::Device(getSelector());
}

} // namespace tuff::tools
