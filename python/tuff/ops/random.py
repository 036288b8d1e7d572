"""Random ops, with PyTorch's signatures and `key=` for its `generator=`."""

from typing import Any

from tuff._creating import Size, create, unpack_size
from tuff._device import DeviceLike
from tuff._dtypes import DTypeLike
from tuff._eager import Operand, apply, as_operand, result_type
from tuff._errors import make_error
from tuff._keys import KeyLike, choose_key
from tuff._tensor import Tensor


def _describe_like(
    input: Operand, dtype: DTypeLike, device: DeviceLike
) -> tuple[Size, DTypeLike, DeviceLike]:
    """Returns the shape of `input`, and its type and device unless they are given."""
    input = as_operand(input)
    if device is None and isinstance(input, Tensor):
        device = input.device
    return input.shape, input.dtype if dtype is None else dtype, device


def random_bits(
    *size: Size,
    key: KeyLike = None,
    counter: Operand | None = None,
    device: DeviceLike = None,
) -> Tensor:
    """Words of Philox4x32-10 as uint32, from the block at the four words `counter`."""
    operands = [choose_key(key), counter]
    return create(
        "random_bits", unpack_size(size), None, device, None, operands, default="ui32"
    )


def rand(
    *size: Size, key: KeyLike = None, dtype: DTypeLike = None, device: DeviceLike = None
) -> Tensor:
    """Uniform numbers in [0, 1), by default float32."""
    return create("rand", unpack_size(size), dtype, device, None, [choose_key(key)])


def rand_like(
    input: Operand,
    *,
    key: KeyLike = None,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Tensor:
    """`rand` with the shape, and by default the type, of `input`."""
    size, dtype, device = _describe_like(input, dtype, device)
    return rand(size, key=key, dtype=dtype, device=device)


def randn(
    *size: Size, key: KeyLike = None, dtype: DTypeLike = None, device: DeviceLike = None
) -> Tensor:
    """Standard normal numbers, by default float32."""
    return create("randn", unpack_size(size), dtype, device, None, [choose_key(key)])


def randn_like(
    input: Operand,
    *,
    key: KeyLike = None,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Tensor:
    """`randn` with the shape, and by default the type, of `input`."""
    size, dtype, device = _describe_like(input, dtype, device)
    return randn(size, key=key, dtype=dtype, device=device)


def uniform(
    low: float = 0.0,
    high: float = 1.0,
    size: Size = (),
    *,
    key: KeyLike = None,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Tensor:
    """Uniform numbers in [low, high), by default float32."""
    clauses = {"low": low, "high": high}
    return create("uniform", size, dtype, device, clauses, [choose_key(key)])


def normal(
    mean: Operand = 0.0,
    std: Operand = 1.0,
    size: Size = (),
    *,
    key: KeyLike = None,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Tensor:
    """Normal numbers. `mean` and `std` may be tensors, which then give the shape."""
    if isinstance(mean, int | float) and isinstance(std, int | float):
        clauses = {"mean": mean, "std": std}
        return create("normal", size, dtype, device, clauses, [choose_key(key)])
    if not isinstance(size, tuple) or size:
        raise make_error("normal", "expects no size beside a tensor for mean or std")
    # The sum is only for its shape, type and device.
    like = apply("add", [mean, std], device=device)
    noise = randn_like(like, key=key, dtype=dtype)
    scaled = apply("mul", [noise, std], operand_dtype=noise.dtype)
    return apply("add", [scaled, mean], operand_dtype=noise.dtype)


def randint(
    low: int = 0,
    high: Any = None,
    size: Size | None = None,
    *,
    key: KeyLike = None,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Tensor:
    """Integers in [low, high), by default int64. `randint(high, size)` starts at 0."""
    if size is None:
        low, high, size = 0, low, high
    elif high is None:
        low, high = 0, low
    clauses = {"low": low, "high": high}
    return create(
        "randint", size, dtype, device, clauses, [choose_key(key)], default="i64"
    )


def randint_like(
    input: Operand,
    low: int = 0,
    high: int | None = None,
    *,
    key: KeyLike = None,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Tensor:
    """`randint` with the shape, and by default the type, of `input`."""
    size, dtype, device = _describe_like(input, dtype, device)
    return randint(low, high, size, key=key, dtype=dtype, device=device)


def bernoulli(
    input: Operand,
    p: float | None = None,
    *,
    key: KeyLike = None,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Tensor:
    """Ones with the probabilities in `input`, and by default in its type.

    If the probability `p` is given, `input` lends only its shape and type.
    """
    dtype = result_type(input) if dtype is None else dtype
    if p is not None:
        if not 0 <= p <= 1:
            raise make_error("bernoulli", f"expects p in [0, 1], but got {p}")
        size, _, device = _describe_like(input, dtype, device)
        input = create("full", size, None, device, {"fill_value": p})
    return apply("bernoulli", [input, choose_key(key)], dtype=dtype, device=device)


def dropout(
    input: Operand,
    p: float = 0.5,
    training: bool = True,
    *,
    key: KeyLike = None,
    device: DeviceLike = None,
) -> Tensor:
    """Zeroes each element with probability `p`, and scales the others to make up."""
    # Inference leaves the generator where it is.
    key = choose_key(key if training else 0)
    return apply("dropout", [input, key], {"p": p, "training": training}, device=device)


def categorical(
    input: Operand,
    num_samples: int = 1,
    *,
    key: KeyLike = None,
    index_dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Tensor:
    """Class indices drawn, with replacement, by the weights along the last axis."""
    operands, clauses = [input, choose_key(key)], {"num_samples": num_samples}
    return apply(
        "categorical", operands, clauses, index_dtype=index_dtype, device=device
    )
