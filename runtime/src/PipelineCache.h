//===- PipelineCache.h - A module's machine code on disk ------------------===//
//
// The file is a header and then the driver's own data. Its name and its header
// both say which driver and which module it is for.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_PIPELINECACHE_H
#define TUFF_RUNTIME_SRC_PIPELINECACHE_H

#include "Device.h"

#include <filesystem>

namespace tuff::impl {

class PipelineCache {
public:
  /// Starts from the file in `folder`, if there is a sound one. `module` is the
  /// checksum of the module's tables.
  PipelineCache(const Device &device, const std::string &folder,
                uint32_t module);

  /// Replaces the file, if the driver has something new. Trouble with files
  /// costs only a warning.
  void save();

  VkPipelineCache operator*() const { return *handle; }

private:
  const Device &device;
  std::filesystem::path path;
  /// Stands for the driver and the module.
  uint32_t key;
  Owned<VkPipelineCache> handle;
  std::mutex mutex;
  /// Of the data that the file has, or 0.
  size_t savedSize = 0;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_PIPELINECACHE_H
