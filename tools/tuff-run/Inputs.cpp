//===- Inputs.cpp - The arguments of a run --------------------------------===//
//
// The standard fixes the bits of std::mt19937 and std::seed_seq, but not those
// of its distributions, so values are made straight from the generator's bits.
//
//===----------------------------------------------------------------------===//

#include "tuff-run/Inputs.h"

#include "tuff/Compiler/Tool.h"
#include "tuff/runtime.hpp"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <bit>
#include <map>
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

/// Puts `subject` before the message of a fault in `work`.
template <typename Work>
auto blame(const std::string &subject, const Work &work) {
  try {
    return work();
  } catch (const ToolError &error) {
    throw ToolError(subject + " " + error.what());
  }
}

/// Both a path and a key may hold colons, so the path is the whole text if that
/// names a file, and else the shortest part that does.
InputFlag splitKey(StringRef text) {
  if (!sys::fs::exists(text))
    for (size_t end = text.find(':'); end != StringRef::npos;
         end = text.find(':', end + 1))
      if (StringRef path = text.take_front(end);
          path == "-" ||
          (sys::fs::exists(path) && !sys::fs::is_directory(path)))
        return {.path = path.str(), .key = text.drop_front(end + 1).str()};
  return {.path = text.str()};
}

} // namespace

InputFlag InputFlag::parse(StringRef text) {
  auto refuse = [&] {
    return UsageError(
        formatv("--input takes a file as @FILE or @FILE:KEY, or 'random' "
                "with an optional shape as in random:8x3, but got '{0}'",
                text));
  };
  if (text.size() > 1 && text.starts_with("@"))
    return splitKey(text.drop_front());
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

std::vector<Input> openInputs(ArrayRef<InputFlag> flags,
                              ArrayRef<TensorType> types) {
  SizeLimits limits;
  for (const TensorType &type : types)
    if (!isDynamic(type))
      limits.pipe = SaturatingAdd(limits.pipe, runtime::tensorSize(type));

  std::map<std::string, std::shared_ptr<MemoryBuffer>> files;
  std::vector<Input> inputs;
  for (const InputFlag &flag : flags) {
    if (!flag.path) {
      inputs.push_back({.shape = flag.shape});
      continue;
    }
    std::shared_ptr<MemoryBuffer> &file = files[*flag.path];
    if (!file)
      file = readInputFile(*flag.path, limits);
    auto nameNext = [&]() -> std::string {
      return formatv("input {0}: '{1}'", inputs.size(),
                     file->getBufferIdentifier());
    };
    auto find = [&] { return findTensors(file->getBuffer(), flag.key); };
    for (const TensorReader &read : blame(nameNext(), find))
      inputs.push_back({[file, read, name = nameNext()](const auto &type) {
        return blame(name, [&] { return read(type); });
      }});
  }
  return inputs;
}

std::vector<TensorType> applyShapes(ArrayRef<TensorType> types,
                                    ArrayRef<Input> inputs) {
  std::vector<TensorType> shaped = types;
  for (auto [i, input] : enumerate(inputs)) {
    if (!input.shape)
      continue;
    if (!fits(*input.shape, types[i]))
      throw ToolError(
          formatv("input {0} is a {1}, but got the shape {2:$[x]}", i,
                  toString(types[i]),
                  make_range(input.shape->begin(), input.shape->end())));
    shaped[i] = makeType(types[i].element, *input.shape);
  }
  return shaped;
}

std::vector<Tensor> makeInputs(ArrayRef<TensorType> types,
                               ArrayRef<Input> inputs, uint64_t seed) {
  // Files come first, since their shapes bound the random indices.
  std::vector<TensorType> shaped = types;
  std::vector<std::optional<Tensor>> read(types.size());
  for (auto [i, input] : enumerate(inputs))
    if (input.read)
      shaped[i] = read[i].emplace(input.read(types[i])).type;

  std::vector<Tensor> tensors;
  tensors.reserve(types.size());
  int64_t indexBound = getIndexBound(shaped);
  for (auto [i, tensor] : enumerate(read)) {
    int64_t bound = canBeIndex(types[i].element) ? indexBound : kIntegerBound;
    tensors.push_back(tensor ? std::move(*tensor)
                             : makeRandom(types[i], seed, i, bound));
  }
  return tensors;
}

} // namespace tuff::tools
