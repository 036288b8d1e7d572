//===- Creation.td - Tensors made from nothing but a shape ----------------===//

#ifndef TUFF_DIALECT_OPS_CREATION_TD
#define TUFF_DIALECT_OPS_CREATION_TD

include "tuff/Dialect/OpBase.td"

class Tuff_CreationOp<string mnemonic> : Tuff_Op<mnemonic, [Tuff_Composite]> {
  let results = (outs Tuff_AnyTensor:$result);
}

// `name` and `name_like`, which fill a tensor with the C++ expression `fill`.
multiclass Tuff_FillOps<string mnemonic, string brief, string content,
                        string fill, dag settings = (ins),
                        string example = ""> {
  defvar decompose = [{
    Decomposition $cppClass::decompose(OpBuilder &builder) {
      return replaceByFill(*this, builder, }] # fill # [{);
    }
  }];
  defvar rule = "computeFillTypes(*this, " # fill # ")";

  def Op : Tuff_CreationOp<mnemonic> {
    let summary = brief;
    let description = [{
    Gives a tensor of the result's type.
    }] # content # [{

    ```mlir
    %y = tuff.}] # mnemonic # example # [{ : tensor<2x3xf32>
    ```
    }];
    let arguments = settings;
    let shapeRule = rule;
    let definitions = decompose;
  }

  def LikeOp : Tuff_CreationOp<mnemonic # "_like"> {
    let summary = brief # ", shaped like another";
    let description = [{
    Gives a tensor with the shape of `input` and the result's element type.
    }] # content # [{

    ```mlir
    %y = tuff.}] # mnemonic # "_like %x" # example # [{ : (tensor<2x3xf32>) -> tensor<2x3xi32>
    ```
    }];
    let arguments = !con((ins Tuff_AnyTensor:$input), settings);
    let shapeRule = rule;
    let definitions = decompose;
  }
}

defm Tuff_Empty : Tuff_FillOps<"empty", "Tensor of unspecified content",
    "A program must not rely on its elements.", "0">;

defm Tuff_Zeros : Tuff_FillOps<"zeros", "Tensor of zeros",
    "Every element is 0, or false.", "0">;

defm Tuff_Ones : Tuff_FillOps<"ones", "Tensor of ones",
    "Every element is 1, or true.", "1">;

defm Tuff_Full : Tuff_FillOps<"full", "Tensor of one value",
    "Every element is `fill_value`, which an integer type must be able to hold.",
    "getFillValue()", (ins Tuff_Scalar:$fill_value), " fill_value = 7">;

def Tuff_ArangeOp : Tuff_CreationOp<"arange"> {
  let summary = "Evenly spaced numbers";
  let description = [{
    Gives `start + i * step` for the `ceil((end - start) / step)` values of `i`
    from 0, so `end` is left out. `step` is not 0, and leads from `start` toward
    `end`. If all three are integers the values are exact before their cast;
    otherwise the result must be a float, and is computed in at least f32.

    ```mlir
    %y = tuff.arange start = 10 end = 0 step = -3 : tensor<4xi32>
    ```
  }];
  let arguments = (ins DefaultValuedAttr<Tuff_Scalar, "0">:$start,
                       Tuff_Scalar:$end,
                       DefaultValuedAttr<Tuff_Scalar, "1">:$step);
  let results = (outs Tuff_NumberTensor:$result);
}

def Tuff_EyeOp : Tuff_CreationOp<"eye"> {
  let summary = "Identity matrix";
  let description = [{
    Gives a matrix of the result's type, with 1 where the row equals the column
    and 0 elsewhere. It need not be square.

    ```mlir
    %y = tuff.eye : tensor<2x3xf32>
    ```
  }];
  let shapeRule = "computeMatrixTypes(*this)";
}

class Tuff_MaskOp<string mnemonic, string part, string relation>
    : Tuff_CreationOp<mnemonic> {
  let summary = "Mask of all but " # part # " of a matrix";
  let description = [{
    Gives a matrix of the result's shape that is true where
    `column - row }] # relation # [{ diagonal`. These are the elements to fill in order to
    keep }] # part # [{, as with `masked_fill`.

    ```mlir
    %m = tuff.}] # mnemonic # [{ diagonal = 1 : tensor<3x4xi1>
    ```
  }];
  let arguments = (ins DefaultValuedAttr<Tuff_Int, "0">:$diagonal);
  let results = (outs Tuff_BoolTensor:$result);
  let shapeRule = "computeMatrixTypes(*this)";
}

def Tuff_TrilMaskOp : Tuff_MaskOp<"tril_mask", "the lower triangle", ">">;
def Tuff_TriuMaskOp : Tuff_MaskOp<"triu_mask", "the upper triangle", "<">;
def Tuff_DiagMaskOp : Tuff_MaskOp<"diag_mask", "one diagonal", "!=">;

def Tuff_OneHotOp : Tuff_CreationOp<"one_hot"> {
  let summary = "Class indices as rows with a single 1";
  let description = [{
    Appends an axis of `num_classes` elements, at least 1, that holds 1 at each
    index of `input` and 0 elsewhere, in the result's element type. A negative
    index counts from the end, and one out of range fails the call.

    ```mlir
    %y = tuff.one_hot %i num_classes = 5 : (tensor<3xi64>) -> tensor<3x5xi64>
    ```
  }];
  let arguments = (ins Tuff_IndexTensor:$input, Tuff_Int:$num_classes);
  let shapeRule = "computeOneHotTypes(*this, getNumClasses(), -1)";
}

def Tuff_OneHotFillOp : Tuff_CreationOp<"one_hot_fill"> {
  let summary = "one_hot with chosen values and axis";
  let description = [{
    As `one_hot`, with `on_value` for 1 and `off_value` for 0. The classes run
    along axis `dim` of the result.

    ```mlir
    %y = tuff.one_hot_fill %i num_classes = 5 on_value = 0.9 off_value = 0.025 dim = 0
        : (tensor<3xi32>) -> tensor<5x3xf32>
    ```
  }];
  let arguments = (ins Tuff_IndexTensor:$input, Tuff_Int:$num_classes,
                       DefaultValuedAttr<Tuff_Scalar, "1">:$on_value,
                       DefaultValuedAttr<Tuff_Scalar, "0">:$off_value,
                       DefaultValuedAttr<Tuff_Int, "-1">:$dim);
}

def Tuff_CartesianGridOp : Tuff_CreationOp<"cartesian_grid"> {
  let summary = "The coordinates of every point of a grid";
  let description = [{
    Gives `result[i0, ..., in, k] = ik`. The result's last extent is the number
    of axes before it, of which there is at least one.

    ```mlir
    %y = tuff.cartesian_grid : tensor<4x5x2xi32>
    ```
  }];
  let results = (outs Tuff_NumberTensor:$result);
}

def Tuff_MeshgridOp : Tuff_CreationOp<"meshgrid"> {
  let summary = "Vectors spread over their grid";
  let description = [{
    Takes 1 to 8 tensors of rank 0 or 1 and one element type, and gives as many,
    each with one axis for each operand. Result `k` repeats operand `k` along
    every axis but its own, which is axis `k`. With `indexing = "xy"` the first
    two axes change places.

    ```mlir
    %u, %v = tuff.meshgrid %x, %y indexing = "xy"
        : (tensor<3xf32>, tensor<2xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>)
    ```
  }];
  let arguments = (ins Variadic<Tuff_AnyTensor>:$tensors,
                       Tuff_Mode<["ij", "xy"]>:$indexing);
  let results = (outs Variadic<Tuff_AnyTensor>:$grids);
}

#endif // TUFF_DIALECT_OPS_CREATION_TD
