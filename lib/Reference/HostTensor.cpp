//===- HostTensor.cpp - A tensor in host memory ---------------------------===//

#include "tuff/Reference/HostTensor.h"

#include <bit>
#include <cmath>
#include <cstring>

using namespace mlir;
using namespace tuff;

namespace {
struct Bool {
  Bool() = default;
  template <typename T>
  explicit Bool(T value) : byte(value != 0) {}
  template <typename T>
  explicit operator T() const {
    return byte != 0;
  }

  uint8_t byte;
};

/// The upper half of an f32.
struct BFloat16 {
  BFloat16() = default;
  explicit BFloat16(double value) {
    // Keep 8 significant bits, or fewer below the least normal number, 2^-126.
    if (std::isfinite(value) && value != 0) {
      int unit = std::max(std::ilogb(value), -126) - 7;
      value = std::ldexp(std::nearbyint(std::ldexp(value, -unit)), unit);
    }
    bits = std::bit_cast<uint32_t>(static_cast<float>(value)) >> 16;
  }
  template <typename T>
  explicit operator T() const {
    return static_cast<T>(std::bit_cast<float>(uint32_t{bits} << 16));
  }

  uint16_t bits;
};
} // namespace

/// Calls `action` with a zero of the C++ type that holds `type`'s elements.
template <typename Action>
static void withElementType(RankedTensorType type, Action action) {
  Type element = type.getElementType();
  bool isUnsigned = element.isUnsignedInteger();
  if (element.isF32())
    action(float{});
  else if (element.isF16())
    action(_Float16{});
  else if (element.isBF16())
    action(BFloat16{});
  else if (element.isF64())
    action(double{});
  else if (element.isInteger(1))
    action(Bool{});
  else if (element.isInteger(8))
    isUnsigned ? action(uint8_t{}) : action(int8_t{});
  else if (element.isInteger(16))
    isUnsigned ? action(uint16_t{}) : action(int16_t{});
  else if (element.isInteger(32))
    isUnsigned ? action(uint32_t{}) : action(int32_t{});
  else
    isUnsigned ? action(uint64_t{}) : action(int64_t{});
}

template <typename T>
static std::vector<T> readElements(const HostTensor &tensor) {
  std::vector<T> values(tensor.getNumElements());
  withElementType(tensor.getType(), [&](auto element) {
    const uint8_t *next = tensor.getBytes().data();
    for (T &value : values) {
      std::memcpy(&element, next, sizeof element);
      next += sizeof element;
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): an i8 is a number.
      value = static_cast<T>(element);
    }
  });
  return values;
}

template <typename T>
static HostTensor writeElements(RankedTensorType type, ArrayRef<T> values) {
  assert(std::ssize(values) == type.getNumElements() && "wrong element count");
  HostTensor tensor(type);
  withElementType(type, [&](auto element) {
    uint8_t *next = tensor.getMutableBytes().data();
    for (T value : values) {
      element = static_cast<decltype(element)>(value);
      std::memcpy(next, &element, sizeof element);
      next += sizeof element;
    }
  });
  return tensor;
}

bool HostTensor::supports(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || !tensor.hasStaticShape())
    return false;
  Type element = tensor.getElementType();
  if (auto integer = dyn_cast<IntegerType>(element))
    return integer.isSignlessInteger(1) ||
           (!integer.isSigned() &&
            llvm::is_contained({8U, 16U, 32U, 64U}, integer.getWidth()));
  return isa<Float32Type, Float16Type, BFloat16Type, Float64Type>(element);
}

size_t HostTensor::getByteSize(RankedTensorType type) {
  size_t size = llvm::divideCeil(type.getElementTypeBitWidth(), 8);
  for (int64_t extent : type.getShape())
    size = llvm::SaturatingMultiply<size_t>(size, extent);
  return size;
}

HostTensor::HostTensor(RankedTensorType type)
    : type(type), bytes(getByteSize(type)) {
  assert(supports(type) && "unsupported type");
}

HostTensor::HostTensor(RankedTensorType type, ArrayRef<uint8_t> bytes)
    : type(type), bytes(bytes.vec()) {
  assert(supports(type) && bytes.size() == getByteSize(type) &&
         "bytes do not match the type");
}

HostTensor HostTensor::fromAttribute(DenseElementsAttr elements) {
  HostTensor tensor(cast<RankedTensorType>(elements.getType()));
  if (tensor.isBool()) {
    llvm::copy(elements.getValues<bool>(), tensor.bytes.begin());
    return tensor;
  }
  // The data is either every element, or one that stands for all.
  ArrayRef<char> data = elements.getRawData();
  for (size_t offset = 0; offset < tensor.bytes.size(); offset += data.size())
    std::memcpy(&tensor.bytes[offset], data.data(), data.size());
  return tensor;
}

HostTensor HostTensor::fromDoubles(RankedTensorType type,
                                   ArrayRef<double> values) {
  assert(type.getElementType().isFloat() && "expected a float type");
  return writeElements(type, values);
}

HostTensor HostTensor::fromIntegers(RankedTensorType type,
                                    ArrayRef<int64_t> values) {
  assert(type.getElementType().isInteger() && "expected an integer type");
  return writeElements(type, values);
}

std::vector<double> HostTensor::toDoubles() const {
  return readElements<double>(*this);
}

std::vector<int64_t> HostTensor::toIntegers() const {
  assert(!isFloat() && "expected an integer tensor");
  return readElements<int64_t>(*this);
}
