//===- Attention.td - Attention -------------------------------------------===//
//
// Queries, keys and values are `[batch..., heads, positions, features]`.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_ATTENTION_TD
#define TUFF_DIALECT_OPS_ATTENTION_TD

include "tuff/Dialect/OpBase.td"

def Tuff_MaskTensor
    : Tuff_TensorOf<Tuff_FloatTypes # [I1], "f32, f16, bf16, f64 or i1">;

defvar Tuff_AttentionOptions = (ins
    Optional<Tuff_MaskTensor>:$attn_mask,
    Optional<Tuff_FloatTensor>:$bias,
    Tuff_Flag<"false">:$is_causal,
    OptionalAttr<Tuff_Float>:$scale,
    Tuff_Flag<"false">:$enable_gqa,
    OptionalAttr<Tuff_Float>:$softcap,
    Tuff_Mode<["upper_left", "lower_right"]>:$causal_variant);

def Tuff_ScaledDotProductAttentionOp
    : Tuff_Op<"scaled_dot_product_attention",
              [AttrSizedOperandSegments, Tuff_Composite, Tuff_FlopsOpInterface]> {
  let summary = "Averages values by how well their keys match each query";
  let description = [{
    `query` is `[..., L, E]`, `key` is `[..., S, E]`, `value` is `[..., S, Ev]`
    and the result `[..., L, Ev]`; the leading axes broadcast. With `enable_gqa`,
    the heads (axis -3) of `key` and of `value` divide those of `query`, and each
    serves a run of them. In at least f32, and in this order:

    1. The scores are `scale * query * key^T`; `scale` defaults to `1 / sqrt(E)`.
    2. With a positive `softcap` c, they become `c * tanh(score / c)`.
    3. `bias` and a float `attn_mask` are added; an i1 `attn_mask` hides the keys
       where it is false. Both broadcast to the scores, and as floats have the
       query's element type or f32.
    4. With `is_causal`, query `i` sees only keys `j <= i`; or, where
       `causal_variant` is "lower_right" rather than "upper_left", `j <= i + S - L`.
    5. The softmax of the scores over the keys weights `value`.

    A query that sees no key, or whose scores are all -inf, gives zeros. On matrix
    units, the weights of f16 and bf16 values are rounded to that type.

    ```mlir
    %y = tuff.scaled_dot_product_attention %q, %k, %v is_causal = true : (tensor<2x4x8xf32>, tensor<2x6x8xf32>, tensor<2x6x3xf32>) -> tensor<2x4x3xf32>
    ```
  }];
  let arguments = !con((ins Tuff_FloatTensor:$query, Tuff_FloatTensor:$key,
                            Tuff_FloatTensor:$value), Tuff_AttentionOptions);
  let results = (outs Tuff_FloatTensor:$result);
  let extraClassDeclaration = "Extent getFlops();";
}

def Tuff_ScaledDotProductAttentionBackwardOp
    : Tuff_Op<"scaled_dot_product_attention_backward",
              [AttrSizedOperandSegments, Tuff_Composite, Tuff_FlopsOpInterface]> {
  let summary = "Gradients of scaled_dot_product_attention";
  let description = [{
    Gives the gradients of `query`, `key` and `value`, computing the scores again.
    `output` must be the forward op's result, and `grad_output` has its type. The
    leading axes do not broadcast here: they are the same in all three operands,
    but for the heads with `enable_gqa`, which `key` and `value` agree on.

    ```mlir
    %dq, %dk, %dv = tuff.scaled_dot_product_attention_backward %dy, %q, %k, %v, %y is_causal = true
        : (tensor<2x4x3xf32>, tensor<2x4x8xf32>, tensor<2x6x8xf32>, tensor<2x6x3xf32>, tensor<2x4x3xf32>)
        -> (tensor<2x4x8xf32>, tensor<2x6x8xf32>, tensor<2x6x3xf32>)
    ```
  }];
  let arguments = !con((ins Tuff_FloatTensor:$grad_output, Tuff_FloatTensor:$query,
                            Tuff_FloatTensor:$key, Tuff_FloatTensor:$value,
                            Tuff_FloatTensor:$output), Tuff_AttentionOptions);
  let results = (outs Tuff_FloatTensor:$grad_query, Tuff_FloatTensor:$grad_key,
                      Tuff_FloatTensor:$grad_value);
  let extraClassDeclaration = "Extent getFlops();";
}

#endif // TUFF_DIALECT_OPS_ATTENTION_TD
