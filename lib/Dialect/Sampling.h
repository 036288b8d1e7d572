//===- Sampling.h - Reads images at coordinates found at run time ---------===//
//
// An image's `planes` are `[..., C, pixels]`, its spatial axes flattened.
// Coordinates are floats of `[..., 1, samples]`, one tensor for each axis.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_DIALECT_SAMPLING_H
#define TUFF_LIB_DIALECT_SAMPLING_H

#include "tuff/Dialect/Builder.h"

namespace tuff {

/// One pixel for each sample.
struct Pixels {
  /// Finds the pixels at whole `coordinates` in an image of `extents`.
  Pixels(llvm::ArrayRef<Tensor> coordinates, Ints extents);

  /// Returns `[..., C, samples]`, with 0 for a pixel outside the image.
  Tensor read(const Tensor &planes) const;

  /// `offset` is in range even where `inside` is false.
  Tensor offset, inside;
};

/// A whole coordinate along one axis, and its share in a sample.
struct SampleTap {
  Tensor coordinate, weight;
};
using SampleTaps = llvm::SmallVector<SampleTap, 4>;

/// Returns `coordinate`, or a finite one in its place where no filter reaches
/// from there to an axis of `extent`.
Tensor limitCoordinate(const Tensor &coordinate, int64_t extent);

/// Returns the two taps of linear interpolation at `coordinate`.
SampleTaps getLinearTaps(const Tensor &coordinate);

/// Returns the weighted sum over every choice of one tap for each axis.
Tensor blendTaps(const Tensor &planes, Ints extents,
                 llvm::ArrayRef<SampleTaps> axes);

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
