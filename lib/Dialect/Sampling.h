//===- Sampling.h - Reads images at coordinates found at run time ---------===//
//
// An image's `planes` are `[..., C, pixels]`, its spatial axes flattened. A
// sample blends several taps, and what describes them is `[..., 1, taps,
// samples]`.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_DIALECT_SAMPLING_H
#define TUFF_LIB_DIALECT_SAMPLING_H

#include "tuff/Dialect/Builder.h"

namespace tuff {

/// One pixel for each tap.
struct Pixels {
  Pixels() = default;
  /// Finds the pixels at whole `coordinates`, floats, in an image of `extents`.
  Pixels(llvm::ArrayRef<Tensor> coordinates, const Sizes &extents);

  Tensor isInside() const { return offset >= 0; }

  /// Returns `[..., C, taps * samples]` to index `planes` with.
  Tensor getIndex(const Tensor &planes) const;

  /// Returns `[..., C, taps, samples]`, with 0 for a pixel outside the image.
  Tensor read(const Tensor &planes) const;

  /// Outside the image this is -1, which is a valid index too.
  Tensor offset;
};

/// The taps of samples, seen along one spatial axis.
struct AxisTaps {
  /// Takes the `width` whole coordinates around `coordinate`, which is
  /// `[..., 1, 1, samples]`, along the axis `axis` of `rank`. That makes
  /// `width^rank` taps, in row-major order.
  AxisTaps(const Tensor &coordinate, int64_t width, int64_t axis, int64_t rank);

  /// These need a width of 2, 2 and 4.
  Tensor getLinearWeight() const;
  Tensor getLinearSlope() const;
  Tensor getCubicWeight() const;

  /// How far the sample, and each tap, lie past the sample's floor.
  Tensor fraction, step;
  Tensor position;
};

/// Returns `coordinate`, or a finite one in its place where no filter reaches
/// from there to an axis of `extent`.
Tensor limitCoordinate(const Tensor &coordinate, const Extent &extent);

/// Keys' cubic filter at a distance `t` in [0, 1], and in [1, 2].
template <typename T>
T getInnerCubic(const T &t, double a) {
  return ((a + 2) * t - (a + 3)) * t * t + 1;
}
template <typename T>
T getOuterCubic(const T &t, double a) {
  return a * (t - 1) * (t - 2) * (t - 2);
}

/// The `a` of PyTorch's bicubic modes.
constexpr double kCubicSlope = -0.75;

} // namespace tuff

#endif // TUFF_LIB_DIALECT_SAMPLING_H
