//===- HostTensor.h - A tensor in host memory -----------------------------===//
//
// What the reference interpreter takes and gives. The bytes are laid out as in
// a device buffer: dense, row-major and in the host's byte order. An i1 takes
// a byte, and any but 0 is true.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_REFERENCE_HOSTTENSOR_H
#define TUFF_REFERENCE_HOSTTENSOR_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"

#include <cstdint>
#include <vector>

namespace tuff {

class HostTensor {
public:
  /// Returns whether a HostTensor can have `type`: a tensor of static shape
  /// whose elements have one of the dialect's types.
  static bool supports(mlir::Type type);

  /// Returns how many bytes a tensor of the supported `type` takes.
  static size_t getByteSize(mlir::RankedTensorType type);

  /// Makes a tensor of zeros.
  explicit HostTensor(mlir::RankedTensorType type);

  /// Copies `bytes`, of which there must be `getByteSize(type)`.
  HostTensor(mlir::RankedTensorType type, llvm::ArrayRef<uint8_t> bytes);

  static HostTensor fromAttribute(mlir::DenseElementsAttr elements);

  /// Makes a float tensor, rounding each value to nearest with ties to even.
  static HostTensor fromDoubles(mlir::RankedTensorType type,
                                llvm::ArrayRef<double> values);

  /// Makes an integer tensor. Values wrap to the element type, except that
  /// for i1 any but 0 is true.
  static HostTensor fromIntegers(mlir::RankedTensorType type,
                                 llvm::ArrayRef<int64_t> values);

  mlir::RankedTensorType getType() const { return type; }
  llvm::ArrayRef<int64_t> getShape() const { return type.getShape(); }
  int64_t getNumElements() const { return type.getNumElements(); }
  bool isFloat() const { return type.getElementType().isFloat(); }
  bool isBool() const { return type.getElementType().isInteger(1); }
  bool isUnsigned() const { return type.getElementType().isUnsignedInteger(); }
  size_t getElementSize() const {
    return llvm::divideCeil(type.getElementTypeBitWidth(), 8);
  }

  llvm::ArrayRef<uint8_t> getBytes() const { return bytes; }
  llvm::MutableArrayRef<uint8_t> getMutableBytes() { return bytes; }

  /// Returns the elements, of any type, as doubles. Floats are exact.
  std::vector<double> toDoubles() const;

  /// Returns the elements of an integer or i1 tensor. A ui64 keeps its bits.
  std::vector<int64_t> toIntegers() const;

private:
  mlir::RankedTensorType type;
  std::vector<uint8_t> bytes;
};

} // namespace tuff

#endif // TUFF_REFERENCE_HOSTTENSOR_H
