//===- FuzzTensors.cpp - A libFuzzer target for files of tensors ----------===//

#include "tuff-run/TensorFile.h"
#include "tuff/Compiler/Tool.h"
#include "tuff/runtime.hpp"

using namespace tuff::tools;

static void read(const TensorReader &reader, const TensorType &type) {
  try {
    Tensor tensor = reader(type);
    if (!fits(getExtents(tensor.type), type) ||
        tensor.bytes.size() != tuff::runtime::tensorSize(tensor.type))
      std::abort();
  } catch (const std::runtime_error &) {
    return;
  }
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  constexpr int64_t kAny = TUFF_DYNAMIC_EXTENT;
  llvm::StringRef file(reinterpret_cast<const char *>(data), size);
  for (const std::optional<std::string> &key :
       {std::optional<std::string>(), {"x"}}) {
    try {
      for (const TensorReader &reader : findTensors(file, key)) {
        read(reader, makeType(TUFF_ELEMENT_F32, {2, 3}));
        read(reader, makeType(TUFF_ELEMENT_F32, {kAny, kAny}));
        read(reader, makeType(TUFF_ELEMENT_BF16, {kAny}));
        read(reader, makeType(TUFF_ELEMENT_BOOL, {}));
      }
    } catch (const tuff::ToolError &) {
      continue;
    }
  }
  return 0;
}
