//===- Functions.h - Floating-point functions of one element --------------===//
//
// Vulkan leaves its transcendentals loose, or undefined at infinities, and
// lacks many. These expansions rely only on IEEE addition and multiplication,
// and on the few ULP that it promises for division and square roots of moderate
// numbers. Each serves f32 and f64, and follows C at zeros, infinities and NaN.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_MATH_FUNCTIONS_H
#define TUFF_LIB_CODEGEN_MATH_FUNCTIONS_H

#include "Operators.h"

namespace tuff::scalar {

// Division.cpp

Real divide(Real a, Real b);
/// The same for operands and a quotient far from the ends of the range.
Real divideModerate(Real a, Real b);
Real floorDivide(Real a, Real b);
Real fmod(Real a, Real b);
Real remainder(Real a, Real b);

// Roots.cpp

Real sqrt(Real x);
Real rsqrt(Real x);
Real hypot(Real x, Real y);
/// The device's root, within a few ULP for zero or a normal number.
inline Real roughSqrt(Real x) { return x.apply<Real>(ScalarOp::Sqrt); }

// Exponentials.cpp

Real exp(Real x);
/// e^(`high` + `low`), for a small `low` and a `high` that is not far beyond
/// the range.
Real expOfSum(Real high, Real low);
/// e^-|x|, which lies in [0, 1].
Real decay(Real x);
Real exp2(Real x);
Real expm1(Real x);
Real sinh(Real x);
Real cosh(Real x);
Real tanh(Real x);
Real sigmoid(Real x);

// Logarithms.cpp

Real log(Real x);
Real log2(Real x);
Real log1p(Real x);
Real asinh(Real x);
Real acosh(Real x);
Real atanh(Real x);
Real logSigmoid(Real x);

// Power.cpp

Real pow(Real x, Real y);

// Circular.cpp

Real sin(Real x);
Real cos(Real x);
Real tan(Real x);
Real asin(Real x);
Real acos(Real x);
Real atan(Real x);
Real atan2(Real y, Real x);

// Gaussian.cpp

Real erf(Real x);
Real erfc(Real x);
/// If `isNarrow`, the result need only suit a 16-bit float.
Real gelu(Real x, bool isNarrow);
Real geluSlope(Real x, bool isNarrow);
Real tanhGelu(Real x);
Real tanhGeluSlope(Real x);

} // namespace tuff::scalar

#endif // TUFF_LIB_CODEGEN_MATH_FUNCTIONS_H
