//===- Inputs.cpp - The arguments of a run --------------------------------===//
//
// The standard fixes the bits of std::mt19937 and std::seed_seq, but not those
// of its distributions, so values are made straight from the generator's bits.
//
//===----------------------------------------------------------------------===//

#include "tuff-run/Inputs.h"

#include "tuff-run/Npy.h"
#include "tuff/Compiler/Tool.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <bit>
#include <random>

using namespace llvm;

namespace tuff::tools {
namespace {

template <typename T>
void store(char *place, T value) {
  std::memcpy(place, &value, sizeof(T));
}

constexpr int64_t kIntegerBound = 4;

bool canBeIndex(tuff_element_type element) {
  return element == TUFF_ELEMENT_I32 || element == TUFF_ELEMENT_I64;
}

/// Returns a bound below which an index fits each axis of the other arguments.
/// Axes of extent 1 are seldom indexed, and would leave nothing but zeros.
int64_t getIndexBound(ArrayRef<TensorType> types) {
  int64_t bound = kIntegerBound;
  for (const TensorType &type : types)
    for (int64_t extent : getExtents(type))
      if (extent > 1 && !canBeIndex(type.element))
        bound = std::min(bound, extent);
  return bound;
}

/// `place` holds zeros. An integer lies in [0, bound).
void storeRandom(char *place, tuff_element_type element, uint32_t bits,
                 int64_t bound) {
  float value = static_cast<float>(bits >> 8) * 0x1p-22F - 2;
  switch (element) {
  case TUFF_ELEMENT_F16:
    return store(place, static_cast<_Float16>(value));
  case TUFF_ELEMENT_BF16:
    return store<uint16_t>(place, std::bit_cast<uint32_t>(value) >> 16);
  case TUFF_ELEMENT_F32:
    return store(place, value);
  case TUFF_ELEMENT_F64:
    return store<double>(place, value);
  case TUFF_ELEMENT_BOOL:
    return store<uint8_t>(place, bits >> 31);
  default:
    // The low byte of an integer comes first.
    return store<uint8_t>(place, (bits * bound) >> 32);
  }
}

Tensor makeRandom(const TensorType &type, uint64_t seed, uint32_t position,
                  int64_t bound) {
  if (isDynamic(type))
    throw ToolError(formatv("input {0} is a {1}, so its shape must come from a "
                            "file: pass --input=@FILE.npy",
                            position, toString(type)));
  std::seed_seq seeds = {Lo_32(seed), Hi_32(seed), position};
  std::mt19937 generator(seeds);
  Tensor tensor(type);
  size_t width = tuff_element_size(type.element);
  for (size_t offset = 0; offset < tensor.bytes.size(); offset += width)
    storeRandom(&tensor.bytes[offset], type.element, generator(), bound);
  return tensor;
}

Tensor readTensor(const TensorType &type, StringRef path, uint32_t position) {
  std::unique_ptr<MemoryBuffer> file = readInputFile(path);
  try {
    return parseNpy(file->getBuffer(), type);
  } catch (const ToolError &error) {
    throw ToolError(formatv("input {0}: '{1}' {2}", position,
                            file->getBufferIdentifier(), error.what()));
  }
}

} // namespace

std::vector<Tensor> makeInputs(ArrayRef<TensorType> types,
                               ArrayRef<std::optional<std::string>> paths,
                               uint64_t seed) {
  std::vector<Tensor> inputs;
  inputs.reserve(types.size());
  int64_t indexBound = getIndexBound(types);
  for (uint32_t i = 0; i < types.size(); ++i) {
    std::optional<std::string> path =
        i < paths.size() ? paths[i] : std::nullopt;
    int64_t bound = canBeIndex(types[i].element) ? indexBound : kIntegerBound;
    inputs.push_back(path ? readTensor(types[i], *path, i)
                          : makeRandom(types[i], seed, i, bound));
  }
  return inputs;
}

} // namespace tuff::tools
