//===- Tables.h - Coefficients of the floating-point functions ------------===//
//
// scripts/fit_tables.py computes the tables, and has the range of each fit.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_MATH_TABLES_H
#define TUFF_LIB_CODEGEN_MATH_TABLES_H

#include "llvm/ADT/ArrayRef.h"

#include <array>

namespace tuff::scalar {

/// A list of numbers for each width.
struct Table {
  llvm::ArrayRef<double> f32, f64;
};

namespace tables {

// Polynomials p, from the constant term up. z stands for x^2.

/// e^x - 1 = x + z p(x)
extern const Table kExpm1;
/// f(x) = x + x z p(z)
extern const Table kSin, kAsin, kAtan, kAtanh;
/// 3 atanh(x) / x = 3 + z + z^2 p(z), with ten bits to spare.
extern const Table kAtanhTail;
/// cos x = 1 + z p(z)
extern const Table kCos;
/// erf x = x + x p(z)
extern const Table kErf;
/// erfc x = e^-z p((x - 3) / (x + 3)) / (x + 3)
extern const Table kErfc;

// Constants as sums. Every term but the last is short, so that its products
// with other short numbers are exact.

extern const Table kLn2, kHalfPi;
/// 2 / (3 ln 2)
extern const Table kAtanhToLog2;

/// The binary digits of 2 / pi after the point.
extern const std::array<uint32_t, 37> kTwoOverPi;

} // namespace tables
} // namespace tuff::scalar

#endif // TUFF_LIB_CODEGEN_MATH_TABLES_H
