//===- Indexing.td - Gathers and scatters along an axis -------------------===//

#ifndef TUFF_DIALECT_OPS_INDEXING_TD
#define TUFF_DIALECT_OPS_INDEXING_TD

include "tuff/Dialect/AxisOp.td"

def Tuff_GatherOp : Tuff_AxisOp<"gather"> {
  let summary = "Elements picked along an axis";
  let description = [{
    For `dim = 1`, computes `result[i][j][k] = input[i][index[i][j][k]][k]`.
    `index` has the rank of `input`, is no larger on the other axes, and gives
    the result's shape. A negative index counts from the end, and one out of
    range fails the call.

    ```mlir
    %y = tuff.gather %x, %i dim = 1
        : (tensor<2x5xf32>, tensor<2x3xi64>) -> tensor<2x3xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_IndexTensor:$index,
                       Tuff_Int:$dim);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_IndexSelectOp : Tuff_AxisOp<"index_select"> {
  let summary = "Slices picked along an axis";
  let description = [{
    For `dim = 1`, computes `result[i][j][k] = input[i][index[j]][k]`. `index`
    is a vector, or a scalar that counts as one element. A negative index counts
    from the end, and one out of range fails the call.

    ```mlir
    %y = tuff.index_select %x, %i dim = 0
        : (tensor<5x2xf32>, tensor<3xi64>) -> tensor<3x2xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_IndexTensor:$index,
                       Tuff_Int:$dim);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_ScatterReduceOp : Tuff_AxisOp<"scatter_reduce"> {
  let summary = "Elements combined into indexed places";
  let description = [{
    For `dim = 1`, starts from `input` and combines each `src[i][j][k]` into
    `result[i][index[i][j][k]][k]`, in order of `j`, so that the last of several
    assignments wins. The three have one rank. `index` is no larger than `src`,
    nor than `input` on the other axes. A negative index counts from the end,
    and one out of range fails the call.

    "amax" and "amin" keep a NaN. Integers wrap. On i1, "sum" and "amax" are or,
    and "prod" and "amin" are and.

    ```mlir
    %y = tuff.scatter_reduce %x, %i, %s dim = 0 reduce = "amax"
        : (tensor<5xf32>, tensor<3xi64>, tensor<3xf32>) -> tensor<5xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_IndexTensor:$index,
                       Tuff_AnyTensor:$src,
                       Tuff_Int:$dim,
                       Tuff_OneOf<["assign", "sum", "prod", "amax",
                                   "amin"]>:$reduce);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_IndexReduceOp : Tuff_AxisOp<"index_reduce"> {
  let summary = "Slices combined into indexed places";
  let description = [{
    For `dim = 1`, starts from `input` and combines each `source[i][j][k]` into
    `result[i][index[j]][k]`, in order of `j` and as `scatter_reduce` does.
    `source` has the type that `index_select` gives for `input` and `index`. A
    negative index counts from the end, and one out of range fails the call.

    ```mlir
    %y = tuff.index_reduce %x, %i, %s dim = 0 reduce = "prod"
        : (tensor<5x2xf32>, tensor<3xi64>, tensor<3x2xf32>) -> tensor<5x2xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_IndexTensor:$index,
                       Tuff_AnyTensor:$source,
                       Tuff_Int:$dim,
                       Tuff_OneOf<["assign", "sum", "prod", "amax",
                                   "amin"]>:$reduce);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_ScatterOp : Tuff_Op<"scatter", [Tuff_Composite]> {
  let summary = "Elements written to indexed places";
  let description = [{
    Is `scatter_reduce` with "assign": of several writes to one place, the last
    along `dim` wins.

    ```mlir
    %y = tuff.scatter %x, %i, %s dim = 0
        : (tensor<5xf32>, tensor<3xi64>, tensor<3xf32>) -> tensor<5xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_IndexTensor:$index,
                       Tuff_AnyTensor:$src,
                       Tuff_Int:$dim);
  let results = (outs Tuff_AnyTensor:$result);
  let shapeRule = "computeScatterTypes(*this, getDim())";
}

def Tuff_ScatterAddOp : Tuff_Op<"scatter_add", [Tuff_Composite]> {
  let summary = "Elements added at indexed places";
  let description = [{
    Is `scatter_reduce` with "sum": repeated indices accumulate, and on i1 the
    sum is or.

    ```mlir
    %y = tuff.scatter_add %x, %i, %s dim = 0
        : (tensor<5xf32>, tensor<3xi64>, tensor<3xf32>) -> tensor<5xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_IndexTensor:$index,
                       Tuff_AnyTensor:$src,
                       Tuff_Int:$dim);
  let results = (outs Tuff_AnyTensor:$result);
  let shapeRule = "computeScatterTypes(*this, getDim())";
}

def Tuff_IndexCopyOp : Tuff_Op<"index_copy", [Tuff_Composite]> {
  let summary = "Slices written to indexed places";
  let description = [{
    Is `index_reduce` with "assign": of several writes to one place, the last
    wins.

    ```mlir
    %y = tuff.index_copy %x, %i, %s dim = 0
        : (tensor<5x2xf32>, tensor<3xi64>, tensor<3x2xf32>) -> tensor<5x2xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_IndexTensor:$index,
                       Tuff_AnyTensor:$source,
                       Tuff_Int:$dim);
  let results = (outs Tuff_AnyTensor:$result);
  let shapeRule = "computeIndexUpdateTypes(*this, getDim())";
}

def Tuff_IndexAddOp : Tuff_Op<"index_add", [Tuff_Composite]> {
  let summary = "Slices added at indexed places";
  let description = [{
    Is `index_reduce` of `alpha * source` with "sum": repeated indices
    accumulate, and on i1 the sum is or. `alpha` is converted to the element
    type.

    ```mlir
    %y = tuff.index_add %x, %i, %s dim = 0
        : (tensor<5x2xf32>, tensor<3xi64>, tensor<3x2xf32>) -> tensor<5x2xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_IndexTensor:$index,
                       Tuff_AnyTensor:$source,
                       Tuff_Int:$dim,
                       DefaultValuedAttr<Tuff_Scalar, "1">:$alpha);
  let results = (outs Tuff_AnyTensor:$result);
}

#endif // TUFF_DIALECT_OPS_INDEXING_TD
