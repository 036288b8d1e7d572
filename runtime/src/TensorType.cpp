//===- TensorType.cpp - Sizes and names of tensor types -------------------===//

#include "TensorType.h"

#include "Failure.h"

#include <algorithm>

namespace tuff::impl {

ElementInfo getElementInfo(tuff_element_type element) {
  static constexpr ElementInfo kElements[] = {
      {"f32", 4},  {"f16", 2},  {"bf16", 2}, {"f64", 8}, {"i8", 1},
      {"i16", 2},  {"i32", 4},  {"i64", 8},  {"ui8", 1}, {"ui16", 2},
      {"ui32", 4}, {"ui64", 8}, {"i1", 1}};
  auto index = static_cast<size_t>(element);
  return index < std::size(kElements) ? kElements[index] : ElementInfo{};
}

uint64_t getByteSize(const tuff_tensor_type &type) {
  auto size = static_cast<int64_t>(getElementInfo(type.element).size);
  if (size == 0)
    fail(TUFF_ERROR_INVALID_ARGUMENT, "there is no element type ",
         static_cast<int>(type.element));
  if (type.rank > TUFF_MAX_RANK)
    fail(TUFF_ERROR_INVALID_ARGUMENT, "a tensor's rank is at most ",
         TUFF_MAX_RANK, ", but got ", type.rank);
  bool overflow = false;
  bool empty = false;
  for (int64_t extent : getExtents(type)) {
    if (extent < 0)
      fail(TUFF_ERROR_INVALID_ARGUMENT, toString(type),
           " has an unknown or negative extent");
    empty |= extent == 0;
    overflow |= __builtin_mul_overflow(size, extent, &size);
  }
  if (overflow && !empty)
    fail(TUFF_ERROR_INVALID_ARGUMENT, "the size of ", toString(type),
         " overflows 64 bits");
  return size;
}

std::string toString(const tuff_tensor_type &type) {
  std::string text = "tensor<";
  for (int64_t extent : getExtents(type))
    text += extent == TUFF_DYNAMIC_EXTENT ? "?x" : concat(extent, "x");
  return concat(text, getElementInfo(type.element).name, ">");
}

bool matches(const tuff_tensor_type &actual, const tuff_tensor_type &declared) {
  return actual.element == declared.element &&
         std::ranges::equal(getExtents(actual), getExtents(declared),
                            [](int64_t extent, int64_t expected) {
                              return expected == TUFF_DYNAMIC_EXTENT ||
                                     extent == expected;
                            });
}

} // namespace tuff::impl
