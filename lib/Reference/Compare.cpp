//===- Compare.cpp - Judges a result against the reference ----------------===//

#include "tuff/Reference/Compare.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <cmath>
#include <limits>

using namespace mlir;
using namespace tuff;

Tolerance tuff::getTolerance(Type elementType) {
  // A sum of K terms in f32 is off by about sqrt(K) * 2^-24 of the scale, which
  // stays under 1e-5 for some tens of thousands of terms.
  if (elementType.isF32())
    return {1e-5, 1e-5, std::numeric_limits<float>::min()};
  // Sums are kept in f32, so only roundings to f16 show: one unit in the last
  // place of the element, and one of an intermediate as large as the scale.
  if (elementType.isF16())
    return {0x1p-10, 0x1p-10, 0x1p-24};
  if (elementType.isBF16())
    return {0x1p-7, 0x1p-7, std::numeric_limits<float>::min()};
  if (elementType.isF64())
    return {1e-12, 1e-12, std::numeric_limits<double>::min()};
  return {};
}

static double getFiniteScale(ArrayRef<double> values) {
  double scale = 0;
  for (double value : values)
    if (std::isfinite(value))
      scale = std::max(scale, std::abs(value));
  return scale;
}

/// Returns the error as a multiple of `allowed`; above 1 is a mismatch.
static double getExcess(double actual, double expected, double allowed) {
  if (actual == expected || (std::isnan(actual) && std::isnan(expected)))
    return 0;
  if (!std::isfinite(actual) || !std::isfinite(expected))
    return HUGE_VAL;
  return std::abs(actual - expected) / allowed;
}

/// Compares the bytes, since a double cannot hold every i64.
static double getIntegerExcess(const HostTensor &actual,
                               const HostTensor &expected, size_t offset) {
  size_t width = expected.getElementSize();
  return actual.getBytes().slice(offset * width, width) ==
                 expected.getBytes().slice(offset * width, width)
             ? 0
             : HUGE_VAL;
}

static SmallVector<int64_t> getIndex(ArrayRef<int64_t> shape, int64_t offset) {
  SmallVector<int64_t> index;
  for (int64_t extent : llvm::reverse(shape)) {
    index.insert(index.begin(), offset % extent);
    offset /= extent;
  }
  return index;
}

Comparison tuff::compare(const HostTensor &actual, const HostTensor &expected) {
  assert(actual.getType() == expected.getType() && "types differ");
  std::vector<double> actuals = actual.toDoubles();
  std::vector<double> expecteds = expected.toDoubles();
  Tolerance tolerance = getTolerance(expected.getType().getElementType());
  double floor =
      tolerance.ofScale * getFiniteScale(expecteds) + tolerance.absolute;
  bool fitsDouble = expected.isFloat() || expected.isBool();

  Comparison result;
  double worstExcess = -1;
  for (auto [offset, got, wanted] : llvm::enumerate(actuals, expecteds)) {
    double allowed = std::isfinite(wanted)
                         ? tolerance.relative * std::abs(wanted) + floor
                         : 0;
    double excess = fitsDouble ? getExcess(got, wanted, allowed)
                               : getIntegerExcess(actual, expected, offset);
    if (excess > 1)
      ++result.mismatches;
    if (excess > worstExcess) {
      worstExcess = excess;
      result.worstIndex =
          getIndex(expected.getShape(), static_cast<int64_t>(offset));
      result.actual = got;
      result.expected = wanted;
      result.allowed = allowed;
    }
  }
  return result;
}

std::string Comparison::describeWorst() const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  stream << "worst element [";
  llvm::interleaveComma(worstIndex, stream);
  stream << llvm::format("] is %.9g, expected %.9g", actual, expected);
  if (std::isfinite(actual) && std::isfinite(expected))
    stream << llvm::format(" (error %.3g, allowed %.3g)",
                           std::abs(actual - expected), allowed);
  return text;
}
