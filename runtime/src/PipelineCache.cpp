//===- PipelineCache.cpp - A module's machine code on disk ----------------===//

#include "PipelineCache.h"

#include "Platform.h"
#include "tuff/module_format.h"

#include <fstream>
#include <random>

namespace tuff::impl {

namespace {
struct CacheHeader {
  CacheHeader(uint32_t key, std::span<const uint8_t> data)
      : key(key), checksum(format::checksum(data)), size(data.size()) {}

  std::array<char, 8> magic = {'T', 'U', 'F', 'F', 'P', 'S', 'O', '1'};
  uint32_t key, checksum;
  uint64_t size;
};
static_assert(sizeof(CacheHeader) == 24);
} // namespace

static std::string getCacheName(const VkPhysicalDeviceProperties &properties,
                                uint32_t module) {
  std::string name = concat(properties.vendorID, "-", properties.deviceID, "-",
                            properties.driverVersion, "-");
  for (uint8_t byte : properties.pipelineCacheUUID)
    name += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
  return concat(name, "-", module, ".pipelines");
}

PipelineCache::PipelineCache(const Device &device, const std::string &folder,
                             uint32_t module)
    : device(device) {
  std::string name = getCacheName(device.physical->properties, module);
  path = toPath(folder) / name;
  key = format::checksum(
      {reinterpret_cast<const uint8_t *>(name.data()), name.size()});

  VkPipelineCacheCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
  MappedFile file = mapFile(path);
  if (file.mapping) {
    std::span data =
        file.bytes.subspan(std::min(sizeof(CacheHeader), file.bytes.size()));
    CacheHeader expected(key, data);
    if (!data.empty() &&
        std::memcmp(file.bytes.data(), &expected, sizeof(expected)) == 0) {
      savedSize = info.initialDataSize = data.size();
      info.pInitialData = data.data();
      device.log.say(TUFF_LOG_INFO, "read the pipeline cache '", toText(path),
                     "'");
    } else {
      device.log.say(TUFF_LOG_WARNING, "the pipeline cache '", toText(path),
                     "' is damaged, and will be replaced");
    }
  }
  handle = {device.getHandle(), device.vk.CreatePipelineCache,
            device.vk.DestroyPipelineCache, info, "create a pipeline cache"};
}

/// Writes beside `path` and then renames, so that a reader sees all or nothing.
static std::error_code replaceFile(const std::filesystem::path &path,
                                   const CacheHeader &header,
                                   std::span<const uint8_t> data) {
  std::error_code error, ignored;
  std::filesystem::create_directories(path.parent_path(), error);
  if (error)
    return error;
  std::random_device random;
  std::filesystem::path temporary = path;
  temporary += concat(".", random(), "-", random());
  errno = 0;
  std::ofstream file(temporary, std::ios::binary);
  file.write(reinterpret_cast<const char *>(&header), sizeof(header));
  file.write(reinterpret_cast<const char *>(data.data()), std::ssize(data));
  file.close();
  if (file)
    std::filesystem::rename(temporary, path, error);
  else
    error = {errno ? errno : EIO, std::generic_category()};
  if (error)
    std::filesystem::remove(temporary, ignored);
  return error;
}

void PipelineCache::save() {
  std::scoped_lock lock(mutex);
  const char *action = "get a pipeline cache's data";
  size_t size = 0;
  check(device.vk.GetPipelineCacheData(device.getHandle(), *handle, &size,
                                       nullptr),
        action);
  if (size == savedSize)
    return;
  // If the cache grows meanwhile, the driver gives a part that is valid alone.
  std::vector<uint8_t> data(size);
  check(device.vk.GetPipelineCacheData(device.getHandle(), *handle, &size,
                                       data.data()),
        action);
  data.resize(size);
  if (std::error_code error = replaceFile(path, {key, data}, data))
    device.log.say(TUFF_LOG_WARNING, "cannot write the pipeline cache '",
                   toText(path), "': ", error.message());
  savedSize = size;
}

} // namespace tuff::impl
