//===- Integers.h - Integer arithmetic that is always defined -------------===//
//
// SPIR-V leaves open division by zero, remainders of negative numbers and long
// shifts, and has no 64-bit division on every target. An `element` narrower
// than its scalar is held sign- or zero-extended, as its type says.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_MATH_INTEGERS_H
#define TUFF_LIB_CODEGEN_MATH_INTEGERS_H

#include "Operators.h"

namespace tuff::scalar {

/// Extends the low bits of `x` that an `element` has.
Bits wrap(Bits x, mlir::Type element);

struct Division {
  Bits quotient, remainder;
};

/// A divisor of 0 gives the quotient -1, and the dividend as the remainder.
/// The quotients, like the results below, are yet to be wrapped.
Division divideTruncating(Bits a, Bits b, mlir::Type element);
Division divideFlooring(Bits a, Bits b, mlir::Type element);

Bits power(Bits base, Bits exponent, mlir::Type element);
Bits shiftLeft(Bits x, Bits count, mlir::Type element);
Bits shiftRight(Bits x, Bits count, mlir::Type element);

} // namespace tuff::scalar

#endif // TUFF_LIB_CODEGEN_MATH_INTEGERS_H
