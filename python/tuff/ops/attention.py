"""Attention, with its parameters in PyTorch's order."""

from tuff._device import DeviceLike
from tuff._eager import Operand, apply
from tuff._errors import make_error
from tuff._tensor import Tensor


def scaled_dot_product_attention(
    query: Operand,
    key: Operand,
    value: Operand,
    attn_mask: Operand | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
    *,
    bias: Operand | None = None,
    softcap: float | None = None,
    causal_variant: str = "upper_left",
    device: DeviceLike = None,
) -> Tensor:
    """Averages values by how well their keys match each query.

    Beyond PyTorch's parameters, `bias` is added to the scores beside a mask,
    `softcap` bounds them, and `causal_variant="lower_right"` lines the last query
    up with the last key. `dropout_p` must be 0.
    """
    name = "scaled_dot_product_attention"
    if dropout_p != 0:
        raise make_error(name, f"expects a dropout_p of 0, but got {dropout_p}")
    clauses = {
        "is_causal": is_causal,
        "scale": scale,
        "enable_gqa": enable_gqa,
        "softcap": softcap,
        "causal_variant": causal_variant,
    }
    return apply(name, [query, key, value, attn_mask, bias], clauses, device=device)
