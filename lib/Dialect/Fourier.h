//===- Fourier.h - The fast Fourier transform as tensor ops ---------------===//
//
// Complex numbers are pairs along a last axis of extent 2.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_DIALECT_FOURIER_H
#define TUFF_LIB_DIALECT_FOURIER_H

#include "tuff/Dialect/Builder.h"

#include <complex>

namespace tuff {

/// The sign of a transform's exponent.
enum class Direction { Forward = -1, Inverse = 1 };

/// Returns `exp(2 pi i * numerator / denominator)`, exactly on the axes.
std::complex<double> getRootOfUnity(int64_t numerator, int64_t denominator);

/// Transforms each signal of `z`, which is `[signals, n, 2]`, and scales none.
Tensor computeFourierTransform(const Tensor &z, Direction direction);

} // namespace tuff

#endif // TUFF_LIB_DIALECT_FOURIER_H
