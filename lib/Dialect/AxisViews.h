//===- AxisViews.h - Views around one axis --------------------------------===//
//
// Merging the axes before and after the one that a decomposition works on lets
// it add axes of its own, even to a tensor of the highest rank.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_DIALECT_AXISVIEWS_H
#define TUFF_LIB_DIALECT_AXISVIEWS_H

#include "tuff/Dialect/Builder.h"

namespace tuff {

/// Returns `x` as `[before, extent, after]`, with `dim` in the middle.
inline Tensor isolateAxis(const Tensor &x, int64_t dim) {
  return x.reshape({getVolume(x.shape().take_front(x.axis(dim))), x.size(dim),
                    getVolume(x.shape().drop_front(x.axis(dim) + 1))});
}

/// Returns `x` as `[before, pieces, length, after]`, where `fill` completes the
/// last piece of `dim`.
inline Tensor splitAxis(const Tensor &x, int64_t dim, int64_t length,
                        Scalar fill = 0) {
  Extent pieces = ceilDiv(x.size(dim), length);
  return isolateAxis(x, dim)
      .padDim(1, 0, pieces * length - x.size(dim), fill)
      .unflatten(1, {pieces, length});
}

/// Undoes isolateAxis() on a tensor of `shape`, whose axis `dim` may have
/// changed its extent since.
inline Tensor restoreAxes(const Tensor &x, const Sizes &shape, int64_t dim) {
  Sizes extents(shape);
  extents[dim < 0 ? dim + shape.size() : dim] = x.size(1);
  return x.reshape(extents);
}

} // namespace tuff

#endif // TUFF_LIB_DIALECT_AXISVIEWS_H
