//===- Statistics.td - Reductions composed of other reductions ------------===//

#ifndef TUFF_DIALECT_OPS_STATISTICS_TD
#define TUFF_DIALECT_OPS_STATISTICS_TD

include "tuff/Dialect/OpBase.td"

def Tuff_MeanOp : Tuff_Op<"mean", [Tuff_Composite]> {
  let summary = "Mean along axes";
  let description = [{
    Divides the sum along `dim` by the number of its terms. A float mean of
    nothing is NaN, and an integer one is an error. Integers are summed in 64
    bits, and the quotient is truncated. `dim` and `keepdim` are as in `sum`.

    ```mlir
    %y = tuff.mean %x dim = 1 : (tensor<2x3xf32>) -> tensor<2xf32>
    ```
  }];
  let arguments = (ins Tuff_NumberTensor:$input,
                       DefaultValuedAttr<Tuff_Ints, "{}">:$dim,
                       Tuff_Flag<"false">:$keepdim);
  let results = (outs Tuff_NumberTensor:$result);
}

def Tuff_MaxOp : Tuff_Op<"max", [Tuff_Composite]> {
  let summary = "The largest element";
  let description = [{
    Is `amax` along every axis. `max_with_indices` works along one.

    ```mlir
    %y = tuff.max %x : (tensor<2x3xf32>) -> tensor<f32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input);
  let results = (outs Tuff_AnyTensor:$result);
  let shapeRule = [{computeExtremeTypes(*this, "maximum", {}, false)}];
}

def Tuff_MinOp : Tuff_Op<"min", [Tuff_Composite]> {
  let summary = "The smallest element";
  let description = [{
    Is `amin` along every axis. `min_with_indices` works along one.

    ```mlir
    %y = tuff.min %x : (tensor<2x3xf32>) -> tensor<f32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input);
  let results = (outs Tuff_AnyTensor:$result);
  let shapeRule = [{computeExtremeTypes(*this, "minimum", {}, false)}];
}

def Tuff_MaxAbsOp : Tuff_Op<"max_abs", [Tuff_Composite]> {
  let summary = "The largest magnitude along axes";
  let description = [{
    Is `amax` of `abs(input)`. `dim` and `keepdim` are as in `sum`.

    ```mlir
    %y = tuff.max_abs %x dim = 1 : (tensor<2x3xf32>) -> tensor<2xf32>
    ```
  }];
  let arguments = (ins Tuff_NumberTensor:$input,
                       DefaultValuedAttr<Tuff_Ints, "{}">:$dim,
                       Tuff_Flag<"false">:$keepdim);
  let results = (outs Tuff_NumberTensor:$result);
  let shapeRule =
      [{computeExtremeTypes(*this, "maximum", getDim(), getKeepdim())}];
}

def Tuff_ArgmaxOp : Tuff_Op<"argmax", [Tuff_Composite]> {
  let summary = "The position of the largest element";
  let description = [{
    Gives the indices of `max_with_indices`: the first of equal elements, or the
    first NaN. Without `dim`, gives the row-major position among all the
    elements.

    ```mlir
    %i = tuff.argmax %x dim = 1 : (tensor<2x3xf32>) -> tensor<2xi64>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       OptionalAttr<Tuff_Int>:$dim,
                       Tuff_Flag<"false">:$keepdim);
  let results = (outs Tuff_IndexTensor:$indices);
  let shapeRule =
      [{computePositionTypes(*this, "maximum", getDim(), getKeepdim())}];
}

def Tuff_ArgminOp : Tuff_Op<"argmin", [Tuff_Composite]> {
  let summary = "The position of the smallest element";
  let description = [{
    Gives the indices of `min_with_indices`: the first of equal elements, or the
    first NaN. Without `dim`, gives the row-major position among all the
    elements.

    ```mlir
    %i = tuff.argmin %x dim = 1 : (tensor<2x3xf32>) -> tensor<2xi64>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       OptionalAttr<Tuff_Int>:$dim,
                       Tuff_Flag<"false">:$keepdim);
  let results = (outs Tuff_IndexTensor:$indices);
  let shapeRule =
      [{computePositionTypes(*this, "minimum", getDim(), getKeepdim())}];
}

def Tuff_AnyOp : Tuff_Op<"any", [Tuff_Composite]> {
  let summary = "Whether some element is not zero";
  let description = [{
    Tells whether some element along `dim` is not zero, which NaN is not. Of
    nothing it is false. `dim` and `keepdim` are as in `sum`.

    ```mlir
    %y = tuff.any %x dim = 1 : (tensor<2x3xf32>) -> tensor<2xi1>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       DefaultValuedAttr<Tuff_Ints, "{}">:$dim,
                       Tuff_Flag<"false">:$keepdim);
  let results = (outs Tuff_BoolTensor:$result);
  let shapeRule = "computeTruthTypes(*this, getDim(), getKeepdim())";
}

def Tuff_AllOp : Tuff_Op<"all", [Tuff_Composite]> {
  let summary = "Whether every element is not zero";
  let description = [{
    Tells whether every element along `dim` is not zero, which NaN is not. Of
    nothing it is true. `dim` and `keepdim` are as in `sum`.

    ```mlir
    %y = tuff.all %x dim = 1 : (tensor<2x3xf32>) -> tensor<2xi1>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       DefaultValuedAttr<Tuff_Ints, "{}">:$dim,
                       Tuff_Flag<"false">:$keepdim);
  let results = (outs Tuff_BoolTensor:$result);
  let shapeRule = "computeTruthTypes(*this, getDim(), getKeepdim())";
}

def Tuff_VarOp : Tuff_Op<"var", [Tuff_Composite]> {
  let summary = "Variance along axes";
  let description = [{
    Computes `sum((input - mean)^2) / max(n - correction, 0)` over the `n`
    elements along `dim`, in at least f32. `dim` and `keepdim` are as in `sum`.

    ```mlir
    %y = tuff.var %x dim = 1 correction = 0 : (tensor<2x3xf32>) -> tensor<2xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$input,
                       DefaultValuedAttr<Tuff_Ints, "{}">:$dim,
                       DefaultValuedAttr<Tuff_Float, "1.0">:$correction,
                       Tuff_Flag<"false">:$keepdim);
  let results = (outs Tuff_FloatTensor:$result);
  let shapeRule = "computeReducedTypes(*this, getDim(), getKeepdim())";
}

def Tuff_StdOp : Tuff_Op<"std", [Tuff_Composite]> {
  let summary = "Standard deviation along axes";
  let description = [{
    Is the square root of `var`.

    ```mlir
    %y = tuff.std %x dim = 1 : (tensor<2x3xf32>) -> tensor<2xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$input,
                       DefaultValuedAttr<Tuff_Ints, "{}">:$dim,
                       DefaultValuedAttr<Tuff_Float, "1.0">:$correction,
                       Tuff_Flag<"false">:$keepdim);
  let results = (outs Tuff_FloatTensor:$result);
  let shapeRule = "computeReducedTypes(*this, getDim(), getKeepdim())";
}

def Tuff_VarMeanOp : Tuff_Op<"var_mean", [Tuff_Composite]> {
  let summary = "Variance and mean along axes";
  let description = [{
    Gives `var` and `mean` together.

    ```mlir
    %v, %m = tuff.var_mean %x dim = 1
        : (tensor<2x3xf32>) -> (tensor<2xf32>, tensor<2xf32>)
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$input,
                       DefaultValuedAttr<Tuff_Ints, "{}">:$dim,
                       DefaultValuedAttr<Tuff_Float, "1.0">:$correction,
                       Tuff_Flag<"false">:$keepdim);
  let results = (outs Tuff_FloatTensor:$var, Tuff_FloatTensor:$mean);
  let shapeRule = "computeMomentTypes(*this, getDim(), getKeepdim())";
}

def Tuff_StdMeanOp : Tuff_Op<"std_mean", [Tuff_Composite]> {
  let summary = "Standard deviation and mean along axes";
  let description = [{
    Gives `std` and `mean` together.

    ```mlir
    %v, %m = tuff.std_mean %x dim = 1
        : (tensor<2x3xf32>) -> (tensor<2xf32>, tensor<2xf32>)
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$input,
                       DefaultValuedAttr<Tuff_Ints, "{}">:$dim,
                       DefaultValuedAttr<Tuff_Float, "1.0">:$correction,
                       Tuff_Flag<"false">:$keepdim);
  let results = (outs Tuff_FloatTensor:$std, Tuff_FloatTensor:$mean);
  let shapeRule = "computeMomentTypes(*this, getDim(), getKeepdim())";
}

def Tuff_MedianOp : Tuff_Op<"median", [Tuff_Composite]> {
  let summary = "The middle element";
  let description = [{
    Gives the middle one of all the elements in order, the lower of the two for
    an even count, or NaN if there is one. A float median of nothing is NaN, and
    an integer one is an error.

    ```mlir
    %y = tuff.median %x : (tensor<2x3xf32>) -> tensor<f32>
    ```
  }];
  let arguments = (ins Tuff_NumberTensor:$input);
  let results = (outs Tuff_NumberTensor:$result);
}

def Tuff_MedianWithIndicesOp
    : Tuff_Op<"median_with_indices", [Tuff_Composite]> {
  let summary = "The middle element along an axis, and its position";
  let description = [{
    Gives the median along `dim`, which is not empty, and its position: that of
    the middle of a stable sort, or of the first NaN. The axis is dropped, or
    with `keepdim = true` kept with extent 1.

    ```mlir
    %y, %i = tuff.median_with_indices %x dim = 1
        : (tensor<2x3xf32>) -> (tensor<2xf32>, tensor<2xi64>)
    ```
  }];
  let arguments = (ins Tuff_NumberTensor:$input,
                       DefaultValuedAttr<Tuff_Int, "-1">:$dim,
                       Tuff_Flag<"false">:$keepdim);
  let results = (outs Tuff_NumberTensor:$values, Tuff_IndexTensor:$indices);
  let shapeRule =
      [{computeWithIndicesTypes(*this, "median", getDim(), getKeepdim())}];
}

def Tuff_LogsumexpOp : Tuff_Op<"logsumexp", [Tuff_Composite]> {
  let summary = "The logarithm of a sum of exponentials";
  let description = [{
    Computes `log(sum(exp(input)))` along `dim`, with the maximum taken out so
    that nothing overflows. Of nothing, or of only -inf, it is -inf. `dim` and
    `keepdim` are as in `sum`.

    ```mlir
    %y = tuff.logsumexp %x dim = 1 : (tensor<2x3xf32>) -> tensor<2xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$input,
                       DefaultValuedAttr<Tuff_Ints, "{}">:$dim,
                       Tuff_Flag<"false">:$keepdim);
  let results = (outs Tuff_FloatTensor:$result);
  let shapeRule = "computeReducedTypes(*this, getDim(), getKeepdim())";
}

#endif // TUFF_DIALECT_OPS_STATISTICS_TD
