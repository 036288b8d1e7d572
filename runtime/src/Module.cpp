//===- Module.cpp - A module loaded onto a device -------------------------===//

#include "Module.h"

#include "Failure.h"
#include "SelectTarget.h"
#include "tuff/module_format.h"

#include <cerrno>
#include <cstdio>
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
  pipelines = std::vector<LazyPipeline>(target->kernels.size());
  for (const auto &function : tables.functions)
    signatures.emplace_back(*function);
  if (!tables.constants.empty())
    constants.emplace(device, decoded.data.size())
        .upload(0, decoded.data.data(), decoded.data.size());
}

/// Reads the file, or just its start if that shows it is no module.
static std::vector<uint8_t> readModuleFile(const char *path) {
  auto failToRead = [] {
    fail(TUFF_ERROR_IO, std::generic_category().message(errno));
  };
  std::unique_ptr<FILE, int (*)(FILE *)> file(std::fopen(path, "rb"),
                                              std::fclose);
  if (!file)
    failToRead();
  constexpr size_t kPieceSize = 1 << 16;
  std::vector<uint8_t> bytes;
  size_t size = 0;
  do {
    bytes.resize(size + kPieceSize);
    size += std::fread(&bytes[size], 1, kPieceSize, file.get());
  } while (
      size == bytes.size() &&
      std::equal(format::kMagic.begin(), format::kMagic.end(), bytes.begin()));
  if (std::ferror(file.get()))
    failToRead();
  bytes.resize(size);
  return bytes;
}

std::shared_ptr<Module> Module::loadFile(const std::shared_ptr<Device> &device,
                                         const char *path) {
  try {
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

const Pipeline &Module::getPipeline(size_t kernel) {
  LazyPipeline &lazy = pipelines[kernel];
  std::scoped_lock lock(lazy.mutex);
  if (!lazy.pipeline)
    lazy.pipeline.emplace(*device, *target->kernels[kernel]);
  return *lazy.pipeline;
}

} // namespace tuff::impl
