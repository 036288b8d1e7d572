//===- Reduction.td - Reductions along axes -------------------------------===//

#ifndef TUFF_DIALECT_OPS_REDUCTION_TD
#define TUFF_DIALECT_OPS_REDUCTION_TD

include "tuff/Dialect/OpBase.td"

class Tuff_ReductionOp<string mnemonic, string meaning> : Tuff_Op<mnemonic> {
  let description = meaning # [{
    `dim` lists distinct axes in `[-rank, rank)`, and a scalar counts as having
    one; left out or empty, it means every axis. Reduced axes are dropped, or
    with `keepdim = true` kept with extent 1.

    ```mlir
    %y = tuff.}] # mnemonic # [{ %x dim = [0, -1] : (tensor<2x3x4xf32>) -> tensor<3xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$input,
                       DefaultValuedAttr<Tuff_Ints, "{}">:$dim,
                       Tuff_Flag<"false">:$keepdim);
  let results = (outs Tuff_FloatTensor:$result);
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

def Tuff_SumOp : Tuff_ReductionOp<"sum", [{
    Adds the elements along `dim`, in at least f32. A sum of nothing is 0.
  }]> {
  let summary = "Sum along axes";
  let shapeRule = "computeReducedTypes(*this, getDim(), getKeepdim())";
}

def Tuff_AmaxOp : Tuff_ReductionOp<"amax", [{
    Gives the largest element along `dim`, or NaN if there is one. No reduced
    axis may be empty.
  }]> {
  let summary = "Maximum along axes";
}

#endif // TUFF_DIALECT_OPS_REDUCTION_TD
