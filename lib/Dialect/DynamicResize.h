//===- DynamicResize.h - Resizing an axis that is not static --------------===//
//
// AxisMap's tables need the extents. Here the taps are arithmetic on iota, in
// integers up to the weights, so that a long axis loses no accuracy.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_DIALECT_DYNAMICRESIZE_H
#define TUFF_LIB_DIALECT_DYNAMICRESIZE_H

#include "tuff/Dialect/Builder.h"

namespace tuff {

struct DynamicResize {
  enum class Filter : uint8_t { Nearest, Linear, Cubic, Lanczos };

  /// Resizes the axis `dim` of `x`, which counts from the front.
  Tensor apply(const Tensor &x, int64_t dim) const;
  /// Takes a gradient back to the inputs.
  Tensor applyTransposed(const Tensor &gradient, int64_t dim) const;

  Extent inputs, outputs;
  /// Consecutive outputs lie `numerator / denominator` inputs apart.
  Extent numerator, denominator;
  Filter filter;
  /// Whether pixels lie at their centres, half a step further on.
  bool isCentred;
  bool antialias;
};

} // namespace tuff

#endif // TUFF_LIB_DIALECT_DYNAMICRESIZE_H
