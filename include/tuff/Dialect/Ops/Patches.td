//===- Patches.td - Images as columns of patches --------------------------===//
//
// The two halves of a convolution written as a matrix product.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_PATCHES_TD
#define TUFF_DIALECT_OPS_PATCHES_TD

include "tuff/Dialect/OpBase.td"

defvar Tuff_PatchWindow = (ins Tuff_Ints:$kernel_size,
                               Tuff_PerAxis<2, 1>:$dilation,
                               Tuff_PerAxis<2, 0>:$padding,
                               OptionalAttr<Tuff_Ints>:$padding_end,
                               Tuff_PerAxis<2, 1>:$stride);

def Tuff_UnfoldOp : Tuff_Op<"unfold", [Tuff_Composite]> {
  let summary = "Lays each window of an image out as a column";
  let description = [{
    This is `torch.nn.functional.unfold`. `input` is `[N, C, H, W]`, where N may
    be left out, and the result `[N, C * kh * kw, L]`. Its rows go by channel,
    then by tap; its L columns are the windows of `conv2d` in row-major order.
    The padding is zeros, and `padding_end` defaults to `padding`.

    ```mlir
    %columns = tuff.unfold %x kernel_size = 2 : (tensor<1x3x4x4xf32>) -> tensor<1x12x9xf32>
    ```
  }];
  let arguments = !con((ins Tuff_AnyTensor:$input), Tuff_PatchWindow);
  let results = (outs Tuff_AnyTensor:$result);
  let listLength = 2;
}

def Tuff_FoldOp : Tuff_Op<"fold", [Tuff_Composite]> {
  let summary = "Adds columns of windows up into an image";
  let description = [{
    This is `torch.nn.functional.fold`, the adjoint of `unfold` on an image of
    `output_size`, at most 2^24 along each axis. `input` is `[N, C * kh * kw, L]`,
    where N may be left out. Overlapping windows add, floats in at least f32;
    what falls in the padding is dropped, and a cell that no window covers is 0.

    ```mlir
    %x = tuff.fold %columns output_size = 4 kernel_size = 2 : (tensor<1x12x9xf32>) -> tensor<1x3x4x4xf32>
    ```
  }];
  let arguments = !con((ins Tuff_NumberTensor:$input, Tuff_Ints:$output_size),
                       Tuff_PatchWindow);
  let results = (outs Tuff_NumberTensor:$result);
  let listLength = 2;
}

#endif // TUFF_DIALECT_OPS_PATCHES_TD
