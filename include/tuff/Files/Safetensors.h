//===- Safetensors.h - Files of named tensors -----------------------------===//
//
// A .safetensors file holds the length of its header in eight little-endian
// bytes, the header, and the elements. The header is JSON:
//
//   {"w": {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}}
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_FILES_SAFETENSORS_H
#define TUFF_FILES_SAFETENSORS_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <map>

namespace tuff {

struct StoredTensor {
  /// Spells its type as MLIR does: "tensor<2x3xf32>".
  std::string getType() const;

  /// As MLIR spells it, or as the file does if Tuff has no such type.
  std::string element;
  llvm::SmallVector<int64_t> shape;
  /// Within the file. If Tuff has the type, there are as many as it takes.
  llvm::StringRef bytes;
};

using StoredTensors = std::map<std::string, StoredTensor, std::less<>>;

bool looksLikeSafetensors(llvm::StringRef file);

/// An error reads on from the file's name.
llvm::Expected<StoredTensors> parseSafetensors(llvm::StringRef file);

} // namespace tuff

#endif // TUFF_FILES_SAFETENSORS_H
