//===- Tensor.h - Tensors in host memory ----------------------------------===//
//
// Holds the arguments and results of a run, and converts their types between
// the runtime's form and the compiler's.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_TOOLS_RUN_TENSOR_H
#define TUFF_TOOLS_RUN_TENSOR_H

#include "tuff-c/compiler.h"
#include "tuff/runtime.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <cstring>
#include <string>
#include <vector>

namespace tuff::tools {

using TensorType = tuff_tensor_type;

inline llvm::ArrayRef<int64_t> getExtents(const TensorType &type) {
  return {type.extents, type.rank};
}

TensorType makeType(tuff_element_type element, llvm::ArrayRef<int64_t> extents);
TensorType convertType(const tuff_program_type &type);

/// Spells a type as MLIR does: "tensor<2x3xf32>".
std::string toString(const TensorType &type);

bool isDynamic(const TensorType &type);

/// A dynamic extent matches any.
bool fits(llvm::ArrayRef<int64_t> shape, const TensorType &type);

/// Refuses `bytes` beyond the machine's memory. Allocating them might succeed,
/// and the system would then kill the process as it filled them.
void requireHostMemory(uint64_t bytes, llvm::StringRef purpose);

/// Dense and row-major, in the host's byte order.
struct Tensor {
  /// Makes a tensor of zeros.
  explicit Tensor(const TensorType &type);
  explicit Tensor(const tuff_host_tensor &tensor);

  size_t getElementCount() const {
    return bytes.size() / tuff_element_size(type.element);
  }

  template <typename T>
  T load(size_t index) const {
    T value;
    std::memcpy(&value, &bytes[index * sizeof(T)], sizeof(T));
    return value;
  }

  /// Files may hold any byte but 0 for true.
  void normalizeBooleans();

  /// Returns the tensor as the compiler takes it, without copying.
  tuff_host_tensor getView() const;

  TensorType type;
  std::vector<char> bytes;
};

} // namespace tuff::tools

#endif // TUFF_TOOLS_RUN_TENSOR_H
