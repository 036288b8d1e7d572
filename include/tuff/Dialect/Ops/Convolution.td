//===- Convolution.td - Convolutions --------------------------------------===//
//
// Convolutions along 1, 2 and 3 spatial axes, and their gradients.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_CONVOLUTION_TD
#define TUFF_DIALECT_OPS_CONVOLUTION_TD

include "tuff/Dialect/OpBase.td"
include "tuff/Dialect/Ops/ConvInterface.td"

class Tuff_ConvOp<string mnemonic, int rank, Trait interface, dag extraClauses>
    : Tuff_Op<mnemonic # rank # "d", [interface, Tuff_FlopsOpInterface]> {
  let arguments = !con(
      (ins Tuff_FloatTensor:$input, Tuff_FloatTensor:$weight,
           Optional<Tuff_FloatTensor>:$bias, Tuff_PerAxis<rank, 1>:$stride,
           Tuff_PerAxis<rank, 0>:$padding,
           OptionalAttr<Tuff_Ints>:$padding_end),
      extraClauses);
  let results = (outs Tuff_FloatTensor:$result);
  let listLength = rank;
  let shapeRule = "computeConvTypes(*this, getSpatialRank())";
  let extraClassDeclaration = [{
    unsigned getSpatialRank() { return }] # rank # [{; }
    int64_t getGroupCount() { return getGroups(); }
    Window getWindow();
    Extent getFlops();
  }];
  let definitions = [{
    Window $cppClass::getWindow() {
      return getConvWindow(*this, getSpatialRank());
    }
    Extent $cppClass::getFlops() { return getConvFlops(*this); }
  }];

  // The types of the documented examples: 8 elements an axis against 4.
  string large = "tensor<1x3x" # !interleave(!listsplat(8, rank), "x") # "xf32>";
  string small = "tensor<1x6x" # !interleave(!listsplat(4, rank), "x") # "xf32>";
  string taps = "tensor<6x3x" # !interleave(!listsplat(2, rank), "x") # "xf32>";
}

foreach rank = 1...3 in {

def Tuff_Conv # rank # dOp : Tuff_ConvOp<"conv", rank, Tuff_ConvOpInterface,
    (ins Tuff_PerAxis<rank, 1>:$dilation,
         DefaultValuedAttr<Tuff_Int, "1">:$groups)> {
  let summary = "Convolution";
  let description = [{
    `input` is `[N, Cin, spatial...]`, where N may be left out; `weight` is
    `[Cout, Cin / groups, kernel...]`; the optional `bias` is `[Cout]`. Along
    each axis, output `o` sums tap `j` times input
    `o * stride + j * dilation - padding`, in at least f32; the kernel is not
    flipped, and the padding is zeros. Each group of input channels feeds its
    own group of output channels.

    An extent `n` becomes
    `(n + padding + padding_end - dilation * (kernel - 1) - 1) / stride + 1`,
    rounded down, which must be at least 1. `padding_end` defaults to `padding`.
    N and the channel counts may be 0; a spatial or kernel extent may not.

    ```mlir
    %y = tuff.}] # opName # " %x, %w stride = 2 : (" # large # ", " # taps #
    ") -> " # small # [{
    ```
  }];
}

def Tuff_ConvTranspose # rank # dOp
    : Tuff_ConvOp<"conv_transpose", rank, Tuff_ConvTransposeOpInterface,
                  (ins Tuff_PerAxis<rank, 0>:$output_padding,
                       DefaultValuedAttr<Tuff_Int, "1">:$groups,
                       Tuff_PerAxis<rank, 1>:$dilation)> {
  let summary = "Transposed convolution";
  let description = [{
    `input` is `[N, Cin, spatial...]`, where N may be left out; `weight` is
    `[Cin, Cout / groups, kernel...]`; the optional `bias` is `[Cout]`. Along
    each axis, input `i` times tap `j` adds to output
    `i * stride + j * dilation - padding`, in at least f32. Each group of input
    channels feeds its own group of output channels.

    An extent `n` becomes `(n - 1) * stride + dilation * (kernel - 1) + 1 -
    padding - padding_end + output_padding`, which must be at least 1.
    `padding_end` defaults to `padding`. `output_padding` is below `stride` or
    `dilation`; it lengthens the far end only, where cells can hold real sums.
    N and the channel counts may be 0; a spatial or kernel extent may not.

    ```mlir
    %y = tuff.}] # opName # " %x, %w stride = 2 : (" # small # ", " # taps #
    ") -> " # large # [{
    ```
  }];
}

} // foreach rank

def Tuff_ConvolutionBackwardOp
    : Tuff_Op<"convolution_backward", [Tuff_Composite, Tuff_FlopsOpInterface]> {
  let summary = "Gradients of a convolution, plain or transposed";
  let description = [{
    Gives the gradients of `convNd`, or with `transposed` of `conv_transposeNd`,
    with respect to its input, weight and bias. The rank of `weight` tells N.
    The clauses are those of the forward op, whose result has the shape of
    `grad_output`; a list of one entry holds for every axis. Inputs that a
    stride skips get a gradient of 0. A result that is not used is not computed.

    ```mlir
    %dx, %dw, %db = tuff.convolution_backward %dy, %x, %w stride = 2 : (tensor<1x6x4xf32>, tensor<1x3x8xf32>, tensor<6x3x2xf32>) -> (tensor<1x3x8xf32>, tensor<6x3x2xf32>, tensor<6xf32>)
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$grad_output, Tuff_FloatTensor:$input,
                       Tuff_FloatTensor:$weight, Tuff_PerAxis<1, 1>:$stride,
                       Tuff_PerAxis<1, 0>:$padding,
                       OptionalAttr<Tuff_Ints>:$padding_end,
                       Tuff_PerAxis<1, 1>:$dilation,
                       Tuff_Flag<"false">:$transposed,
                       Tuff_PerAxis<1, 0>:$output_padding,
                       DefaultValuedAttr<Tuff_Int, "1">:$groups);
  let results = (outs Tuff_FloatTensor:$grad_input,
                      Tuff_FloatTensor:$grad_weight,
                      Tuff_FloatTensor:$grad_bias);
  let extraClassDeclaration = "Extent getFlops();";
}

#endif // TUFF_DIALECT_OPS_CONVOLUTION_TD
