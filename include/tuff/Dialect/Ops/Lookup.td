//===- Lookup.td - Ops composed of gathers and scatters -------------------===//

#ifndef TUFF_DIALECT_OPS_LOOKUP_TD
#define TUFF_DIALECT_OPS_LOOKUP_TD

include "tuff/Dialect/OpBase.td"

def Tuff_TakeOp : Tuff_Op<"take", [Tuff_Composite]> {
  let summary = "Elements or slices picked by indices of any rank";
  let description = [{
    Without `dim`, picks from all the elements in row-major order, and the
    result has the shape of `index`. With `dim`, picks slices along that axis,
    and the axes of `index` take its place. A negative index counts from the
    end, and one out of range fails the call.

    ```mlir
    %y = tuff.take %x, %i dim = 1
        : (tensor<2x9xf32>, tensor<3x4xi64>) -> tensor<2x3x4xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_IndexTensor:$index,
                       OptionalAttr<Tuff_Int>:$dim);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_GatherNdOp : Tuff_Op<"gather_nd", [Tuff_Composite]> {
  let summary = "Slices picked by several coordinates";
  let description = [{
    The last axis of `indices` holds coordinates along the first `K` axes of
    `input`, with `K` from 1 to its rank. Gives the slice at each: the result
    has the other axes of `indices`, then the other axes of `input`. A negative
    coordinate counts from the end, and one outside its own axis fails the call.

    ```mlir
    %y = tuff.gather_nd %x, %i
        : (tensor<4x5x6xf32>, tensor<3x2xi64>) -> tensor<3x6xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input, Tuff_IndexTensor:$indices);
  let results = (outs Tuff_AnyTensor:$result);
  let shapeRule = "computeGatherNdTypes(*this)";
}

def Tuff_ScatterNdOp : Tuff_Op<"scatter_nd", [Tuff_Composite]> {
  let summary = "Slices combined into places given by several coordinates";
  let description = [{
    Starts from `input`, and combines `values` into the slices that `gather_nd`
    would read, in row-major order of `indices` and as `scatter_reduce` does.
    `values` has the type that `gather_nd` gives.

    ```mlir
    %y = tuff.scatter_nd %x, %i, %v reduce = "sum"
        : (tensor<4x5x6xf32>, tensor<3x2xi64>, tensor<3x6xf32>) -> tensor<4x5x6xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_IndexTensor:$indices,
                       Tuff_AnyTensor:$values,
                       Tuff_Mode<["assign", "sum", "prod", "amax",
                                  "amin"]>:$reduce);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_EmbeddingOp : Tuff_Op<"embedding", [Tuff_Composite]> {
  let summary = "Rows of a table";
  let description = [{
    Gives the row of `weight`, of `[V, D]`, that each element of `input` names.
    The result has the axes of `input`, then `D`. A negative index counts from
    the end, and one out of range fails the call. The row `padding_idx`, which
    may count from the end too, gets a gradient of 0.

    ```mlir
    %y = tuff.embedding %i, %w
        : (tensor<2x3xi64>, tensor<10x4xf32>) -> tensor<2x3x4xf32>
    ```
  }];
  let arguments = (ins Tuff_IndexTensor:$input,
                       Tuff_AnyTensor:$weight,
                       OptionalAttr<Tuff_Int>:$padding_idx);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_EmbeddingBackwardOp : Tuff_Op<"embedding_backward", [Tuff_Composite]> {
  let summary = "The gradient of an embedding's table";
  let description = [{
    Adds each row of `grad_output` to the row that `indices` names, of
    `num_weights` rows of zeros. The row `padding_idx` stays zero, and -1 names
    none. With `scale_grad_by_freq`, a row is divided by how often it is named.
    A negative index counts from the end, and one out of range fails the call.

    ```mlir
    %dw = tuff.embedding_backward %g, %i num_weights = 10
        : (tensor<2x3x4xf32>, tensor<2x3xi64>) -> tensor<10x4xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$grad_output,
                       Tuff_IndexTensor:$indices,
                       Tuff_Int:$num_weights,
                       DefaultValuedAttr<Tuff_Int, "-1">:$padding_idx,
                       Tuff_Flag<"false">:$scale_grad_by_freq);
  let results = (outs Tuff_FloatTensor:$result);
}

def Tuff_NonzeroOp : Tuff_Op<"nonzero", [Tuff_Composite]> {
  let summary = "The coordinates of the elements that are not zero";
  let description = [{
    Gives a row of coordinates for each element that is not zero, in row-major
    order, and their `count`. NaN is not zero. `indices` has room for every
    element, and its rows from `count` on are zeros.

    ```mlir
    %i, %n = tuff.nonzero %x
        : (tensor<2x3xf32>) -> (tensor<6x2xi64>, tensor<i64>)
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input);
  let results = (outs Tuff_IndexTensor:$indices, Tuff_IndexTensor:$count);
  let shapeRule = "computeNonzeroTypes(*this)";
}

def Tuff_ArgwhereOp : Tuff_Op<"argwhere", [Tuff_Composite]> {
  let summary = "The coordinates of the elements that are not zero";
  let description = [{
    Is `nonzero` under another name.

    ```mlir
    %i, %n = tuff.argwhere %x
        : (tensor<2x3xf32>) -> (tensor<6x2xi64>, tensor<i64>)
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input);
  let results = (outs Tuff_IndexTensor:$indices, Tuff_IndexTensor:$count);
  let shapeRule = "computeNonzeroTypes(*this)";
}

def Tuff_MaskedSelectOp : Tuff_Op<"masked_select", [Tuff_Composite]> {
  let summary = "The elements where a mask is true";
  let description = [{
    Broadcasts `input` and `mask` together, and gives the elements where `mask`
    is true, in row-major order, and their `count`. `values` has room for every
    element, and is zero from `count` on.

    ```mlir
    %y, %n = tuff.masked_select %x, %m
        : (tensor<2x3xf32>, tensor<3xi1>) -> (tensor<6xf32>, tensor<i64>)
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input, Tuff_BoolTensor:$mask);
  let results = (outs Tuff_AnyTensor:$values, Tuff_IndexTensor:$count);
}

#endif // TUFF_DIALECT_OPS_LOOKUP_TD
