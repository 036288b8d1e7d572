//===- Safetensors.cpp - Files of named tensors ---------------------------===//

#include "tuff/Files/Safetensors.h"

#include "tuff/Files/Json.h"
#include "llvm/Support/Endian.h"

#include <array>

using namespace llvm;

namespace tuff {
namespace {

constexpr size_t kLengthSize = 8;
/// The format's own limit.
constexpr uint64_t kMaxHeaderSize = 100'000'000;

struct Dtype {
  StringLiteral name;
  StringLiteral element;
  uint64_t size;
};

constexpr std::array<Dtype, 13> kDtypes = {{
    {"BOOL", "i1", 1},
    {"I8", "i8", 1},
    {"U8", "ui8", 1},
    {"I16", "i16", 2},
    {"U16", "ui16", 2},
    {"F16", "f16", 2},
    {"BF16", "bf16", 2},
    {"I32", "i32", 4},
    {"U32", "ui32", 4},
    {"F32", "f32", 4},
    {"I64", "i64", 8},
    {"U64", "ui64", 8},
    {"F64", "f64", 8},
}};

Expected<StoredTensor> parseEntry(StringRef name, const json::Value &entry,
                                  StringRef data) {
  StoredTensor tensor;
  std::vector<int64_t> shape, offsets;
  json::Path::Root root;
  json::ObjectMapper object(entry, root);
  auto isNegative = [](int64_t number) { return number < 0; };
  if (!object || !object.map("dtype", tensor.element) ||
      !object.map("shape", shape) || !object.map("data_offsets", offsets) ||
      any_of(shape, isNegative) || offsets.size() != 2 || offsets[0] < 0 ||
      offsets[0] > offsets[1])
    return createStringError("has a damaged entry '" + name + "'");
  if (static_cast<uint64_t>(offsets[1]) > data.size())
    return createStringError("is truncated: it ends before '" + name +
                             "' does");
  tensor.shape.assign(shape.begin(), shape.end());
  tensor.bytes = data.slice(offsets[0], offsets[1]);

  const Dtype *dtype = find_if(
      kDtypes, [&](const Dtype &each) { return each.name == tensor.element; });
  if (dtype == kDtypes.end()) {
    // So that it cannot pass for one of ours.
    tensor.element = StringRef(tensor.element).upper();
    return tensor;
  }
  tensor.element = dtype->element;
  uint64_t size = dtype->size;
  for (int64_t extent : shape)
    size = SaturatingMultiply<uint64_t>(size, extent);
  if (size != tensor.bytes.size())
    return createStringError("has " + Twine(tensor.bytes.size()) +
                             " bytes for '" + name + "', a " +
                             tensor.getType());
  return tensor;
}

} // namespace

std::string StoredTensor::getType() const {
  std::string text = "tensor<";
  for (int64_t extent : shape)
    text += std::to_string(extent) + "x";
  return text + element + ">";
}

bool looksLikeSafetensors(StringRef file) {
  return file.substr(kLengthSize).starts_with("{") &&
         support::endian::read64le(file.data()) <= kMaxHeaderSize;
}

Expected<StoredTensors> parseSafetensors(StringRef file) {
  if (!looksLikeSafetensors(file))
    return createStringError("is not a .safetensors file");
  uint64_t length = support::endian::read64le(file.data());
  file = file.drop_front(kLengthSize);
  if (length > file.size())
    return createStringError("is truncated: it ends inside its header");
  Expected<json::Value> header = parseJson(file.take_front(length));
  if (!header)
    return createStringError("has a damaged header: " +
                             toString(header.takeError()));

  StoredTensors tensors;
  for (const auto &[key, entry] : *header->getAsObject()) {
    if (key == "__metadata__")
      continue;
    if (Error error = parseEntry(key, entry, file.drop_front(length))
                          .moveInto(tensors[key.str()]))
      return error;
  }
  return tensors;
}

} // namespace tuff
