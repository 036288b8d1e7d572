//===- LinearAlgebra.td - Linear algebra ----------------------------------===//

#ifndef TUFF_DIALECT_OPS_LINEARALGEBRA_TD
#define TUFF_DIALECT_OPS_LINEARALGEBRA_TD

include "tuff/Dialect/OpBase.td"

def Tuff_DotOp : Tuff_Op<"dot", [Tuff_Composite]> {
  let summary = "Inner product of two vectors";
  let description = [{
    Computes `sum(input * tensor)` for two vectors of one length.

    ```mlir
    %y = tuff.dot %a, %b : (tensor<5xf32>, tensor<5xf32>) -> tensor<f32>
    ```
  }];
  let arguments = (ins Tuff_NumberTensor:$input, Tuff_NumberTensor:$tensor);
  let results = (outs Tuff_NumberTensor:$result);
}

def Tuff_OuterOp : Tuff_Op<"outer", [Tuff_Composite]> {
  let summary = "Outer product of two vectors";
  let description = [{
    Computes `result[i, j] = input[i] * vec2[j]`.

    ```mlir
    %y = tuff.outer %a, %b : (tensor<5xf32>, tensor<3xf32>) -> tensor<5x3xf32>
    ```
  }];
  let arguments = (ins Tuff_NumberTensor:$input, Tuff_NumberTensor:$vec2);
  let results = (outs Tuff_NumberTensor:$result);
}

def Tuff_MvOp : Tuff_Op<"mv", [Tuff_Composite]> {
  let summary = "Product of a matrix and a vector";
  let description = [{
    Computes `result[i] = sum(input[i, j] * vec[j])`.

    ```mlir
    %y = tuff.mv %a, %v : (tensor<5x3xf32>, tensor<3xf32>) -> tensor<5xf32>
    ```
  }];
  let arguments = (ins Tuff_NumberTensor:$input, Tuff_NumberTensor:$vec);
  let results = (outs Tuff_NumberTensor:$result);
}

def Tuff_CrossOp : Tuff_Op<"cross", [Tuff_Composite]> {
  let summary = "Cross product";
  let description = [{
    Computes `input[i + 1] * other[i + 2] - input[i + 2] * other[i + 1]`, with
    positions modulo 3, along `dim`. The operands have one rank, extent 3 along
    `dim`, and broadcast along the other axes. `dim` defaults to the input's
    first axis of extent 3.

    ```mlir
    %y = tuff.cross %a, %b dim = -1 : tensor<4x3xf32>
    ```
  }];
  let arguments = (ins Tuff_NumberTensor:$input, Tuff_NumberTensor:$other,
                       OptionalAttr<Tuff_Int>:$dim);
  let results = (outs Tuff_NumberTensor:$result);
}

def Tuff_DiagonalOp : Tuff_Op<"diagonal", [Tuff_Composite]> {
  let summary = "Diagonals of a tensor";
  let description = [{
    Takes the elements whose position along `dim2` is `offset` past that along
    `dim1`. The two axes differ and are dropped, and the diagonal becomes the
    last axis. It is empty if `offset` leaves the matrix.

    ```mlir
    %d = tuff.diagonal %x offset = 1 dim1 = 1 dim2 = 2 : (tensor<2x4x4xf32>) -> tensor<2x3xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       DefaultValuedAttr<Tuff_Int, "0">:$offset,
                       DefaultValuedAttr<Tuff_Int, "0">:$dim1,
                       DefaultValuedAttr<Tuff_Int, "1">:$dim2);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_DiagOp : Tuff_Op<"diag", [Tuff_Composite]> {
  let summary = "A matrix's diagonal, or a diagonal matrix";
  let description = [{
    Gives a matrix's diagonal, or puts a vector on the diagonal of a square
    matrix of zeros. A positive `diagonal` lies above the main one.

    ```mlir
    %m = tuff.diag %v diagonal = -1 : (tensor<3xf32>) -> tensor<4x4xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input,
                       DefaultValuedAttr<Tuff_Int, "0">:$diagonal);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_TraceOp : Tuff_Op<"trace", [Tuff_Composite]> {
  let summary = "Sum of a matrix's diagonal";
  let description = [{
    Computes `sum(input[i, i])`. The matrix need not be square.

    ```mlir
    %t = tuff.trace %m : (tensor<3x4xf32>) -> tensor<f32>
    ```
  }];
  let arguments = (ins Tuff_NumberTensor:$input);
  let results = (outs Tuff_NumberTensor:$result);
}

def Tuff_VectorNormOp : Tuff_Op<"vector_norm", [Tuff_Composite]> {
  let summary = "Vector norm along axes";
  let description = [{
    Computes `sum(abs(x) ^ ord) ^ (1 / ord)`, with `dim` and `keepdim` as in
    `sum`. An `ord` of 0 counts the elements that are not 0, and one of inf or
    -inf gives the largest or smallest magnitude. No reduced axis may be empty
    if `ord` is negative or infinite.

    ```mlir
    %n = tuff.vector_norm %x ord = 1.0 dim = [1] : (tensor<4x8xf32>) -> tensor<4xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$x,
                       DefaultValuedAttr<Tuff_Float, "2.0">:$ord,
                       DefaultValuedAttr<Tuff_Ints, "{}">:$dim,
                       Tuff_Flag<"false">:$keepdim);
  let results = (outs Tuff_FloatTensor:$result);
}

def Tuff_NormalizeOp : Tuff_Op<"normalize", [Tuff_Composite]> {
  let summary = "Vectors scaled to norm 1";
  let description = [{
    Computes `input / max(norm, eps)`, where `norm` is the `vector_norm` of
    order `p` along the axes `dim`.

    ```mlir
    %y = tuff.normalize %x dim = -1 : tensor<4x8xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$input,
                       DefaultValuedAttr<Tuff_Float, "2.0">:$p,
                       Tuff_PerAxis<1, 1>:$dim,
                       DefaultValuedAttr<Tuff_Float, "1e-12">:$eps);
  let results = (outs Tuff_FloatTensor:$result);
}

def Tuff_CosineSimilarityOp : Tuff_Op<"cosine_similarity", [Tuff_Composite]> {
  let summary = "Cosine of the angle between vectors";
  let description = [{
    Broadcasts the operands together, and computes
    `sum(x1 / max(norm(x1), eps) * x2 / max(norm(x2), eps))` along `dim`, with
    the Euclidean norm.

    ```mlir
    %c = tuff.cosine_similarity %a, %b : (tensor<4x8xf32>, tensor<1x8xf32>) -> tensor<4xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$x1, Tuff_FloatTensor:$x2,
                       DefaultValuedAttr<Tuff_Int, "1">:$dim,
                       DefaultValuedAttr<Tuff_Float, "1e-8">:$eps);
  let results = (outs Tuff_FloatTensor:$result);
}

def Tuff_CovOp : Tuff_Op<"cov", [Tuff_Composite, AttrSizedOperandSegments]> {
  let summary = "Covariance matrix";
  let description = [{
    The rows of `input` are variables, and its `n` columns are observations.
    Computes `c @ transpose(c) / max(n - correction, 0)`, where `c` is each row
    less its mean. A vector or a scalar is one variable, and the result for one
    variable is a scalar.

    `fweights` says how often each observation occurred, and `aweights` how much
    it counts. Their product `w` weights the mean and the sum of products, and
    the divisor becomes `sum(w) - correction * sum(w * aweights) / sum(w)`.
    Weights are not checked for their sign.

    ```mlir
    %c = tuff.cov %x correction = 0 : (tensor<3x50xf32>) -> tensor<3x3xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$input,
                       Optional<Tuff_IntegerTensor>:$fweights,
                       Optional<Tuff_FloatTensor>:$aweights,
                       DefaultValuedAttr<Tuff_Int, "1">:$correction);
  let results = (outs Tuff_FloatTensor:$result);
}

class Tuff_FactorizationOp<string mnemonic, string meaning, string example>
    : Tuff_Op<mnemonic, [Tuff_Composite]> {
  let description = meaning # [{
    The last two axes are an `m` by `n` matrix, and any others are a batch. Each
    of the `k = min(m, n)` steps takes a few launches, so `k` is at most 256.

    ```mlir
    }] # example # [{
    ```
  }];
}

def Tuff_DetOp : Tuff_FactorizationOp<"det", [{
    Gives the determinant of square matrices, from their `lu` factors. That of
    an empty matrix is 1.
  }], "%d = tuff.det %a : (tensor<8x4x4xf32>) -> tensor<8xf32>"> {
  let summary = "Determinant";
  let arguments = (ins Tuff_FloatTensor:$input);
  let results = (outs Tuff_FloatTensor:$result);
}

def Tuff_LuOp : Tuff_FactorizationOp<"lu", [{
    Factors `input = p @ l @ u`, as `torch.linalg.lu` does: `p` is an `m` by `m`
    permutation, `l` is `m` by `k` and lower triangular with ones on its
    diagonal, and `u` is `k` by `n` and upper triangular. Each pivot is the first
    element of largest magnitude. A singular matrix leaves a 0 on the diagonal
    of `u`.
  }], [{%p, %l, %u = tuff.lu %a
        : (tensor<5x3xf32>) -> (tensor<5x5xf32>, tensor<5x3xf32>, tensor<3x3xf32>)}]> {
  let summary = "LU factorization with partial pivoting";
  let arguments = (ins Tuff_FloatTensor:$input);
  let results = (outs Tuff_FloatTensor:$p, Tuff_FloatTensor:$l,
                      Tuff_FloatTensor:$u);
}

def Tuff_QrOp : Tuff_FactorizationOp<"qr", [{
    Factors `input = q @ r` by Householder reflections, with the signs of
    `torch.linalg.qr`: `q` has orthonormal columns, and `r` is upper triangular.
    They are `m` by `k` and `k` by `n`, or with `mode = "complete"` `m` by `m`
    and `m` by `n`.
  }], "%q, %r = tuff.qr %a : (tensor<5x3xf32>) -> (tensor<5x3xf32>, tensor<3x3xf32>)"> {
  let summary = "QR factorization";
  let arguments = (ins Tuff_FloatTensor:$input,
                       Tuff_Mode<["reduced", "complete"]>:$mode);
  let results = (outs Tuff_FloatTensor:$q, Tuff_FloatTensor:$r);
}

#endif // TUFF_DIALECT_OPS_LINEARALGEBRA_TD
