//===- Activation.td - Activation functions -------------------------------===//

#ifndef TUFF_DIALECT_OPS_ACTIVATION_TD
#define TUFF_DIALECT_OPS_ACTIVATION_TD

include "tuff/Dialect/Ops/Pointwise.td"

def Tuff_ReluOp : Tuff_MapOp<"relu", "Rectified linear unit", Tuff_NumberTensor,
    "max(input, 0)", "NaN stays NaN.">;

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

// An activation that is written with other ops. Its formula calls the input x.
class Tuff_ActivationOp<string mnemonic, string brief, string formula,
                        string detail, dag settings = (ins),
                        string example = "">
    : Tuff_MapOp<mnemonic, brief, Tuff_FloatTensor, formula, detail,
                 "tensor<4xf32>", example, [Tuff_Composite]> {
  let arguments = !con((ins Tuff_FloatTensor:$input), settings);
}

defvar Tuff_KeepsNan = "NaN stays NaN.";

def Tuff_Relu6Op : Tuff_ActivationOp<"relu6", "Rectifier that stops at 6",
    "min(max(x, 0), 6)", Tuff_KeepsNan>;

def Tuff_LeakyReluOp : Tuff_ActivationOp<"leaky_relu",
    "Rectifier with a fixed slope", "x > 0 ? x : negative_slope * x",
    Tuff_KeepsNan, (ins Tuff_Setting<"0.01">:$negative_slope),
    "negative_slope = 0.2">;

def Tuff_HardtanhOp : Tuff_ActivationOp<"hardtanh", "Clamp to fixed bounds",
    "min(max(x, min_val), max_val)",
    "`min_val` is at most `max_val`. NaN stays NaN.",
    (ins Tuff_Setting<"-1.0">:$min_val, Tuff_Setting<"1.0">:$max_val),
    "max_val = 2.0"> {
  let shapeRule = "";
}

def Tuff_HardsigmoidOp : Tuff_ActivationOp<"hardsigmoid",
    "Piecewise linear sigmoid", "min(max(alpha * x + beta, 0), 1)",
    "The defaults are PyTorch's fixed 1/6 and 1/2. NaN stays NaN.",
    (ins Tuff_Setting<"0.16666666666666666">:$alpha, Tuff_Setting<"0.5">:$beta)>;

def Tuff_HardswishOp : Tuff_ActivationOp<"hardswish",
    "Input gated by hardsigmoid", "x * min(max(x + 3, 0), 6) / 6",
    "-inf gives NaN, as the formula does.">;

def Tuff_EluOp : Tuff_ActivationOp<"elu", "Exponential linear unit",
    "x > 0 ? x : alpha * (exp(x) - 1)", "It keeps its accuracy near 0.",
    (ins Tuff_Setting<"1.0">:$alpha), "alpha = 0.5">;

def Tuff_CeluOp : Tuff_ActivationOp<"celu",
    "Exponential linear unit with a continuous slope",
    "x > 0 ? x : alpha * (exp(x / alpha) - 1)", "`alpha` is not 0.",
    (ins Tuff_Setting<"1.0">:$alpha), "alpha = 0.5"> {
  let shapeRule = "";
}

def Tuff_SeluOp : Tuff_ActivationOp<"selu", "Scaled exponential linear unit",
    "scale * (x > 0 ? x : alpha * (exp(x) - 1))",
    "`scale` is about 1.0507, and `alpha` about 1.6733.">;

def Tuff_SoftplusOp : Tuff_ActivationOp<"softplus", "Smooth rectifier",
    "log(1 + exp(beta * x)) / beta", [{Where `beta * x` exceeds `threshold` the
    result is `x`. The exponential never overflows, so `threshold = inf` gives
    the formula everywhere.}],
    (ins Tuff_Setting<"1.0">:$beta, Tuff_Setting<"20.0">:$threshold),
    "beta = 5.0">;

def Tuff_SiluOp : Tuff_ActivationOp<"silu", "Input gated by its sigmoid",
    "x * sigmoid(x)", "-inf gives NaN, as the formula does.">;

def Tuff_MishOp : Tuff_ActivationOp<"mish",
    "Input gated by tanh of its softplus", "x * tanh(softplus(x))",
    "-inf gives NaN, as the formula does.">;

def Tuff_SoftsignOp : Tuff_ActivationOp<"softsign", "Smooth sign",
    "x / (1 + |x|)", "An infinity gives NaN, as the formula does.">;

def Tuff_TanhshrinkOp : Tuff_ActivationOp<"tanhshrink", "Input less its tanh",
    "x - tanh(x)", "Near 0 the error is relative to `x`, not to the result.">;

def Tuff_ThresholdOp : Tuff_ActivationOp<"threshold",
    "Low elements replaced with a value", "x <= threshold ? value : x",
    Tuff_KeepsNan, (ins Tuff_Float:$threshold, Tuff_Float:$value),
    "threshold = 1.0 value = 0.0">;

def Tuff_HardshrinkOp : Tuff_ActivationOp<"hardshrink",
    "Small elements zeroed", "|x| <= lambd ? 0 : x", Tuff_KeepsNan,
    (ins Tuff_Setting<"0.5">:$lambd), "lambd = 0.25">;

def Tuff_SoftshrinkOp : Tuff_ActivationOp<"softshrink",
    "Elements moved toward zero", "|x| <= lambd ? 0 : x - sign(x) * lambd",
    "`lambd` is not negative. NaN stays NaN.",
    (ins Tuff_Setting<"0.5">:$lambd), "lambd = 0.25"> {
  let shapeRule = "";
}

def Tuff_ShrinkOp : Tuff_ActivationOp<"shrink",
    "Small elements zeroed, and the rest moved toward zero",
    "|x| <= lambd ? 0 : x - sign(x) * bias", Tuff_KeepsNan,
    (ins Tuff_Setting<"0.5">:$lambd, Tuff_Setting<"0.0">:$bias),
    "lambd = 0.25 bias = 0.125">;

def Tuff_GluOp : Tuff_UnaryOp<"glu", [Tuff_Composite]> {
  let summary = "Gated linear unit";
  let description = [{
    Computes `a * sigmoid(b)`, where `a` and `b` are the first and second halves
    of `input` along `dim`. That axis has an even extent.

    ```mlir
    %y = tuff.glu %x dim = 1 : (tensor<2x6xf32>) -> tensor<2x3xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$input,
                       DefaultValuedAttr<Tuff_Int, "-1">:$dim);
  let shapeRule = "";
}

// The gradient of the activation `forward`, from the operands `saved`.
class Tuff_ActivationBackwardOp<string forward, string formula, string detail,
                                dag saved, string example = "">
    : Tuff_Op<forward # "_backward", [Tuff_Pointwise, Tuff_Composite]> {
  let summary = "Gradient of " # forward;
  let description = [{
    Computes `}] # formula # [{` for each element.
    The operands broadcast as for `add`.
    }] # detail # [{

    ```mlir
    %dx = tuff.}] # forward # "_backward %dy, %x" # example # [{ : tensor<4xf32>
    ```
  }];
  let arguments = !con((ins Tuff_FloatTensor:$grad_output), saved);
  let results = (outs Tuff_FloatTensor:$result);
  let shapeRule = "broadcastOperands(*this)";
}

def Tuff_ThresholdBackwardOp : Tuff_ActivationBackwardOp<"threshold",
    "input <= threshold ? 0 : grad_output", [{With `threshold = 0` this is the
    gradient of `relu`, from either its input or its output.}],
    (ins Tuff_FloatTensor:$input, Tuff_Float:$threshold), " threshold = 0.0">;

def Tuff_SigmoidBackwardOp : Tuff_ActivationBackwardOp<"sigmoid",
    "grad_output * (1 - output) * output", "`output` is what `sigmoid` gave.",
    (ins Tuff_FloatTensor:$output)>;

def Tuff_LogSigmoidBackwardOp : Tuff_ActivationBackwardOp<"log_sigmoid",
    "grad_output * sigmoid(-input)", "The factor is finite for every number.",
    (ins Tuff_FloatTensor:$input)>;

class Tuff_SoftmaxFamilyOp<string mnemonic, string formula, string edgeCases>
    : Tuff_UnaryOp<mnemonic,
                   [Tuff_Composite]> {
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

def Tuff_QuietSoftmaxOp : Tuff_SoftmaxFamilyOp<"quiet_softmax",
    "exp(x) / (1 + sum(exp(x)))", [{No finite input overflows. A slice of only
    -inf gives zeros, and one that holds NaN or inf comes out all NaN.}]> {
  let summary = "Softmax beside one more element that is 0";
}

#endif // TUFF_DIALECT_OPS_ACTIVATION_TD
