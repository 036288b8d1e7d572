//===- Module.cpp - A module loaded onto a device -------------------------===//

#include "Module.h"

#include "Failure.h"
#include "Platform.h"
#include "SelectTarget.h"
#include "tuff/module_format.h"

#include <cerrno>
#include <fstream>
#include <system_error>

namespace tuff::impl {

static tuff_code getCode(format::Defect defect) {
  switch (defect) {
  case format::Defect::NotAModule:
    return TUFF_ERROR_NOT_A_MODULE;
  case format::Defect::Truncated:
    return TUFF_ERROR_TRUNCATED_MODULE;
  case format::Defect::Newer:
    return TUFF_ERROR_NEWER_MODULE;
  default:
    return TUFF_ERROR_DAMAGED_MODULE;
  }
}

format::DecodedModule decodeOrFail(std::span<const uint8_t> file) {
  format::DecodedModule decoded = format::decodeModule(file);
  if (decoded.defect != format::Defect::None)
    fail(getCode(decoded.defect), decoded.message);
  return decoded;
}

Module::Module(std::shared_ptr<Device> owner, std::span<const uint8_t> file)
    : device(std::move(owner)) {
  format::DecodedModule decoded = decodeOrFail(file);
  tables = std::move(decoded.module);
  target = &selectTarget(tables, *device->physical);
  pipelines.emplace(*device, *target, decoded.tablesChecksum);
  for (const auto &function : tables.functions)
    signatures.emplace_back(*function);
  if (!tables.constants.empty())
    constants.emplace(device, decoded.data.size())
        .upload(0, decoded.data.data(), decoded.data.size());
  device->log.say(TUFF_LOG_INFO, "loaded a module for the target '",
                  target->name, "', with ", target->kernels.size(),
                  " kernels and ", decoded.data.size(), " bytes of weights");
}

/// Reads what cannot be mapped, or just its start if that shows it is no
/// module.
static std::vector<uint8_t> readModuleFile(const char *path) {
  auto failToRead = [] {
    fail(TUFF_ERROR_IO, std::generic_category().message(errno));
  };
  std::ifstream file(toPath(path), std::ios::binary);
  if (!file)
    failToRead();
  constexpr size_t kPieceSize = 1 << 16;
  std::vector<uint8_t> bytes;
  size_t size = 0;
  do {
    bytes.resize(size + kPieceSize);
    size +=
        file.read(reinterpret_cast<char *>(&bytes[size]), kPieceSize).gcount();
  } while (
      size == bytes.size() &&
      std::equal(format::kMagic.begin(), format::kMagic.end(), bytes.begin()));
  if (file.bad())
    failToRead();
  bytes.resize(size);
  return bytes;
}

std::shared_ptr<Module> Module::loadFile(const std::shared_ptr<Device> &device,
                                         const char *path) {
  try {
    if (MappedFile file = mapFile(toPath(path)); file.mapping)
      return std::make_shared<Module>(device, file.bytes);
    return std::make_shared<Module>(device, readModuleFile(path));
  } catch (const Failure &failure) {
    fail(failure.code, "cannot load '", path, "': ", failure.what());
  }
}

size_t Module::findFunction(std::string_view name) const {
  std::string names;
  for (size_t index = 0; index < tables.functions.size(); ++index) {
    if (tables.functions[index]->name == name)
      return index;
    appendItem(names, concat("'", tables.functions[index]->name, "'"));
  }
  fail(TUFF_ERROR_INVALID_ARGUMENT, "the module has no function '", name,
       "'; it has ", names.empty() ? "none" : names);
}

} // namespace tuff::impl
