//===- Platform.h - What differs between operating systems ----------------===//

#ifndef TUFF_RUNTIME_SRC_PLATFORM_H
#define TUFF_RUNTIME_SRC_PLATFORM_H

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

namespace tuff::impl {

/// The name under which this system has the Vulkan loader.
extern const char *const kLoaderName;

/// Finds a function in a library, which stays open. Null, and the cause in
/// `error`, on failure.
void *findSymbol(const char *library, const char *name, std::string &error);

/// Paths are UTF-8 in the API and in messages.
inline std::filesystem::path toPath(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}
inline std::string toText(const std::filesystem::path &path) {
  std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

struct MappedFile {
  std::shared_ptr<const void> mapping;
  std::span<const uint8_t> bytes;
};

/// Has no mapping if the file is missing, empty, or a stream such as a pipe.
MappedFile mapFile(const std::filesystem::path &path);

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_PLATFORM_H
