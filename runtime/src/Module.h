//===- Module.h - A module loaded onto a device ---------------------------===//
//
// Loading checks the file, picks a target and uploads the constants.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_MODULE_H
#define TUFF_RUNTIME_SRC_MODULE_H

#include "Buffer.h"
#include "Pipelines.h"
#include "Signature.h"

#include <deque>

namespace tuff::format {
struct DecodedModule;
}

namespace tuff::impl {

/// Fails with the code that suits the file's defect, if it has one.
format::DecodedModule decodeOrFail(std::span<const uint8_t> file);

class Module {
public:
  Module(std::shared_ptr<Device> device, std::span<const uint8_t> file);
  static std::shared_ptr<Module> loadFile(const std::shared_ptr<Device> &device,
                                          const char *path);

  /// Returns the position of a function, or fails listing those there are.
  size_t findFunction(std::string_view name) const;

  const std::shared_ptr<Device> device;
  format::ModuleT tables;
  const format::TargetT *target = nullptr;
  /// One for each function.
  std::deque<Signature> signatures;
  /// The whole data section, unless there are no constants.
  std::optional<Buffer> constants;
  std::optional<Pipelines> pipelines;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_MODULE_H
