//===- Activation.td - Activation functions -------------------------------===//

#ifndef TUFF_DIALECT_OPS_ACTIVATION_TD
#define TUFF_DIALECT_OPS_ACTIVATION_TD

include "tuff/Dialect/OpBase.td"

def Tuff_ReluOp : Tuff_UnaryOp<"relu"> {
  let summary = "Rectified linear unit";
  let description = [{
    Computes `max(input, 0)` for each element. NaN stays NaN.

    ```mlir
    %y = tuff.relu %x : tensor<4xf32>
    ```
  }];
}

class Tuff_GeluFamilyOp<string mnemonic, dag operands>
    : Tuff_Op<mnemonic, [Tuff_Pointwise]> {
  let arguments = !con(operands,
      (ins DefaultValuedStrAttr<StrAttr, "none">:$approximate));
  let results = (outs Tuff_FloatTensor:$result);
  let shapeRule = "computeGeluTypes(*this, getApproximate())";
  let extraClassDeclaration = [{
    bool isTanh() { return getApproximate() == "tanh"; }
  }];
}

def Tuff_GeluOp : Tuff_GeluFamilyOp<"gelu", (ins Tuff_FloatTensor:$input)> {
  let summary = "Gaussian error linear unit";
  let description = [{
    Computes `x * (1 + erf(x / sqrt(2))) / 2` for each element, or with
    `approximate = "tanh"`,
    `x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))) / 2`.
    Every finite input gives a finite result. inf gives inf; -inf gives NaN, as
    the formula does.

    ```mlir
    %y = tuff.gelu %x approximate = "tanh" : tensor<4xf32>
    ```
  }];
}

def Tuff_GeluBackwardOp : Tuff_GeluFamilyOp<"gelu_backward",
    (ins Tuff_FloatTensor:$grad_output, Tuff_FloatTensor:$input)> {
  let summary = "Gradient of gelu";
  let description = [{
    Computes `grad_output * gelu'(input)` for each element, differentiating the
    form that `approximate` names. The operands broadcast as for `add`. An
    infinite `input` gives NaN.

    ```mlir
    %dx = tuff.gelu_backward %dy, %x : tensor<4xf32>
    ```
  }];
}

def Tuff_SigmoidOp : Tuff_UnaryOp<"sigmoid"> {
  let summary = "Logistic function";
  let description = [{
    Computes `1 / (1 + exp(-input))` for each element. -inf gives 0 and inf
    gives 1.

    ```mlir
    %y = tuff.sigmoid %x : tensor<4xf32>
    ```
  }];
}

def Tuff_LogSigmoidOp : Tuff_UnaryOp<"log_sigmoid"> {
  let summary = "Logarithm of the logistic function";
  let description = [{
    Computes `min(x, 0) - log(1 + exp(-abs(x)))` for each element, which is
    finite for every finite input.

    ```mlir
    %y = tuff.log_sigmoid %x : tensor<4xf32>
    ```
  }];
}

def Tuff_PreluOp : Tuff_Op<"prelu"> {
  let summary = "Rectifier with a learned slope";
  let description = [{
    Computes `input` where it is positive, else `weight * input`. `weight` has
    rank 0 or 1, and holds one slope in all or one for each channel. Channels
    are axis 1; an input of rank 0 or 1 has one channel.

    ```mlir
    %y = tuff.prelu %x, %w : (tensor<2x3x8xf32>, tensor<3xf32>) -> tensor<2x3x8xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$input, Tuff_FloatTensor:$weight);
  let results = (outs Tuff_FloatTensor:$result);
}

class Tuff_SoftmaxFamilyOp<string mnemonic, string formula, string edgeCases>
    : Tuff_UnaryOp<mnemonic,
                   [DeclareOpInterfaceMethods<Tuff_DecomposableOpInterface>]> {
  let description = [{
    Computes `}] # formula # [{` along `dim`, in at least f32.
    `dim` lies in `[-rank, rank)`, and a scalar counts as having one axis.
    }] # edgeCases # [{

    ```mlir
    %p = tuff.}] # mnemonic # [{ %x dim = -1 : tensor<8x10xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$input, Tuff_Int:$dim);
  let shapeRule = "computeSoftmaxTypes(*this, getDim())";
}

def Tuff_SoftmaxOp : Tuff_SoftmaxFamilyOp<"softmax",
    "exp(x - max(x)) / sum(exp(x - max(x)))",
    "A slice that holds NaN or inf, or only -inf, comes out all NaN."> {
  let summary = "Exponentials scaled to sum to one along an axis";
}

def Tuff_LogSoftmaxOp : Tuff_SoftmaxFamilyOp<"log_softmax",
    "x - max(x) - log(sum(exp(x - max(x))))",
    "A slice that holds NaN or inf, or only -inf, comes out all NaN."> {
  let summary = "Logarithm of softmax";
}

def Tuff_SoftminOp : Tuff_SoftmaxFamilyOp<"softmin", "softmax(-x)",
    "A slice that holds NaN or -inf, or only inf, comes out all NaN."> {
  let summary = "Softmax of the negated input";
}

#endif // TUFF_DIALECT_OPS_ACTIVATION_TD
