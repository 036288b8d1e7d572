//===- Summary.cpp - A tensor in one line ---------------------------------===//
//
// Floats are shown to six digits, and integers in full.
//
//===----------------------------------------------------------------------===//

#include "tuff-run/Summary.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <bit>
#include <cmath>

using namespace llvm;

namespace tuff::tools {
namespace {

constexpr size_t kSmallTensor = 32;
constexpr size_t kLeadingElements = 4;

template <typename T>
void printNumber(raw_ostream &os, T value) {
  if constexpr (std::is_integral_v<T>)
    os << +value;
  else if (std::isnan(value))
    os << "nan";
  else
    os << format("%g", static_cast<double>(value));
}

template <typename Load>
void printStatistics(raw_ostream &os, size_t count, Load load) {
  using T = decltype(load(0));
  T min = 0, max = 0;
  double sum = 0;
  size_t numbers = 0;
  for (size_t i = 0; i < count; ++i) {
    T value = load(i);
    if (std::isnan(value))
      continue;
    min = numbers ? std::min(min, value) : value;
    max = numbers ? std::max(max, value) : value;
    sum += static_cast<double>(value);
    ++numbers;
  }
  if (numbers) {
    printNumber(os << ", min ", min);
    printNumber(os << ", max ", max);
    printNumber(os << ", mean ", sum / static_cast<double>(numbers));
  }
  if (numbers < count)
    os << ", " << count - numbers << " NaN";
}

template <typename Load>
std::string summarizeWith(const Tensor &tensor, Load load) {
  std::string text = toString(tensor.type) + " = [";
  raw_string_ostream os(text);
  size_t count = tensor.getElementCount();
  bool isSmall = count <= kSmallTensor;
  ListSeparator comma;
  for (size_t i = 0; i < (isSmall ? count : kLeadingElements); ++i)
    printNumber(os << comma, load(i));
  os << (isSmall ? "]" : ", ...]");
  if (!isSmall)
    printStatistics(os, count, load);
  return text;
}

template <typename Stored, typename Shown = Stored>
std::string summarizeAs(const Tensor &tensor) {
  return summarizeWith(tensor, [&](size_t i) {
    return static_cast<Shown>(tensor.load<Stored>(i));
  });
}

} // namespace

std::string summarize(const Tensor &tensor) {
  switch (tensor.type.element) {
  case TUFF_ELEMENT_F16:
    return summarizeAs<_Float16, float>(tensor);
  case TUFF_ELEMENT_BF16:
    return summarizeWith(tensor, [&](size_t i) {
      return std::bit_cast<float>(uint32_t{tensor.load<uint16_t>(i)} << 16);
    });
  case TUFF_ELEMENT_F32:
    return summarizeAs<float>(tensor);
  case TUFF_ELEMENT_F64:
    return summarizeAs<double>(tensor);
  case TUFF_ELEMENT_I8:
    return summarizeAs<int8_t>(tensor);
  case TUFF_ELEMENT_I16:
    return summarizeAs<int16_t>(tensor);
  case TUFF_ELEMENT_I32:
    return summarizeAs<int32_t>(tensor);
  case TUFF_ELEMENT_I64:
    return summarizeAs<int64_t>(tensor);
  case TUFF_ELEMENT_BOOL:
  case TUFF_ELEMENT_U8:
    return summarizeAs<uint8_t>(tensor);
  case TUFF_ELEMENT_U16:
    return summarizeAs<uint16_t>(tensor);
  case TUFF_ELEMENT_U32:
    return summarizeAs<uint32_t>(tensor);
  case TUFF_ELEMENT_U64:
    return summarizeAs<uint64_t>(tensor);
  }
  llvm_unreachable("unknown element type");
}

} // namespace tuff::tools
