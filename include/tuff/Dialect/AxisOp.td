//===- AxisOp.td - The base of primitives along one axis ------------------===//

#ifndef TUFF_DIALECT_AXISOP_TD
#define TUFF_DIALECT_AXISOP_TD

include "tuff/Dialect/OpBase.td"

// A primitive that works along the axis `dim` of `input`. On a scalar it
// decomposes into itself on a vector, so its source file includes Axes.h.
class Tuff_AxisOp<string mnemonic> : Tuff_Op<mnemonic, [Tuff_Composite]> {
  let extraClassDeclaration = [{
    /// Returns `dim` as an axis, which is not negative.
    int64_t getAxis();
  }];
  let definitions = [{
    int64_t $cppClass::getAxis() {
      return normalizeDim(getDim(), getInput().getType().getRank());
    }
    Decomposition $cppClass::decompose(::mlir::OpBuilder &builder) {
      return decomposeScalarAsVector(*this, builder);
    }
  }];
}

#endif // TUFF_DIALECT_AXISOP_TD
