//===- Shape.td - Constants and views -------------------------------------===//

#ifndef TUFF_DIALECT_OPS_SHAPE_TD
#define TUFF_DIALECT_OPS_SHAPE_TD

include "tuff/Dialect/OpBase.td"

def Tuff_DenseElements : ElementsAttrBase<
    CPred<"::llvm::isa<::mlir::DenseElementsAttr>($_self)">, "dense elements"> {
  let storageType = "::mlir::DenseElementsAttr";
  let returnType = storageType;
  let convertFromStorage = "$_self";
}

def Tuff_ConstantOp : Tuff_Op<"constant",
    [ConstantLike, AllTypesMatch<["value", "result"]>]> {
  let summary = "A tensor whose elements are part of the program";
  let description = [{
    Gives `value`, whose shape is static. One element stands for all.

    ```mlir
    %c = tuff.constant dense<[1.0, 2.0]> : tensor<2xf32>
    ```
  }];
  let arguments = (ins Tuff_DenseElements:$value);
  let results = (outs Tuff_AnyTensor:$result);
  let builders = [OpBuilder<(ins "::mlir::DenseElementsAttr":$value), [{
    build($_builder, $_state, value.getType(), value);
  }]>];
  let shapeRule = "TensorTypes{getType()}";
  let hasCustomAssemblyFormat = 0;
  let assemblyFormat = "attr-dict $value";
  let hasFolder = 1;
}

def Tuff_ReshapeOp : Tuff_Op<"reshape"> {
  let summary = "The same elements in another shape";
  let description = [{
    Gives the elements of `input`, in row-major order, the shape of the result
    type. Both types have the same element type and number of elements.

    ```mlir
    %y = tuff.reshape %x : (tensor<2x6xf32>) -> tensor<3x4xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_IotaOp : Tuff_Op<"iota"> {
  let summary = "Each element's coordinate along an axis";
  let description = [{
    Gives a tensor of the result type, of rank 1 or more, whose every element is
    its own coordinate along `dim`. A coordinate is converted as an integer is
    by `cast`.

    ```mlir
    %i = tuff.iota dim = 1 : tensor<2x3xi32>
    ```
  }];
  let arguments = (ins DefaultValuedAttr<Tuff_Int, "0">:$dim);
  let results = (outs Tuff_NumberTensor:$result);
  let extraClassDeclaration = [{
    /// Returns `dim` as an axis, which is not negative.
    int64_t getAxis();
  }];
}

def Tuff_ExtentOp : Tuff_Op<"extent"> {
  let summary = "The value of an extent";
  let description = [{
    Gives the one expression in `value`, which may use the names of `?` extents,
    as a scalar. It is converted as an i64 is by `cast`.

    ```mlir
    %n = tuff.extent value = [2 * batch] : tensor<f32>
    ```
  }];
  let arguments = (ins Tuff_Extents:$value);
  let results = (outs Tuff_NumberTensor:$result);
  let extraClassDeclaration = "Extent getExtent() { return getValue()[0]; }";
}

def Tuff_SizeOp : Tuff_Op<"size", [Tuff_Composite]> {
  let summary = "The extent of an axis";
  let description = [{
    Gives the extent of `input` along `dim` as a scalar. It is converted as an
    i64 is by `cast`.

    ```mlir
    %n = tuff.size %x dim = 0 : (tensor<?x3xf32>) -> tensor<i64>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input, Tuff_Int:$dim);
  let results = (outs Tuff_NumberTensor:$result);
}

def Tuff_BitcastOp : Tuff_Op<"bitcast", [Tuff_Pointwise]> {
  let summary = "The same bits as another element type";
  let description = [{
    Reads the bits of each element as the result's element type, which has the
    same width. The shape is kept.

    ```mlir
    %y = tuff.bitcast %x : (tensor<4xf32>) -> tensor<4xui32>
    ```
  }];
  let arguments = (ins Tuff_NumberTensor:$input);
  let results = (outs Tuff_NumberTensor:$result);
}

def Tuff_PermuteOp : Tuff_Op<"permute"> {
  let summary = "Axes in another order";
  let description = [{
    Axis `i` of the result is axis `dims[i]` of `input`. `dims` names every axis
    once.

    ```mlir
    %y = tuff.permute %x dims = [2, 0, 1]
        : (tensor<2x3x4xf32>) -> tensor<4x2x3xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input, Tuff_Ints:$dims);
  let results = (outs Tuff_AnyTensor:$result);
  let extraClassDeclaration = [{
    /// Returns `dims`, none of them negative.
    ::llvm::SmallVector<int64_t> getAxes();
  }];
}

def Tuff_ExpandOp : Tuff_Op<"expand"> {
  let summary = "Broadcast to a larger shape";
  let description = [{
    Broadcasts `input` to the shape of the result type: shapes align at the last
    axis, and a missing axis or an extent of 1 stretches.

    ```mlir
    %y = tuff.expand %x : (tensor<3x1xf32>) -> tensor<2x3x4xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_SliceOp : Tuff_Op<"slice"> {
  let summary = "A strided range of each axis";
  let description = [{
    Takes `start[i]:end[i]:step[i]` of axis `i`, as Python does: the range is
    half open, a negative bound counts from the end, a bound outside the axis is
    clamped, and a negative step walks backward from `start`. A list may stop
    short of the rank. The step left out is 1, and bounds left out take the
    whole axis. A bound that names a `?` extent, as `n - 1` does, never counts
    from the end.

    ```mlir
    %y = tuff.slice %x start = [1, -1] end = [3, 0] step = [1, -2]
        : (tensor<4x6xf32>) -> tensor<2x3xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       DefaultValuedAttr<Tuff_Extents, "{}">:$start,
                       DefaultValuedAttr<Tuff_Extents, "{}">:$end,
                       DefaultValuedAttr<Tuff_Ints, "{}">:$step);
  let results = (outs Tuff_AnyTensor:$result);
  let extraClassDeclaration = [{
    /// Returns the positions that are taken along every axis of the input.
    ::llvm::SmallVector<AxisRange> getRanges();
  }];
}

def Tuff_SliceAssignOp : Tuff_Op<"slice_assign"> {
  let summary = "A tensor with one slice replaced";
  let description = [{
    Gives `input` with `values` in place of the elements that `slice` takes with
    the same clauses. `values` has the type of that slice.

    ```mlir
    %y = tuff.slice_assign %x, %v start = [1] end = [3]
        : (tensor<4x6xf32>, tensor<2x6xf32>) -> tensor<4x6xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_AnyTensor:$values,
                       DefaultValuedAttr<Tuff_Extents, "{}">:$start,
                       DefaultValuedAttr<Tuff_Extents, "{}">:$end,
                       DefaultValuedAttr<Tuff_Ints, "{}">:$step);
  let results = (outs Tuff_AnyTensor:$result);
  let extraClassDeclaration = [{
    /// Returns the positions that are taken along every axis of the input.
    ::llvm::SmallVector<AxisRange> getRanges();
  }];
}

def Tuff_CatOp : Tuff_Op<"cat"> {
  let summary = "Tensors joined along an axis";
  let description = [{
    Joins one or more tensors along `dim`. They have one element type, one rank
    of at least 1, and the same extents on the other axes.

    ```mlir
    %y = tuff.cat %a, %b dim = 1
        : (tensor<2x3xf32>, tensor<2x1xf32>) -> tensor<2x4xf32>
    ```
  }];
  let arguments = (ins Variadic<Tuff_AnyTensor>:$tensors,
                       DefaultValuedAttr<Tuff_Int, "0">:$dim);
  let results = (outs Tuff_AnyTensor:$result);
  let extraClassDeclaration = [{
    /// Returns `dim` as an axis, which is not negative.
    int64_t getAxis();
  }];
}

def Tuff_PadOp : Tuff_Op<"pad"> {
  let summary = "A tensor with a border";
  let description = [{
    `pad` holds the amounts before and after the last axis, then the axis before
    it, and so on for any number of axes. A negative amount crops.

    The border of `a b c` is `value` in mode "constant", `c b | a b c | b a` in
    mode "reflect", `a a | a b c | c c` in mode "replicate", and `b c | a b c |
    a b` in mode "circular". A reflected border is shorter than the axis. A
    circular one is no longer than the axis, and not negative.

    ```mlir
    %y = tuff.pad %x pad = [1, 2] mode = "reflect"
        : (tensor<2x3xf32>) -> tensor<2x6xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_Extents:$pad,
                       Tuff_Mode<["constant", "reflect", "replicate",
                                  "circular"]>:$mode,
                       DefaultValuedAttr<Tuff_Scalar, "0">:$value);
  let results = (outs Tuff_AnyTensor:$result);
  let extraClassDeclaration = [{
    /// Returns the amounts of every axis, first axis first.
    ::llvm::SmallVector<AxisPadding> getPadding();
  }];
}

def Tuff_UnfoldCopyOp : Tuff_Op<"unfold_copy", [Tuff_Composite]> {
  let summary = "Sliding windows along an axis";
  let description = [{
    Gives the windows of `size` elements that start every `step` positions along
    `dimension`, as `Tensor.unfold` does. Of an extent `n` there are `floor((n -
    size) / step) + 1`, or none if `n < size`. That count replaces the extent,
    and the elements of a window form a new last axis.

    ```mlir
    %y = tuff.unfold_copy %x dimension = 0 size = 3 step = 2
        : (tensor<7x2xf32>) -> tensor<3x2x3xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_Int:$dimension,
                       Tuff_Int:$size,
                       Tuff_Int:$step);
  let results = (outs Tuff_AnyTensor:$result);
  let extraClassDeclaration = [{
    /// Returns `dimension` as an axis, which is not negative.
    int64_t getAxis();
  }];
}

#endif // TUFF_DIALECT_OPS_SHAPE_TD
