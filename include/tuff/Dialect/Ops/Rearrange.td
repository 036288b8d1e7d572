//===- Rearrange.td - Views composed of other views -----------------------===//

#ifndef TUFF_DIALECT_OPS_REARRANGE_TD
#define TUFF_DIALECT_OPS_REARRANGE_TD

include "tuff/Dialect/OpBase.td"

// A composite that is a reshape to its result type.
class Tuff_ReshapingOp<string mnemonic> : Tuff_Op<mnemonic, [Tuff_Composite]> {
  let definitions = [{
    Decomposition $cppClass::decompose(::mlir::OpBuilder &builder) {
      Tensor x = TensorBuilder(builder, getLoc())(getInput());
      return replaceResults(*this, x.reshape(getExtents(getType())));
    }
  }];
}

// A composite that cuts `input` along `dim` into its results.
class Tuff_SplittingOp<string mnemonic> : Tuff_Op<mnemonic, [Tuff_Composite]> {
  let results = (outs Variadic<Tuff_AnyTensor>:$pieces);
  let definitions = [{
    Decomposition $cppClass::decompose(::mlir::OpBuilder &builder) {
      return decomposeSplit(*this, builder, getDim());
    }
  }];
}

def Tuff_FlattenOp : Tuff_ReshapingOp<"flatten"> {
  let summary = "A run of axes merged into one";
  let description = [{
    Merges the axes from `start_dim` to `end_dim`, both included. A scalar
    becomes a vector.

    ```mlir
    %y = tuff.flatten %x start_dim = 1 : (tensor<2x3x4xf32>) -> tensor<2x12xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       DefaultValuedAttr<Tuff_Int, "0">:$start_dim,
                       DefaultValuedAttr<Tuff_Int, "-1">:$end_dim);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_SqueezeOp : Tuff_ReshapingOp<"squeeze"> {
  let summary = "Axes of extent 1 removed";
  let description = [{
    Drops those axes in `dim` whose extent is 1, and keeps the others. Left out
    or empty, `dim` means every axis.

    ```mlir
    %y = tuff.squeeze %x dim = 0 : (tensor<1x3x1xf32>) -> tensor<3x1xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       DefaultValuedAttr<Tuff_Ints, "{}">:$dim);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_UnsqueezeOp : Tuff_ReshapingOp<"unsqueeze"> {
  let summary = "An axis of extent 1 added";
  let description = [{
    Adds an axis of extent 1, which is axis `dim` of the result.

    ```mlir
    %y = tuff.unsqueeze %x dim = -1 : (tensor<3xf32>) -> tensor<3x1xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input, Tuff_Int:$dim);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_TransposeOp : Tuff_Op<"transpose", [Tuff_Composite]> {
  let summary = "Two axes swapped";
  let description = [{
    Swaps the axes `dim0` and `dim1`, by default the last two.

    ```mlir
    %y = tuff.transpose %x dim0 = 0 dim1 = 2
        : (tensor<2x3x4xf32>) -> tensor<4x3x2xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       DefaultValuedAttr<Tuff_Int, "-2">:$dim0,
                       DefaultValuedAttr<Tuff_Int, "-1">:$dim1);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_MovedimOp : Tuff_Op<"movedim", [Tuff_Composite]> {
  let summary = "Axes moved to other places";
  let description = [{
    Axis `source[i]` of `input` becomes axis `destination[i]` of the result. The
    other axes keep their order.

    ```mlir
    %y = tuff.movedim %x source = 0 destination = -1
        : (tensor<2x3x4xf32>) -> tensor<3x4x2xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_Ints:$source,
                       Tuff_Ints:$destination);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_FlipOp : Tuff_Op<"flip", [Tuff_Composite]> {
  let summary = "Axes reversed";
  let description = [{
    Reverses the order of the elements along each axis in `dims`.

    ```mlir
    %y = tuff.flip %x dims = [0, -1] : tensor<2x3xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input, Tuff_Ints:$dims);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_RollOp : Tuff_Op<"roll", [Tuff_Composite]> {
  let summary = "Axes rotated";
  let description = [{
    Moves the elements along axis `dims[i]` by `shifts[i]` toward higher
    positions, and those that pass the end come back at the start. Without
    `dims`, one shift rotates all the elements in row-major order.

    ```mlir
    %y = tuff.roll %x shifts = 1 dims = 1 : tensor<2x3xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_Ints:$shifts,
                       DefaultValuedAttr<Tuff_Ints, "{}">:$dims);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_RepeatOp : Tuff_Op<"repeat", [Tuff_Composite]> {
  let summary = "A tensor tiled";
  let description = [{
    Lays `repeats[i]` copies of the whole of axis `i` end to end: `a b` twice is
    `a b a b`. `repeats` has an entry for each axis, and may have more in front,
    which add axes.

    ```mlir
    %y = tuff.repeat %x repeats = [2, 1, 2]
        : (tensor<2x3xf32>) -> tensor<2x2x6xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input, Tuff_Ints:$repeats);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_StackOp : Tuff_Op<"stack", [Tuff_Composite]> {
  let summary = "Tensors joined along a new axis";
  let description = [{
    Joins one or more tensors of one type along a new axis, which is axis `dim`
    of the result.

    ```mlir
    %y = tuff.stack %a, %b dim = 1
        : (tensor<3xf32>, tensor<3xf32>) -> tensor<3x2xf32>
    ```
  }];
  let arguments = (ins Variadic<Tuff_AnyTensor>:$tensors,
                       DefaultValuedAttr<Tuff_Int, "0">:$dim);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_NarrowOp : Tuff_Op<"narrow", [Tuff_Composite]> {
  let summary = "A range of one axis";
  let description = [{
    Takes `length` positions of axis `dim` from `start`, which counts from the
    end if it is negative. The range lies within the axis.

    ```mlir
    %y = tuff.narrow %x dim = 1 start = 1 length = 2
        : (tensor<2x4xf32>) -> tensor<2x2xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_Int:$dim,
                       Tuff_Int:$start,
                       Tuff_Int:$length);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_ChunkOp : Tuff_SplittingOp<"chunk"> {
  let summary = "A tensor cut into at most so many pieces";
  let description = [{
    Is `split` into pieces of `ceil(n / chunks)` of the `n` positions along
    `dim`, so there may be fewer than `chunks`. An empty axis gives `chunks`
    empty pieces.

    ```mlir
    %a, %b = tuff.chunk %x chunks = 2
        : (tensor<5xf32>) -> (tensor<3xf32>, tensor<2xf32>)
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_Int:$chunks,
                       DefaultValuedAttr<Tuff_Int, "0">:$dim);
}

def Tuff_SplitOp : Tuff_SplittingOp<"split"> {
  let summary = "A tensor cut into pieces of one size";
  let description = [{
    Cuts axis `dim`, whose extent is known, into at most 65536 pieces of
    `split_size` positions. The last may be shorter, and an empty axis gives one
    piece.

    ```mlir
    %a, %b = tuff.split %x split_size = 3
        : (tensor<5xf32>) -> (tensor<3xf32>, tensor<2xf32>)
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_Int:$split_size,
                       DefaultValuedAttr<Tuff_Int, "0">:$dim);
}

def Tuff_SplitWithSizesOp : Tuff_SplittingOp<"split_with_sizes"> {
  let summary = "A tensor cut into pieces of given sizes";
  let description = [{
    Cuts axis `dim` into one or more pieces of `split_sizes` positions, which
    add up to its extent.

    ```mlir
    %a, %b = tuff.split_with_sizes %x split_sizes = [1, 4]
        : (tensor<5xf32>) -> (tensor<1xf32>, tensor<4xf32>)
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_Ints:$split_sizes,
                       DefaultValuedAttr<Tuff_Int, "0">:$dim);
}

def Tuff_SliceFillOp : Tuff_Op<"slice_fill", [Tuff_Composite]> {
  let summary = "A tensor with one slice filled";
  let description = [{
    Gives `input` with `value` in place of the elements that `slice` takes with
    the same clauses.

    ```mlir
    %y = tuff.slice_fill %x value = 0.5 start = [1] end = [3] : tensor<4x6xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_Scalar:$value,
                       DefaultValuedAttr<Tuff_Extents, "{}">:$start,
                       DefaultValuedAttr<Tuff_Extents, "{}">:$end,
                       DefaultValuedAttr<Tuff_Ints, "{}">:$step);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_TrilOp : Tuff_Op<"tril", [Tuff_Composite]> {
  let summary = "The lower triangle of each matrix";
  let description = [{
    Keeps the elements of the last two axes where `column - row <= diagonal`,
    and makes the others 0.

    ```mlir
    %y = tuff.tril %x diagonal = -1 : tensor<3x4xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       DefaultValuedAttr<Tuff_Int, "0">:$diagonal);
  let results = (outs Tuff_AnyTensor:$result);
  let shapeRule = "computeTriangleTypes(*this)";
}

def Tuff_TriuOp : Tuff_Op<"triu", [Tuff_Composite]> {
  let summary = "The upper triangle of each matrix";
  let description = [{
    Keeps the elements of the last two axes where `column - row >= diagonal`,
    and makes the others 0.

    ```mlir
    %y = tuff.triu %x diagonal = -1 : tensor<3x4xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       DefaultValuedAttr<Tuff_Int, "0">:$diagonal);
  let results = (outs Tuff_AnyTensor:$result);
  let shapeRule = "computeTriangleTypes(*this)";
}

#endif // TUFF_DIALECT_OPS_REARRANGE_TD
