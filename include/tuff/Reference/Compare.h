//===- Compare.h - Judges a result against the reference ------------------===//
//
// A finite float element passes if
//
//   |actual - expected| <= relative * |expected| + ofScale * scale + absolute
//
// where `scale` is the largest finite magnitude in the expected tensor. NaN,
// infinities and integers must match exactly. The signs of zeros may differ.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_REFERENCE_COMPARE_H
#define TUFF_REFERENCE_COMPARE_H

#include "tuff/Reference/HostTensor.h"

#include <string>

namespace tuff {

struct Tolerance {
  /// Covers rounding the element itself.
  double relative = 0;
  /// Covers sums taken in another order: when terms cancel, the error follows
  /// the size of the terms, not of their sum.
  double ofScale = 0;
  /// Covers underflow, which a device may flush to zero.
  double absolute = 0;
};

/// Returns the tolerance for `elementType`, which is all zeros for integers.
Tolerance getTolerance(mlir::Type elementType);

struct Comparison {
  /// How many elements lie outside the tolerance.
  int64_t mismatches = 0;

  /// The element whose error is the largest multiple of what is allowed. These
  /// are empty or zero for an empty tensor.
  llvm::SmallVector<int64_t> worstIndex;
  double actual = 0;
  double expected = 0;
  double allowed = 0;

  bool passed() const { return mismatches == 0; }

  /// Returns a phrase such as
  /// "worst element [0, 3] is 1.5, expected 1.25 (error 0.25, allowed 2e-05)".
  std::string describeWorst() const;
};

/// Compares two tensors of the same type.
Comparison compare(const HostTensor &actual, const HostTensor &expected);

} // namespace tuff

#endif // TUFF_REFERENCE_COMPARE_H
