//===- SelectTarget.h - Which of a module's targets a device runs ---------===//

#ifndef TUFF_RUNTIME_SRC_SELECTTARGET_H
#define TUFF_RUNTIME_SRC_SELECTTARGET_H

#include "PhysicalDevice.h"
#include "tuff/module_tables.h"

namespace tuff::impl {

/// Returns the first target that `device` supports. Fails if there is none,
/// with what the device lacks for each.
const format::TargetT &selectTarget(const format::ModuleT &module,
                                    const PhysicalDevice &device);

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_SELECTTARGET_H
