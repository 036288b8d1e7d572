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

/// `place` holds zeros.
void storeRandom(char *place, tuff_element_type element, uint32_t bits) {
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
    return store<uint8_t>(place, bits >> 30);
  }
}

Tensor makeRandom(const TensorType &type, uint64_t seed, uint32_t position) {
  if (isDynamic(type))
    throw ToolError(formatv("input {0} is a {1}, so its shape must come from a "
                            "file: pass --input=@FILE.npy",
                            position, toString(type)));
  std::seed_seq seeds = {Lo_32(seed), Hi_32(seed), position};
  std::mt19937 generator(seeds);
  Tensor tensor(type);
  size_t width = tuff_element_size(type.element);
  for (size_t offset = 0; offset < tensor.bytes.size(); offset += width)
    storeRandom(&tensor.bytes[offset], type.element, generator());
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
  for (uint32_t i = 0; i < types.size(); ++i) {
    std::optional<std::string> path =
        i < paths.size() ? paths[i] : std::nullopt;
    inputs.push_back(path ? readTensor(types[i], *path, i)
                          : makeRandom(types[i], seed, i));
  }
  return inputs;
}

} // namespace tuff::tools
