//===- Elements.h - Walks over elements of any type -----------------------===//

#ifndef TUFF_LIB_REFERENCE_ELEMENTS_H
#define TUFF_LIB_REFERENCE_ELEMENTS_H

#include "Evaluate.h"

#include <cmath>

namespace tuff::reference {

using Position = llvm::SmallVector<int64_t, 8>;

/// Calls `visit` with the offset and coordinates of each element of `shape`, in
/// row-major order. It gets a copy of the coordinates, which it may change.
template <typename Visit>
void forEachPosition(llvm::ArrayRef<int64_t> shape, Visit visit) {
  Position position(shape.size()), copy;
  int64_t count = mlir::ShapedType::getNumElements(shape);
  for (int64_t offset = 0; offset < count; ++offset) {
    copy = position;
    visit(offset, copy);
    for (size_t axis = shape.size(); axis-- > 0;) {
      if (++position[axis] < shape[axis])
        break;
      position[axis] = 0;
    }
  }
}

inline int64_t getOffset(llvm::ArrayRef<int64_t> shape,
                         const Position &position) {
  int64_t offset = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    offset = offset * shape[axis] + position[axis];
  return offset;
}

/// Copies the bits of one element between tensors of one element type.
inline void copyElement(const HostTensor &source, int64_t from,
                        HostTensor &target, int64_t to) {
  size_t size = source.getElementSize();
  std::copy_n(&source.getBytes()[from * size], size,
              &target.getMutableBytes()[to * size]);
}

/// A shape seen as lanes: runs of elements that differ only along one axis.
struct Lanes {
  Lanes(llvm::ArrayRef<int64_t> shape, int64_t axis)
      : length(shape[axis]),
        stride(llvm::product_of(shape.drop_front(axis + 1))),
        count(llvm::product_of(shape.take_front(axis)) * stride) {}

  int64_t getOffset(int64_t lane, int64_t position) const {
    return (lane / stride * length + position) * stride + lane % stride;
  }

  int64_t length, stride, count;
};

/// What loops compute f64 in, so that a long sum is better than a device's.
using WideReal = long double;

/// Returns the elements as floats, or as integers of 64 bits.
template <typename T>
std::vector<T> readAs(const HostTensor &tensor) {
  auto convert = [](const auto &values) {
    return std::vector<T>(values.begin(), values.end());
  };
  if constexpr (std::is_floating_point_v<T>)
    return convert(tensor.toDoubles());
  else
    return convert(tensor.toIntegers());
}

/// Makes a tensor of `type`, rounding or wrapping each value.
template <typename T>
HostTensor writeAs(mlir::RankedTensorType type, const std::vector<T> &values) {
  if constexpr (std::is_floating_point_v<T>)
    return HostTensor::fromDoubles(
        type, std::vector<double>(values.begin(), values.end()));
  else
    return HostTensor::fromIntegers(
        type, std::vector<int64_t>(values.begin(), values.end()));
}

/// Calls `action` with the elements as a vector of double, WideReal, int64_t or
/// uint64_t.
template <typename Action>
Evaluation withElements(const HostTensor &tensor, Action action) {
  if (tensor.getType().getElementType().isF64())
    return action(readAs<WideReal>(tensor));
  if (tensor.isFloat())
    return action(readAs<double>(tensor));
  if (tensor.isUnsigned())
    return action(readAs<uint64_t>(tensor));
  return action(readAs<int64_t>(tensor));
}

enum class Combiner { Assign, Sum, Prod, Max, Min };

/// Integers wrap, and a maximum or minimum keeps a NaN.
template <typename T>
T combine(Combiner combiner, T total, T next) {
  using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  switch (combiner) {
  case Combiner::Assign:
    return next;
  case Combiner::Sum:
    return static_cast<Wrapping>(total) + static_cast<Wrapping>(next);
  case Combiner::Prod:
    return static_cast<Wrapping>(total) * static_cast<Wrapping>(next);
  case Combiner::Max:
    return next > total || std::isnan(next) ? next : total;
  case Combiner::Min:
    return next < total || std::isnan(next) ? next : total;
  }
  llvm_unreachable("unknown combiner");
}

/// Returns whether `a` is strictly nearer than `b` to the maximum, or to the
/// minimum. A NaN is nearer to both than any number.
template <typename T>
bool isMoreExtreme(T a, T b, bool toMaximum) {
  return std::isnan(a) ? !std::isnan(b) : toMaximum ? a > b : a < b;
}

} // namespace tuff::reference

#endif // TUFF_LIB_REFERENCE_ELEMENTS_H
