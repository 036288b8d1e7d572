//===- ScalarMath.h - Floating-point functions of one element -------------===//
//
// Vulkan leaves its transcendentals loose, or undefined at infinities, and
// lacks erf and log1p. These expansions rely only on IEEE addition and
// multiplication, on division, and on exp2 of a finite value.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_SCALARMATH_H
#define TUFF_LIB_CODEGEN_SCALARMATH_H

#include "tuff/Kernel/KernelBuilder.h"

namespace tuff {

class ScalarMath {
public:
  /// Unless the target `preservesSpecials`, NaN is told by its bits.
  ScalarMath(KernelBuilder &builder, bool preservesSpecials)
      : builder(builder), preservesSpecials(preservesSpecials) {}

  mlir::Value isNan(mlir::Value x);
  /// Whether `x` displaces `best` in a search for the maximum: NaN always does.
  mlir::Value beats(mlir::Value x, mlir::Value best);
  /// NaN if either operand is.
  mlir::Value maximum(mlir::Value a, mlir::Value b);

  mlir::Value exp(mlir::Value x);
  mlir::Value log(mlir::Value x);

  mlir::Value relu(mlir::Value x);
  mlir::Value prelu(mlir::Value x, mlir::Value slope);
  mlir::Value sigmoid(mlir::Value x);
  mlir::Value logSigmoid(mlir::Value x);
  mlir::Value gelu(mlir::Value x, bool isTanh);
  mlir::Value geluSlope(mlir::Value x, bool isTanh);

private:
  /// An f32 value, or a constant that is yet to become one.
  struct Operand {
    Operand(mlir::Value value) : value(value) {}
    Operand(float constant) : constant(constant) {}
    mlir::Value value;
    float constant = 0;
  };
  mlir::Value get(Operand x);
  mlir::Value add(Operand a, Operand b);
  mlir::Value mul(Operand a, Operand b);
  mlir::Value div(Operand a, Operand b);
  mlir::Value fma(Operand a, Operand b, Operand c);
  mlir::Value less(Operand a, Operand b);
  mlir::Value select(mlir::Value condition, Operand a, Operand b);
  /// Coefficients start with the constant term.
  mlir::Value polynomial(mlir::Value x, llvm::ArrayRef<float> coefficients);

  mlir::Value decay(mlir::Value x);
  mlir::Value logOfRatio(mlir::Value s);
  mlir::Value gaussian(mlir::Value x);
  mlir::Value normalCdf(mlir::Value x);
  mlir::Value geluLogit(mlir::Value x);

  KernelBuilder &builder;
  bool preservesSpecials;
};

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_SCALARMATH_H
