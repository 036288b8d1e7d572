//===- Interfaces.td - What passes may ask of an op -----------------------===//
//
// Passes name no op: they work through these interfaces.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_INTERFACES_TD
#define TUFF_DIALECT_INTERFACES_TD

include "mlir/IR/OpBase.td"

class Tuff_OpInterface<string name> : OpInterface<name> {
  let cppNamespace = "::tuff";
}

def Tuff_Pointwise : NativeOpTrait<"Pointwise"> {
  let cppNamespace = "::tuff";
}

def Tuff_ShapeRuleOpInterface : Tuff_OpInterface<"ShapeRuleOpInterface"> {
  let description = [{
    An op whose result types follow from its operands and clauses. The rule is
    also the op's verifier.
  }];
  let methods = [
    InterfaceMethod<[{
      Checks the operands and clauses, and returns the types that the results
      must have; or emits an error. What only a result's type can say (the
      element type of a cast or of indices, the shape of a reshape) is read
      from there.
    }], "::mlir::FailureOr<::tuff::TensorTypes>", "computeResultTypes">,
    StaticInterfaceMethod<"Returns the op's operands and clauses.",
                          "::tuff::OpSyntax", "getSyntax">
  ];
  let verify = [{ return ::tuff::detail::verifyShapeRule($_op); }];
}

def Tuff_DecomposableOpInterface : Tuff_OpInterface<"DecomposableOpInterface"> {
  let description = "An op that can be written with simpler ones.";
  let methods = [
    InterfaceMethod<[{
      Builds the simpler ops at the builder's insertion point and returns the
      values that replace the results. Fails, having built nothing, if the op
      stays a primitive. Every `?` must have its expression.
    }], "::mlir::FailureOr<::llvm::SmallVector<::mlir::Value>>", "decompose",
    (ins "::mlir::OpBuilder &":$builder)>
  ];
}

def Tuff_FlopsOpInterface : Tuff_OpInterface<"FlopsOpInterface"> {
  let description = "An op whose cost is mostly arithmetic.";
  let methods = [
    InterfaceMethod<[{
      Returns the floating-point operations, two for each multiply-add.
      Saturates rather than overflow.
    }], "::tuff::Extent", "getFlops">
  ];
}

defvar Tuff_WindowMethods = [
  InterfaceMethod<"Returns how many trailing axes the window moves along.",
                  "unsigned", "getSpatialRank">,
  InterfaceMethod<"Returns the window, which is empty for adaptive pooling.",
                  "::tuff::Window", "getWindow">
];

def Tuff_PoolingOpInterface : Tuff_OpInterface<"PoolingOpInterface"> {
  let description = [{
    Pooling or its gradient. A forward op takes `(input)`, and a backward op
    `(grad_output, input)`, followed by `indices` for max pooling.
  }];
  let methods = Tuff_WindowMethods # [
    InterfaceMethod<"Returns how a window's elements are chosen and combined.",
                    "::tuff::PoolKind", "getPoolKind">,
    InterfaceMethod<"Returns whether the op computes the input's gradient.",
                    "bool", "isBackward">,
    InterfaceMethod<"Returns whether an average's divisor counts padding.",
                    "bool", "countsPadding", (ins), "", "return false;">,
    InterfaceMethod<"Returns the divisor that replaces an average's count.",
                    "std::optional<int64_t>", "getFixedDivisor", (ins), "",
                    "return std::nullopt;">
  ];
}

def Tuff_ConvTransposeOpInterface
    : Tuff_OpInterface<"ConvTransposeOpInterface"> {
  let description = [{
    A transposed convolution of `(input, weight)` or `(input, weight, bias)`.
    Its `output_padding` shows only in the result's shape.
  }];
  let methods = Tuff_WindowMethods # [
    InterfaceMethod<"Returns how many groups the channels are split into.",
                    "int64_t", "getGroupCount">
  ];
}

#endif // TUFF_DIALECT_INTERFACES_TD
