//===- Pooling.td - Pooling and its gradients -----------------------------===//
//
// Each op exists for 1, 2 and 3 spatial axes. Operands are `[N, C, spatial...]`
// or, unbatched, `[C, spatial...]`. N and C may be 0; a spatial extent may not.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_POOLING_TD
#define TUFF_DIALECT_OPS_POOLING_TD

include "tuff/Dialect/OpBase.td"

// The types of the documented examples: 8 elements an axis, pooled to 4.
class Tuff_PoolExample<int rank> {
  string large = "tensor<1x3x" # !interleave(!listsplat(8, rank), "x");
  string small = "tensor<1x3x" # !interleave(!listsplat(4, rank), "x");
}

class Tuff_PoolingOp<string mnemonic, int rank, string kind, bit backward,
                     dag clauseArguments, dag indices = (ins)>
    : Tuff_Op<mnemonic, [Tuff_PoolingOpInterface]>, Tuff_PoolExample<rank> {
  let arguments = !con(
      !if(backward, (ins Tuff_FloatTensor:$grad_output), (ins)),
      (ins Tuff_FloatTensor:$input), indices, clauseArguments);
  let results = (outs Tuff_FloatTensor:$result);
  let listLength = rank;
  let shapeRule = "computePoolingTypes(*this)";
  let extraClassDeclaration = [{
    unsigned getSpatialRank() { return }] # rank # [{; }
    PoolKind getPoolKind() { return PoolKind::}] # kind # [{; }
    bool isBackward() { return }] # !if(backward, "true", "false") # [{; }
    Window getWindow();
  }] # !if(!eq(kind, "Average"), [{
    bool countsPadding() { return getCountIncludePad(); }
    std::optional<int64_t> getFixedDivisor() { return getDivisorOverride(); }
  }], "");
  let definitions = [{
    Window $cppClass::getWindow() { return getPoolingWindow(*this); }
  }];
}

class Tuff_PoolWindow<int rank> {
  dag clauses = (ins Tuff_Ints:$kernel_size, OptionalAttr<Tuff_Ints>:$stride,
                     Tuff_PerAxis<rank, 0>:$padding,
                     OptionalAttr<Tuff_Ints>:$padding_end);
}

class Tuff_MaxPoolOp<string suffix, int rank, bit backward, dag indices = (ins)>
    : Tuff_PoolingOp<"max_pool" # rank # "d" # suffix, rank, "Max", backward,
        !con(Tuff_PoolWindow<rank>.clauses,
             (ins Tuff_PerAxis<rank, 1>:$dilation,
                  Tuff_Flag<"false">:$ceil_mode)), indices>;

class Tuff_AvgPoolOp<string suffix, int rank, bit backward>
    : Tuff_PoolingOp<"avg_pool" # rank # "d" # suffix, rank, "Average", backward,
        !con(Tuff_PoolWindow<rank>.clauses,
             (ins Tuff_Flag<"false">:$ceil_mode,
                  Tuff_Flag<"true">:$count_include_pad,
                  OptionalAttr<Tuff_Int>:$divisor_override))>;

// An op that PoolingComposites.h checks and decomposes, by the functions that
// are named after `kind`.
class Tuff_CompositePoolOp<string mnemonic, int rank, string kind>
    : Tuff_Op<mnemonic, [Tuff_Composite]>, Tuff_PoolExample<rank> {
  let results = (outs Tuff_FloatTensor:$result);
  let listLength = rank;
  let shapeRule = "compute" # kind # "Types(*this, " # rank # ")";
  let definitions = [{
    Decomposition $cppClass::decompose(::mlir::OpBuilder &builder) {
      return decompose}] # kind # "(builder, *this, " # rank # [{);
    }
  }];
}

foreach rank = 1...3 in {

def Tuff_MaxPool # rank # dOp : Tuff_MaxPoolOp<"", rank, false> {
  let summary = "Largest element of each window";
  let description = [{
    Along each spatial axis, tap `j` of output `o` reads input
    `o * stride + j * dilation - padding`. Taps in the padding are skipped, and
    a NaN wins. A window whose dilated taps all miss the input gives -inf.

    `stride` defaults to `kernel_size` and `padding_end` to `padding`; neither
    padding may exceed half of `kernel_size`. An extent `n` becomes
    `(n + padding + padding_end - dilation * (kernel_size - 1) - 1) / stride + 1`,
    which must be at least 1. That rounds down, or up with `ceil_mode`, which
    never starts a window past the input.

    ```mlir
    %y = tuff.}] # opName # " %x kernel_size = 2 : (" # large # "xf32>) -> " #
    small # [{xf32>
    ```
  }];
}

def Tuff_MaxPool # rank # dWithIndicesOp
    : Tuff_MaxPoolOp<"_with_indices", rank, false> {
  let summary = "Largest element of each window, and where it lies";
  let description = [{
    Pools as `max_pool}] # rank # [{d` does. An index is the row-major position
    within one channel of the unpadded input: of the window's last NaN, else of
    its first maximum, even if that is -inf. A window whose dilated taps all
    miss the input gives -inf and the index -1, where PyTorch's index lies
    outside the window.

    ```mlir
    %y, %i = tuff.}] # opName # " %x kernel_size = 2 : (" # large #
    "xf32>) -> (" # small # "xf32>, " # small # [{xi32>)
    ```
  }];
  let results = (outs Tuff_FloatTensor:$result, Tuff_IndexTensor:$indices);
}

def Tuff_MaxPool # rank # dWithIndicesBackwardOp
    : Tuff_MaxPoolOp<"_with_indices_backward", rank, true,
                     (ins Tuff_IndexTensor:$indices)> {
  let summary = "Gradient of max pooling";
  let description = [{
    Each input element gets the sum of `grad_output` over the windows that
    cover it and whose index names it. A negative index counts from the
    channel's end, one out of range fails the call, and one outside its own
    window adds nothing. `input` gives only the shape, and the clauses are those
    of the forward op.

    ```mlir
    %dx = tuff.}] # opName # " %dy, %x, %i kernel_size = 2 : (" # small #
    "xf32>, " # large # "xf32>, " # small # "xi32>) -> " # large # [{xf32>
    ```
  }];
}

def Tuff_AvgPool # rank # dOp : Tuff_AvgPoolOp<"", rank, false> {
  let summary = "Mean of each window";
  let description = [{
    Sums each window in at least f32; windows and output extents are those of
    `max_pool}] # rank # [{d` without dilation. The divisor is
    `divisor_override`, which may not be 0. Without it, the divisor counts the
    window's real elements, and with `count_include_pad` its padding too, but
    never what `ceil_mode` adds past the padding.

    ```mlir
    %y = tuff.}] # opName # " %x kernel_size = 2 : (" # large # "xf32>) -> " #
    small # [{xf32>
    ```
  }];
}

def Tuff_AvgPool # rank # dBackwardOp : Tuff_AvgPoolOp<"_backward", rank, true> {
  let summary = "Gradient of average pooling";
  let description = [{
    Each input element gets the sum of `grad_output / divisor` over the windows
    that cover it, or 0 if none does. `input` gives only the shape, and the
    clauses are those of the forward op.

    ```mlir
    %dx = tuff.}] # opName # " %dy, %x kernel_size = 2 : (" # small #
    "xf32>, " # large # "xf32>) -> " # large # [{xf32>
    ```
  }];
}

def Tuff_AdaptiveAvgPool # rank # dOp
    : Tuff_PoolingOp<"adaptive_avg_pool" # rank # "d", rank, "Adaptive", false,
                     (ins Tuff_Extents:$output_size)> {
  let summary = "Means of windows sized to give a chosen output";
  let description = [{
    Along an axis of `n` inputs and `m` outputs, output `o` averages the inputs
    from `floor(o * n / m)` up to, but not including, `ceil((o + 1) * n / m)`,
    in at least f32. Windows may overlap, and `m` may be 0 or exceed `n`.

    ```mlir
    %y = tuff.}] # opName # " %x output_size = 4 : (" # large # "xf32>) -> " #
    small # [{xf32>
    ```
  }];
}

def Tuff_AdaptiveAvgPool # rank # dBackwardOp
    : Tuff_PoolingOp<"adaptive_avg_pool" # rank # "d_backward", rank,
                     "Adaptive", true, (ins)> {
  let summary = "Gradient of adaptive average pooling";
  let description = [{
    Each input element gets the sum of `grad_output / window size` over the
    windows that cover it. `input` gives only the shape, and `grad_output` gives
    the forward op's `output_size`.

    ```mlir
    %dx = tuff.}] # opName # " %dy, %x : (" # small # "xf32>, " # large #
    "xf32>) -> " # large # [{xf32>
    ```
  }];
}

def Tuff_AdaptiveMaxPool # rank # dOp : Tuff_CompositePoolOp<
    "adaptive_max_pool" # rank # "d", rank, "AdaptiveMaxPool"> {
  let summary = "Maxima of windows sized to give a chosen output";
  let description = [{
    Takes the largest element of each window of `adaptive_avg_pool}] # rank #
    [{d`. A NaN wins.

    ```mlir
    %y = tuff.}] # opName # " %x output_size = 4 : (" # large # "xf32>) -> " #
    small # [{xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$input, Tuff_Extents:$output_size);
}

def Tuff_AdaptiveMaxPool # rank # dWithIndicesOp : Tuff_CompositePoolOp<
    "adaptive_max_pool" # rank # "d_with_indices", rank, "AdaptiveMaxPool"> {
  let summary = "Maxima of adaptive windows, and where they lie";
  let description = [{
    Pools as `adaptive_max_pool}] # rank # [{d` does. An index is the row-major
    position within one channel of the input: of the window's last NaN, else of
    its first maximum, even if that is -inf.

    ```mlir
    %y, %i = tuff.}] # opName # " %x output_size = 4 : (" # large #
    "xf32>) -> (" # small # "xf32>, " # small # [{xi32>)
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$input, Tuff_Extents:$output_size);
  let results = (outs Tuff_FloatTensor:$result, Tuff_IndexTensor:$indices);
}

def Tuff_AdaptiveMaxPool # rank # dBackwardOp : Tuff_CompositePoolOp<
    "adaptive_max_pool" # rank # "d_backward", rank, "AdaptiveMaxPoolBackward"> {
  let summary = "Gradient of adaptive max pooling";
  let description = [{
    Each input element gets the sum of `grad_output` over the outputs of its
    channel whose index names it. `input` gives only the shape. A negative index
    counts from the channel's end, and one out of range fails the call.

    ```mlir
    %dx = tuff.}] # opName # " %dy, %x, %i : (" # small # "xf32>, " # large #
    "xf32>, " # small # "xi32>) -> " # large # [{xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$grad_output, Tuff_FloatTensor:$input,
                       Tuff_IndexTensor:$indices);
}

def Tuff_MaxUnpool # rank # dOp
    : Tuff_CompositePoolOp<"max_unpool" # rank # "d", rank, "MaxUnpool"> {
  let summary = "Puts pooled maxima back in their places";
  let description = [{
    Writes each element of `input` into a channel of zeros, at the row-major
    position that `indices`, of the same shape, gives it. Of equal indices the
    last wins. A negative index counts from the channel's end, and one out of
    range fails the call.

    An extent `n` becomes `(n - 1) * stride + kernel_size - 2 * padding`, which
    must be at least 1; `stride` defaults to `kernel_size`. `output_size` gives
    other extents, each less than `stride` away from that one.

    ```mlir
    %x = tuff.}] # opName # " %y, %i kernel_size = 2 : (" # small # "xf32>, " #
    small # "xi32>) -> " # large # [{xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$input, Tuff_IndexTensor:$indices,
                       Tuff_Ints:$kernel_size, OptionalAttr<Tuff_Ints>:$stride,
                       Tuff_PerAxis<rank, 0>:$padding,
                       OptionalAttr<Tuff_Extents>:$output_size);
}

} // foreach rank

#endif // TUFF_DIALECT_OPS_POOLING_TD
