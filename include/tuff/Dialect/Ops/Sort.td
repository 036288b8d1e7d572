//===- Sort.td - Scans and sorts along an axis ----------------------------===//

#ifndef TUFF_DIALECT_OPS_SORT_TD
#define TUFF_DIALECT_OPS_SORT_TD

include "tuff/Dialect/AxisOp.td"

def Tuff_CumsumOp : Tuff_AxisOp<"cumsum"> {
  let summary = "Running sums along an axis";
  let description = [{
    Gives each element the sum of itself and all before it along `dim`. Floats
    accumulate in at least f32, and integers in their own type, which wraps.

    ```mlir
    %y = tuff.cumsum %x dim = 1 : tensor<2x3xf32>
    ```
  }];
  let arguments = (ins Tuff_NumberTensor:$input, Tuff_Int:$dim);
  let results = (outs Tuff_NumberTensor:$result);
  let shapeRule = "computeScanTypes(*this, getDim())";
}

def Tuff_CumprodOp : Tuff_AxisOp<"cumprod"> {
  let summary = "Running products along an axis";
  let description = [{
    Gives each element the product of itself and all before it along `dim`.
    Floats accumulate in at least f32, and integers in their own type, which
    wraps.

    ```mlir
    %y = tuff.cumprod %x dim = 1 : tensor<2x3xf32>
    ```
  }];
  let arguments = (ins Tuff_NumberTensor:$input, Tuff_Int:$dim);
  let results = (outs Tuff_NumberTensor:$result);
  let shapeRule = "computeScanTypes(*this, getDim())";
}

def Tuff_CummaxOp : Tuff_AxisOp<"cummax"> {
  let summary = "Running maxima along an axis, and their positions";
  let description = [{
    Gives each element the largest of itself and all before it along `dim`, and
    the position of that. Of equal elements the last wins. A NaN wins over every
    number, and a later NaN over an earlier one.

    ```mlir
    %y, %i = tuff.cummax %x dim = 1
        : (tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xi64>)
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input, Tuff_Int:$dim);
  let results = (outs Tuff_AnyTensor:$values, Tuff_IndexTensor:$indices);
  let shapeRule = "computeOrderTypes(*this, getDim())";
}

def Tuff_CumminOp : Tuff_AxisOp<"cummin"> {
  let summary = "Running minima along an axis, and their positions";
  let description = [{
    Gives each element the smallest of itself and all before it along `dim`, and
    the position of that. Of equal elements the last wins. A NaN wins over every
    number, and a later NaN over an earlier one.

    ```mlir
    %y, %i = tuff.cummin %x dim = 1
        : (tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xi64>)
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input, Tuff_Int:$dim);
  let results = (outs Tuff_AnyTensor:$values, Tuff_IndexTensor:$indices);
  let shapeRule = "computeOrderTypes(*this, getDim())";
}

def Tuff_SortOp : Tuff_AxisOp<"sort"> {
  let summary = "Elements in order along an axis";
  let description = [{
    Sorts along `dim`, and gives the position that each element came from. The
    sort is stable in both directions: equal elements keep their order. Zeros of
    both signs are equal, and every NaN is larger than every number.

    ```mlir
    %y, %i = tuff.sort %x descending = true
        : (tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xi64>)
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       DefaultValuedAttr<Tuff_Int, "-1">:$dim,
                       Tuff_Flag<"false">:$descending);
  let results = (outs Tuff_AnyTensor:$values, Tuff_IndexTensor:$indices);
  let shapeRule = "computeOrderTypes(*this, getDim())";
}

def Tuff_TopkOp : Tuff_AxisOp<"topk"> {
  let summary = "The largest elements along an axis";
  let description = [{
    Gives the first `k` values and positions that `sort` gives along `dim`,
    descending if `largest`. `k` is at most the extent.

    ```mlir
    %y, %i = tuff.topk %x k = 2
        : (tensor<4x9xf32>) -> (tensor<4x2xf32>, tensor<4x2xi64>)
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_Int:$k,
                       DefaultValuedAttr<Tuff_Int, "-1">:$dim,
                       Tuff_Flag<"true">:$largest);
  let results = (outs Tuff_AnyTensor:$values, Tuff_IndexTensor:$indices);
  let shapeRule = "computeOrderTypes(*this, getDim(), getK())";
}

def Tuff_ArgsortOp : Tuff_Op<"argsort", [Tuff_Composite]> {
  let summary = "The positions that sort an axis";
  let description = [{
    Gives the indices of `sort` alone.

    ```mlir
    %i = tuff.argsort %x : (tensor<2x3xf32>) -> tensor<2x3xi64>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       DefaultValuedAttr<Tuff_Int, "-1">:$dim,
                       Tuff_Flag<"false">:$descending);
  let results = (outs Tuff_IndexTensor:$indices);
  let shapeRule = "computeOrderTypes(*this, getDim())";
}

def Tuff_ArgtopkOp : Tuff_Op<"argtopk", [Tuff_Composite]> {
  let summary = "The positions of the largest elements";
  let description = [{
    Gives the indices of `topk` alone.

    ```mlir
    %i = tuff.argtopk %x k = 2 : (tensor<4x9xf32>) -> tensor<4x2xi64>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_Int:$k,
                       DefaultValuedAttr<Tuff_Int, "-1">:$dim,
                       Tuff_Flag<"true">:$largest);
  let results = (outs Tuff_IndexTensor:$indices);
  let shapeRule = "computeOrderTypes(*this, getDim(), getK())";
}

#endif // TUFF_DIALECT_OPS_SORT_TD
