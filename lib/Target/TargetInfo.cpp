//===- TargetInfo.cpp - Reads device descriptions -------------------------===//
//
// Reduces a description to what code generation asks of it.
//
//===----------------------------------------------------------------------===//

#include "tuff/Target/TargetInfo.h"

#include "mlir/IR/Diagnostics.h"
#include "tuff/Files/Json.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace tuff;

static constexpr int64_t kDescriptionFormat = 1;

static std::string getName(mlir::Type type) {
  std::string name;
  raw_string_ostream(name) << type;
  return name;
}

std::string tuff::getMatrixFeature(mlir::Type operand,
                                   const MatrixShape &shape) {
  return ("matrix_" + getName(operand) + "_" + Twine(shape.rows) + "x" +
          Twine(shape.columns) + "x" + Twine(shape.depth))
      .str();
}

std::optional<MatrixShape>
TargetInfo::getMatrixShape(mlir::Type operand) const {
  auto found = matrices.find(getName(operand));
  return found == matrices.end() ? std::nullopt : std::optional(found->second);
}

/// Passes over other features, and shapes that tiles cannot be made of.
static void addMatrix(StringRef feature, TargetInfo &target) {
  if (!feature.consume_front("matrix_"))
    return;
  auto [operand, text] = feature.split('_');
  SmallVector<int64_t> sizes;
  for (StringRef part : split(text, 'x'))
    if (int64_t size = 0; to_integer(part, size, 10) && size >= 8 &&
                          size <= 64 && isPowerOf2_64(size))
      sizes.push_back(size);
  if (sizes.size() != 3 || sizes[0] * sizes[1] < target.subgroupSize)
    return;
  MatrixShape &best = target.matrices[operand.str()];
  if (sizes[0] * sizes[1] * sizes[2] > best.rows * best.columns * best.depth)
    best = {sizes[0], sizes[1], sizes[2]};
}

Expected<TargetInfo> TargetInfo::fromJson(StringRef text) {
  Expected<json::Value> value = parseJson(text);
  if (!value)
    return value.takeError();

  TargetInfo target;
  const TargetInfo portable;
  int64_t format = 0, computeUnits = 0, subgroupSize = 0;
  std::vector<int64_t> sizes, counts;
  std::vector<std::string> features;
  json::Path::Root root("the description");
  json::ObjectMapper object(*value, root);
  if (!object || !object.map("format", format))
    return root.getError();
  if (format != kDescriptionFormat)
    return createStringError("format " + Twine(format) +
                             " is unknown; this Tuff reads format " +
                             Twine(kDescriptionFormat));
  if (!object.map("name", target.name) ||
      !object.mapOptional("driver", target.driver) ||
      !object.map("max_workgroup_invocations", target.maxWorkgroupSize) ||
      !object.map("max_workgroup_size", sizes) ||
      !object.map("max_workgroup_count", counts) ||
      !object.map("max_workgroup_memory", target.maxWorkgroupMemory) ||
      !object.map("max_storage_buffers", target.maxStorageBuffers) ||
      !object.map("max_storage_buffer_range", target.maxStorageBufferRange) ||
      !object.map("subgroup_size", subgroupSize) ||
      !object.map("max_workgroup_subgroups", target.maxSubgroups) ||
      !object.mapOptional("compute_units", computeUnits) ||
      !object.map("features", features))
    return root.getError();
  if (sizes.size() != 3 || counts.size() != 3)
    return createStringError(
        "max_workgroup_size and max_workgroup_count need three values each");

  target.maxWorkgroupSize =
      std::min({target.maxWorkgroupSize, sizes[0], int64_t{1024}});
  // Past this, a longer kernel costs more than the launches that it saves.
  target.maxStorageBuffers = std::min<int64_t>(target.maxStorageBuffers, 128);
  target.maxWorkgroupCountX = std::min<int64_t>(counts[0], INT32_MAX);
  // These have 32 bits in Vulkan, so their products cannot overflow.
  for (int64_t *limit : {&target.maxWorkgroupMemory, &target.maxSubgroups,
                         &target.maxStorageBufferRange})
    *limit = std::clamp<int64_t>(*limit, 0, UINT32_MAX);
  if (target.maxWorkgroupSize < portable.maxWorkgroupSize ||
      target.maxWorkgroupCountX < portable.maxWorkgroupCountX ||
      target.maxWorkgroupMemory < portable.maxWorkgroupMemory ||
      target.maxStorageBuffers < portable.maxStorageBuffers)
    return createStringError("a limit is below what Vulkan guarantees");
  if (!isPowerOf2_64(subgroupSize) || subgroupSize > 128)
    return createStringError(
        "subgroup_size must be a power of two up to 128, but is " +
        Twine(subgroupSize));

  auto has = [&](std::initializer_list<StringRef> names) {
    return all_of(names,
                  [&](StringRef name) { return is_contained(features, name); });
  };
  if (has({"subgroup_shuffle", "full_subgroups"}))
    target.subgroupSize = subgroupSize;
  if (computeUnits > 0)
    target.computeUnits = std::min<int64_t>(computeUnits, 4096);
  target.hasFloat16 =
      has({"float16", "round_even_f16", "preserve_specials_f16"});
  target.hasStorage8 = has({"storage8"});
  target.hasStorage16 = has({"storage16"});
  target.hasFloat64 = has({"float64"});
  target.roundsEven64 = has({"round_even_f64"});
  target.hasDeviceAddresses = has({"device_addresses", "int64"});
  target.preservesSpecials64 = has({"preserve_specials_f64"});
  target.preservesSpecials = has({"preserve_specials_f32"});
  if (target.subgroupSize > 1 && target.maxSubgroups >= 4)
    for (StringRef feature : features)
      addMatrix(feature, target);
  return target;
}

Expected<TargetInfo> TargetInfo::fromOption(StringRef option) {
  if (option == "portable")
    return TargetInfo();
  if (option.starts_with("{"))
    return fromJson(option);
  Expected<std::unique_ptr<MemoryBuffer>> file = readFile(option, kJsonLimits);
  if (!file)
    return createFileError(option, file.takeError());
  Expected<TargetInfo> target = fromJson((*file)->getBuffer());
  if (!target)
    return createFileError(option, target.takeError());
  return target;
}

mlir::FailureOr<TargetInfo> tuff::loadTarget(StringRef option,
                                             mlir::Location loc) {
  Expected<TargetInfo> target = TargetInfo::fromOption(option);
  if (!target)
    return mlir::emitError(loc)
           << "cannot use the target: " << toString(target.takeError());
  return *target;
}

Expected<StringRef> tuff::parsePrecision(StringRef name) {
  if (name == "highest")
    return "";
  if (name == "high" || name == "medium")
    return name;
  return createStringError(
      "expected a matmul precision of 'highest', 'high' or "
      "'medium', but got '" +
      name + "'");
}

mlir::FailureOr<StringRef> tuff::loadPrecision(StringRef name,
                                               mlir::Location loc) {
  Expected<StringRef> precision = parsePrecision(name);
  if (!precision)
    return mlir::emitError(loc) << toString(precision.takeError());
  return *precision;
}
