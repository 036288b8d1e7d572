//===- Tensor.cpp - Tensors in host memory --------------------------------===//
//
// Element names and sizes come from the runtime.
//
//===----------------------------------------------------------------------===//

#include "tuff-run/Tensor.h"

#include "tuff/Compiler/Tool.h"
#include "tuff/runtime.hpp"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace tuff::tools {

TensorType makeType(tuff_element_type element, ArrayRef<int64_t> extents) {
  if (extents.size() > TUFF_MAX_RANK)
    throw ToolError(formatv("a tensor may have {0} axes at most, but got {1}",
                            TUFF_MAX_RANK, extents.size()));
  TensorType type = {element, static_cast<uint32_t>(extents.size())};
  copy(extents, type.extents);
  return type;
}

TensorType convertType(const tuff_program_type &type) {
  for (int i = 0; i <= TUFF_ELEMENT_BOOL; ++i) {
    auto element = static_cast<tuff_element_type>(i);
    if (StringRef(type.element) == tuff_element_name(element))
      return makeType(element, {type.extents, type.rank});
  }
  throw ToolError(Twine("unsupported element type ") + type.element);
}

std::string toString(const TensorType &type) {
  std::string text = "tensor<";
  for (int64_t extent : getExtents(type))
    text += extent == TUFF_DYNAMIC_EXTENT ? "?x" : std::to_string(extent) + "x";
  return text + tuff_element_name(type.element) + ">";
}

bool isDynamic(const TensorType &type) {
  return is_contained(getExtents(type), TUFF_DYNAMIC_EXTENT);
}

bool fits(ArrayRef<int64_t> shape, const TensorType &type) {
  return equal(shape, getExtents(type), [](int64_t given, int64_t declared) {
    return declared == given || declared == TUFF_DYNAMIC_EXTENT;
  });
}

void requireHostMemory(uint64_t bytes, StringRef purpose) {
  uint64_t memory = getHostMemory();
  if (bytes > memory)
    throw ToolError(formatv("out of memory: {0} would take {1:f1} GB, but this "
                            "machine has {2:f1} GB",
                            purpose, static_cast<double>(bytes) / 1e9,
                            static_cast<double>(memory) / 1e9));
}

Tensor::Tensor(const TensorType &type)
    : type(type), bytes(runtime::tensorSize(type)) {}

Tensor::Tensor(const tuff_host_tensor &tensor)
    : Tensor(convertType(tensor.type)) {
  std::copy_n(static_cast<const char *>(tensor.data), bytes.size(),
              bytes.data());
}

void Tensor::normalizeBooleans() {
  if (type.element == TUFF_ELEMENT_BOOL)
    for (char &byte : bytes)
      byte = static_cast<char>(byte != 0);
}

tuff_host_tensor Tensor::getView() const {
  return {{tuff_element_name(type.element), type.rank, type.extents},
          bytes.data(),
          bytes.size()};
}

} // namespace tuff::tools
