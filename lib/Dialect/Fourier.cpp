//===- Fourier.cpp - The fast Fourier transform as tensor ops -------------===//
//
// Cooley and Tukey's method splits a length into small factors, each of which
// is one product with a constant matrix. What is left without a small factor
// becomes a convolution at a power of two, by Bluestein's method. The tables
// are computed in f64 from exact integer phases.
//
//===----------------------------------------------------------------------===//

#include "Fourier.h"

#include <numbers>

using namespace mlir;
using namespace tuff;

using Complex = std::complex<double>;

/// A larger factor saves passes over memory, and costs more arithmetic.
static constexpr int64_t kMaxRadix = 32;
/// Up to here, one matrix beats both splitting and convolving.
static constexpr int64_t kMaxDirectLength = 64;

Complex tuff::getRootOfUnity(int64_t numerator, int64_t denominator) {
  int64_t quarters = 4 * llvm::mod(numerator, denominator);
  Complex root = std::polar(
      1.0, std::numbers::pi / 2 * static_cast<double>(quarters % denominator) /
               static_cast<double>(denominator));
  for (int64_t turn = 0; turn < quarters / denominator; ++turn)
    root = {-root.imag(), root.real()};
  return root;
}

/// Returns `[count, 2]` constants of the element type of `like`.
static Tensor tabulate(const Tensor &like, int64_t count,
                       function_ref<Complex(int64_t)> entry) {
  std::vector<double> parts;
  parts.reserve(2 * count);
  for (int64_t i = 0; i < count; ++i) {
    Complex value = entry(i);
    parts.insert(parts.end(), {value.real(), value.imag()});
  }
  return like.builder().constant({count, 2}, parts, like.elementType());
}

static Tensor multiply(const Tensor &z, const Tensor &w) {
  Tensor signs = z.builder().arange(2, z.elementType()) * 2 - 1;
  return z * w.narrow(-1, 0, 1) + z.flip(-1) * (w.narrow(-1, 1, 1) * signs);
}

/// Transforms along the axis before the pairs. The matrix has a row for the
/// real part of each sample, and one for its imaginary part.
static Tensor transformDirectly(const Tensor &z, int64_t sign) {
  int64_t n = z.size(-2).getStatic();
  Tensor matrix = tabulate(z, 2 * n * n, [&](int64_t i) {
    int64_t row = i / n, bin = i % n;
    Complex root = getRootOfUnity(sign * (row / 2) * bin, n);
    return row % 2 == 0 ? root : root * Complex(0, 1);
  });
  return z.reshape({-1, 2 * n})
      .matmul(matrix.reshape({2 * n, 2 * n}))
      .reshape(z.shape());
}

/// With n = 12 and a radix of 4, samples j, j + 3, j + 6 and j + 9 give four
/// bins k. Each is turned by j k / 12, and a transform over the three j then
/// gives the bins k, k + 4 and k + 8.
static Tensor transformByFactor(const Tensor &z, int64_t radix,
                                Direction direction) {
  int64_t n = z.size(1).getStatic(), rest = n / radix;
  auto sign = static_cast<int64_t>(direction);
  auto swapFactors = [](const Tensor &x, int64_t first, int64_t second) {
    return x.reshape({-1, first, second, 2}).transpose(1, 2);
  };
  Tensor turns = tabulate(z, n, [&](int64_t i) {
    return getRootOfUnity(sign * (i / radix) * (i % radix), n);
  });
  Tensor bins = multiply(transformDirectly(swapFactors(z, radix, rest), sign),
                         turns.unflatten(0, {rest, radix}));
  Tensor inner =
      computeFourierTransform(bins.transpose(1, 2).flatten(0, 1), direction);
  return swapFactors(inner, radix, rest).flatten(1, 2);
}

/// Since 2 j k = j^2 + k^2 - (k - j)^2, a transform is a convolution with a
/// chirp between two products with its conjugate.
static Tensor transformByConvolution(const Tensor &z, int64_t sign) {
  int64_t n = z.size(1).getStatic();
  auto length = static_cast<int64_t>(llvm::PowerOf2Ceil(2 * n - 1));
  auto chirpAt = [&](int64_t j) { return getRootOfUnity(sign * j * j, 2 * n); };
  Tensor chirp = tabulate(z, n, chirpAt);
  Tensor filter = tabulate(z, length, [&](int64_t j) {
    int64_t distance = std::min(j, length - j);
    return distance < n
               ? std::conj(chirpAt(distance)) / static_cast<double>(length)
               : Complex();
  });
  Tensor spectrum = multiply(
      computeFourierTransform(multiply(z, chirp).padDim(1, 0, length - n),
                              Direction::Forward),
      computeFourierTransform(filter.unsqueeze(0), Direction::Forward));
  return multiply(
      computeFourierTransform(spectrum, Direction::Inverse).narrow(1, 0, n),
      chirp);
}

Tensor tuff::computeFourierTransform(const Tensor &z, Direction direction) {
  int64_t n = z.size(1).getStatic();
  if (n == 1 || z.numel() == 0)
    return z;
  if (n <= kMaxDirectLength)
    return transformDirectly(z, static_cast<int64_t>(direction));
  for (int64_t radix = kMaxRadix; radix > 1; --radix)
    if (n % radix == 0)
      return transformByFactor(z, radix, direction);
  return transformByConvolution(z, static_cast<int64_t>(direction));
}
