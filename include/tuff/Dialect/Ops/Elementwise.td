//===- Elementwise.td - Arithmetic on each element ------------------------===//

#ifndef TUFF_DIALECT_OPS_ELEMENTWISE_TD
#define TUFF_DIALECT_OPS_ELEMENTWISE_TD

include "tuff/Dialect/OpBase.td"

class Tuff_BinaryOp<string mnemonic, string formula>
    : Tuff_Op<mnemonic, [Tuff_Pointwise]> {
  let description = [{
    Computes `}] # formula # [{` for each element, with IEEE 754's infinities
    and NaN. The operands have one element type, and broadcast as in NumPy:
    shapes align at the last axis, and a missing axis or an extent of 1
    stretches. A `?` extent never stretches.

    ```mlir
    %y = tuff.}] # mnemonic # [{ %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$input, Tuff_FloatTensor:$other);
  let results = (outs Tuff_FloatTensor:$result);
  let shapeRule = "broadcastOperands(*this)";
}

def Tuff_AddOp : Tuff_BinaryOp<"add", "input + other"> {
  let summary = "Sum of two tensors";
}

def Tuff_SubOp : Tuff_BinaryOp<"sub", "input - other"> {
  let summary = "Difference of two tensors";
}

def Tuff_MulOp : Tuff_BinaryOp<"mul", "input * other"> {
  let summary = "Product of two tensors, element by element";
}

def Tuff_DivOp : Tuff_BinaryOp<"div", "input / other"> {
  let summary = "Quotient of two tensors, element by element";
}

def Tuff_NegOp : Tuff_UnaryOp<"neg"> {
  let summary = "Negation";
  let description = [{
    Computes `-input` for each element.

    ```mlir
    %y = tuff.neg %x : tensor<4xf32>
    ```
  }];
}

def Tuff_ExpOp : Tuff_UnaryOp<"exp"> {
  let summary = "Natural exponential";
  let description = [{
    Computes `e^input` for each element. -inf gives 0, and a result too large
    for the type gives inf.

    ```mlir
    %y = tuff.exp %x : tensor<4xf32>
    ```
  }];
}

def Tuff_LogOp : Tuff_UnaryOp<"log"> {
  let summary = "Natural logarithm";
  let description = [{
    Computes `ln(input)` for each element. Zero gives -inf, and a negative
    number gives NaN.

    ```mlir
    %y = tuff.log %x : tensor<4xf32>
    ```
  }];
}

def Tuff_CastOp : Tuff_UnaryOp<"cast"> {
  let summary = "Conversion to another element type";
  let description = [{
    Converts each element to the result's element type, rounding to nearest
    with ties to even. A number too large for that type becomes an infinity.
    The shape is kept.

    ```mlir
    %y = tuff.cast %x : (tensor<4xf32>) -> tensor<4xf16>
    ```
  }];
  let shapeRule =
      "TensorTypes{getInput().getType().clone(getType().getElementType())}";
}

#endif // TUFF_DIALECT_OPS_ELEMENTWISE_TD
