//===- Inputs.cpp - The arguments of a run --------------------------------===//
//
// The standard fixes the bits of std::mt19937 and std::seed_seq, but not those
// of its distributions, so values are made straight from the generator's bits.
//
//===----------------------------------------------------------------------===//

#include "tuff-run/Inputs.h"

#include "tuff-run/Npy.h"
#include "tuff/Compiler/Tool.h"
#include "llvm/ADT/StringExtras.h"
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
    throw ToolError(
        formatv("input {0} is a {1}, so it needs a shape: pass "
                "--input=@FILE.npy or --input=random:SHAPE, as in random:8x3",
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

InputFlag InputFlag::parse(StringRef text) {
  auto refuse = [&] {
    return UsageError(
        formatv("--input takes a file as @FILE.npy, or 'random' "
                "with an optional shape as in random:8x3, but got '{0}'",
                text));
  };
  if (text.size() > 1 && text.starts_with("@"))
    return {.path = text.drop_front().str()};
  if (text == "random")
    return {};
  StringRef extents = text;
  if (!extents.consume_front("random:"))
    throw refuse();
  std::vector<int64_t> shape;
  for (StringRef extent : split(extents, 'x'))
    if (extent.getAsInteger(10, shape.emplace_back()) || shape.back() < 0)
      throw refuse();
  return {.shape = shape};
}

std::vector<TensorType> applyShapes(ArrayRef<TensorType> types,
                                    ArrayRef<InputFlag> flags) {
  std::vector<TensorType> shaped = types;
  for (auto [i, flag] : enumerate(flags)) {
    if (!flag.shape)
      continue;
    if (!equal(*flag.shape, getExtents(types[i]),
               [](int64_t given, int64_t declared) {
                 return declared == given || declared == TUFF_DYNAMIC_EXTENT;
               }))
      throw ToolError(
          formatv("input {0} is a {1}, but got the shape {2:$[x]}", i,
                  toString(types[i]),
                  make_range(flag.shape->begin(), flag.shape->end())));
    shaped[i] = makeType(types[i].element, *flag.shape);
  }
  return shaped;
}

std::vector<Tensor> makeInputs(ArrayRef<TensorType> types,
                               ArrayRef<InputFlag> flags, uint64_t seed) {
  // Files come first, since their shapes bound the random indices.
  std::vector<TensorType> shaped = types;
  std::vector<std::optional<Tensor>> read(types.size());
  for (auto [i, flag] : enumerate(flags))
    if (flag.path)
      shaped[i] = read[i].emplace(readTensor(types[i], *flag.path, i)).type;

  std::vector<Tensor> inputs;
  inputs.reserve(types.size());
  int64_t indexBound = getIndexBound(shaped);
  for (auto [i, tensor] : enumerate(read)) {
    int64_t bound = canBeIndex(types[i].element) ? indexBound : kIntegerBound;
    inputs.push_back(tensor ? std::move(*tensor)
                            : makeRandom(types[i], seed, i, bound));
  }
  return inputs;
}

} // namespace tuff::tools
