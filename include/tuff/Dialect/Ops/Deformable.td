//===- Deformable.td - Deformable convolution -----------------------------===//
//
// The operands, their order and the meaning are torchvision's.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_DEFORMABLE_TD
#define TUFF_DIALECT_OPS_DEFORMABLE_TD

include "tuff/Dialect/OpBase.td"

class Tuff_DeformOp<string mnemonic, dag operands, list<Trait> traits = []>
    : Tuff_Op<mnemonic, traits # [Tuff_Composite]> {
  let arguments = !con(operands, (ins Tuff_PerAxis<2, 1>:$stride,
                                      Tuff_PerAxis<2, 0>:$padding,
                                      OptionalAttr<Tuff_Ints>:$padding_end,
                                      Tuff_PerAxis<2, 1>:$dilation));
  let listLength = 2;
}

def Tuff_DeformConv2dOp : Tuff_DeformOp<"deform_conv2d",
    (ins Tuff_FloatTensor:$input, Tuff_FloatTensor:$offset,
         Tuff_FloatTensor:$weight, Optional<Tuff_FloatTensor>:$bias,
         Optional<Tuff_FloatTensor>:$mask), [AttrSizedOperandSegments]> {
  let summary = "Convolution whose taps move by learned offsets";
  let description = [{
    Convolves as `conv2d` does, but each tap of each output reads `input`
    bilinearly at its usual place plus an offset; corners outside the image read
    0. `input` is `[N, Cin, H, W]` and `weight` is `[Cout, Cin / G, kh, kw]`.
    `offset` is `[N, O * kh * kw * 2, Ho, Wo]`, and holds `(dy, dx)` for each tap
    of each of O groups of input channels. G and O follow from the shapes.

    The optional `bias` is `[Cout]`, and the optional `mask`, of
    `[N, O * kh * kw, Ho, Wo]`, scales each sample.

    ```mlir
    %y = tuff.deform_conv2d %x, %offset, %w : (tensor<1x3x4x4xf32>, tensor<1x8x3x3xf32>, tensor<6x3x2x2xf32>) -> tensor<1x6x3x3xf32>
    ```
  }];
  let results = (outs Tuff_FloatTensor:$result);
}

def Tuff_DeformConv2dBackwardOp : Tuff_DeformOp<"deform_conv2d_backward",
    (ins Tuff_FloatTensor:$grad_output, Tuff_FloatTensor:$input,
         Tuff_FloatTensor:$offset, Tuff_FloatTensor:$weight,
         Optional<Tuff_FloatTensor>:$mask)> {
  let summary = "Gradients of a deformable convolution";
  let description = [{
    Gives the gradients of `deform_conv2d` with respect to its input, offset,
    weight, bias and mask. A mask that is left out counts as all ones. At a whole
    coordinate, an offset's gradient is the slope toward the next higher one. A
    result that is not used is not computed.

    ```mlir
    %dx, %doffset, %dw, %db, %dmask = tuff.deform_conv2d_backward %dy, %x, %offset, %w : (tensor<1x6x3x3xf32>, tensor<1x3x4x4xf32>, tensor<1x8x3x3xf32>, tensor<6x3x2x2xf32>) -> (tensor<1x3x4x4xf32>, tensor<1x8x3x3xf32>, tensor<6x3x2x2xf32>, tensor<6xf32>, tensor<1x4x3x3xf32>)
    ```
  }];
  let results = (outs Tuff_FloatTensor:$grad_input,
                      Tuff_FloatTensor:$grad_offset,
                      Tuff_FloatTensor:$grad_weight,
                      Tuff_FloatTensor:$grad_bias, Tuff_FloatTensor:$grad_mask);
}

#endif // TUFF_DIALECT_OPS_DEFORMABLE_TD
