//===- Matmul.td - Matrix products and linear layers ----------------------===//

#ifndef TUFF_DIALECT_OPS_MATMUL_TD
#define TUFF_DIALECT_OPS_MATMUL_TD

include "tuff/Dialect/OpBase.td"

defvar Tuff_Flops = DeclareOpInterfaceMethods<Tuff_FlopsOpInterface>;

def Tuff_MatmulOp : Tuff_Op<"matmul", [Tuff_Flops]> {
  let summary = "Matrix product";
  let description = [{
    Multiplies `[..., M, K]` by `[..., K, N]` to give `[..., M, N]`. The leading
    axes broadcast. A vector counts as one row on the left and as one column on
    the right, and the result lacks that axis. Floats accumulate in at least
    f32, and integers wrap. With `K = 0` the result is zeros.

    ```mlir
    %y = tuff.matmul %a, %b
        : (tensor<5x2x3xf32>, tensor<3x4xf32>) -> tensor<5x2x4xf32>
    ```
  }];
  let arguments = (ins Tuff_NumberTensor:$input, Tuff_NumberTensor:$other);
  let results = (outs Tuff_NumberTensor:$result);
}

def Tuff_BmmOp : Tuff_Op<"bmm", [Tuff_Composite, Tuff_Flops]> {
  let summary = "Product of two batches of matrices";
  let description = [{
    Is `matmul` of `[B, M, K]` and `[B, K, N]`, which do not broadcast.

    ```mlir
    %y = tuff.bmm %a, %b
        : (tensor<5x2x3xf32>, tensor<5x3x4xf32>) -> tensor<5x2x4xf32>
    ```
  }];
  let arguments = (ins Tuff_NumberTensor:$input, Tuff_NumberTensor:$mat2);
  let results = (outs Tuff_NumberTensor:$result);
}

def Tuff_LinearOp : Tuff_Op<"linear", [Tuff_Composite, Tuff_Flops]> {
  let summary = "A fully connected layer";
  let description = [{
    Computes `input @ transpose(weight) + bias` for `input` of `[..., in]`,
    `weight` of `[out, in]` and an optional `bias` of `[out]`, or of any shape
    that broadcasts to the result. A `weight` of `[in]` gives a result without
    the last axis.

    ```mlir
    %y = tuff.linear %x, %w, %b
        : (tensor<5x3xf32>, tensor<4x3xf32>, tensor<4xf32>) -> tensor<5x4xf32>
    ```
  }];
  let arguments = (ins Tuff_NumberTensor:$input,
                       Tuff_NumberTensor:$weight,
                       Optional<Tuff_NumberTensor>:$bias);
  let results = (outs Tuff_NumberTensor:$result);
}

def Tuff_LinearBackwardInputOp
    : Tuff_Op<"linear_backward_input", [Tuff_Composite, Tuff_Flops]> {
  let summary = "The gradient of linear's input";
  let description = [{
    Computes `grad_output @ weight` for `grad_output` of `[..., out]` and
    `weight` of `[out, in]`.

    ```mlir
    %dx = tuff.linear_backward_input %g, %w
        : (tensor<5x4xf32>, tensor<4x3xf32>) -> tensor<5x3xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$grad_output, Tuff_FloatTensor:$weight);
  let results = (outs Tuff_FloatTensor:$result);
}

def Tuff_LinearBackwardWeightOp
    : Tuff_Op<"linear_backward_weight", [Tuff_Composite, Tuff_Flops]> {
  let summary = "The gradient of linear's weight";
  let description = [{
    Sums the outer products of the rows of `grad_output`, of `[..., out]`, and
    of `input`, of `[..., in]`, to give `[out, in]`.

    ```mlir
    %dw = tuff.linear_backward_weight %g, %x
        : (tensor<5x4xf32>, tensor<5x3xf32>) -> tensor<4x3xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$grad_output, Tuff_FloatTensor:$input);
  let results = (outs Tuff_FloatTensor:$result);
}

def Tuff_LinearBackwardBiasOp
    : Tuff_Op<"linear_backward_bias", [Tuff_Composite]> {
  let summary = "The gradient of linear's bias";
  let description = [{
    Sums `grad_output`, of `[..., out]`, along all axes but the last.

    ```mlir
    %db = tuff.linear_backward_bias %g : (tensor<5x4xf32>) -> tensor<4xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$grad_output);
  let results = (outs Tuff_FloatTensor:$result);
}

#endif // TUFF_DIALECT_OPS_MATMUL_TD
