//===- Reduction.td - Reductions along axes -------------------------------===//

#ifndef TUFF_DIALECT_OPS_REDUCTION_TD
#define TUFF_DIALECT_OPS_REDUCTION_TD

include "tuff/Dialect/AxisOp.td"

class Tuff_ReductionOp<string mnemonic, Type tensor, string meaning>
    : Tuff_Op<mnemonic> {
  let description = meaning # [{
    `dim` lists distinct axes in `[-rank, rank)`, and a scalar counts as having
    one; left out or empty, it means every axis. Reduced axes are dropped, or
    with `keepdim = true` kept with extent 1.

    ```mlir
    %y = tuff.}] # mnemonic # [{ %x dim = [0, -1] : (tensor<2x3x4xf32>) -> tensor<3xf32>
    ```
  }];
  let arguments = (ins tensor:$input,
                       DefaultValuedAttr<Tuff_Ints, "{}">:$dim,
                       Tuff_Flag<"false">:$keepdim);
  let results = (outs tensor:$result);
  let extraClassDeclaration = [{
    /// Returns the reduced axes, sorted and not negative. A scalar has none.
    ::llvm::SmallVector<int64_t> getAxes();
  }];
  let definitions = [{
    ::llvm::SmallVector<int64_t> $cppClass::getAxes() {
      return getReducedAxes(getInput().getType().getRank(), getDim());
    }
  }];
}

def Tuff_SumOp : Tuff_ReductionOp<"sum", Tuff_NumberTensor, [{
    Adds the elements along `dim`: floats in at least f32, and integers in their
    own type, which wraps. A sum of nothing is 0.
  }]> {
  let summary = "Sum along axes";
  let shapeRule = "computeReducedTypes(*this, getDim(), getKeepdim())";
}

def Tuff_ProdOp : Tuff_ReductionOp<"prod", Tuff_NumberTensor, [{
    Multiplies the elements along `dim`: floats in at least f32, and integers in
    their own type, which wraps. A product of nothing is 1.
  }]> {
  let summary = "Product along axes";
  let shapeRule = "computeReducedTypes(*this, getDim(), getKeepdim())";
}

def Tuff_AmaxOp : Tuff_ReductionOp<"amax", Tuff_AnyTensor, [{
    Gives the largest element along `dim`, or NaN if there is one. No reduced
    axis may be empty.
  }]> {
  let summary = "Maximum along axes";
  let shapeRule =
      [{computeExtremeTypes(*this, "maximum", getDim(), getKeepdim())}];
}

def Tuff_AminOp : Tuff_ReductionOp<"amin", Tuff_AnyTensor, [{
    Gives the smallest element along `dim`, or NaN if there is one. No reduced
    axis may be empty.
  }]> {
  let summary = "Minimum along axes";
  let shapeRule =
      [{computeExtremeTypes(*this, "minimum", getDim(), getKeepdim())}];
}

def Tuff_MaxWithIndicesOp : Tuff_AxisOp<"max_with_indices"> {
  let summary = "Maximum along an axis, and its position";
  let description = [{
    Gives the largest element along `dim`, which is not empty, and its position.
    Of equal elements the first wins, and the first NaN wins over all. The axis
    is dropped, or with `keepdim = true` kept with extent 1.

    ```mlir
    %y, %i = tuff.max_with_indices %x dim = 1
        : (tensor<2x3xf32>) -> (tensor<2xf32>, tensor<2xi64>)
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_Int:$dim,
                       Tuff_Flag<"false">:$keepdim);
  let results = (outs Tuff_AnyTensor:$values, Tuff_IndexTensor:$indices);
  let shapeRule =
      [{computeWithIndicesTypes(*this, "maximum", getDim(), getKeepdim())}];
}

def Tuff_MinWithIndicesOp : Tuff_AxisOp<"min_with_indices"> {
  let summary = "Minimum along an axis, and its position";
  let description = [{
    Gives the smallest element along `dim`, which is not empty, and its
    position. Of equal elements the first wins, and the first NaN wins over all.
    The axis is dropped, or with `keepdim = true` kept with extent 1.

    ```mlir
    %y, %i = tuff.min_with_indices %x dim = 1
        : (tensor<2x3xf32>) -> (tensor<2xf32>, tensor<2xi64>)
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       Tuff_Int:$dim,
                       Tuff_Flag<"false">:$keepdim);
  let results = (outs Tuff_AnyTensor:$values, Tuff_IndexTensor:$indices);
  let shapeRule =
      [{computeWithIndicesTypes(*this, "minimum", getDim(), getKeepdim())}];
}

#endif // TUFF_DIALECT_OPS_REDUCTION_TD
