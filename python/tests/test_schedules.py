"""Compares the scan, sort and scatter schedules with NumPy.

Small pinned tiles make short lines take every path that long ones do. A case
depends only on its number, and TUFF_SWEEP_SCALE=N draws N times as many.
"""

import numpy as np
import pytest

import tuff
from dice import SCALE
from op_calls import TARGETS

ELEMENTS = {
    "float32": "f32",
    "int64": "i64",
    "float16": "f16",
    "uint8": "ui8",
    "float64": "f64",
    "int32": "i32",
    "uint64": "ui64",
    "int8": "i8",
    "uint32": "ui32",
    "int16": "i16",
    "uint16": "ui16",
    "bool": "i1",
}

pytestmark = pytest.mark.parametrize("target", TARGETS)


def get_type(array):
    extents = "".join(f"{extent}x" for extent in array.shape)
    return f"tensor<{extents}{ELEMENTS[array.dtype.name]}>"


def run(op, operands, clauses, like, target, schedule=None):
    """Runs one op, whose results have the types of the arrays in `like`."""
    if operands[0].dtype == np.float64 and target == "portable":
        pytest.skip("the portable target has no f64")
    names = [f"%a{place}" for place in range(len(operands))]
    types = [get_type(operand) for operand in operands]
    results = ", ".join(f"%r{place}" for place in range(len(like)))
    result_types = ", ".join(map(get_type, like))
    pinned = f"{{tuff.schedule = #tuff.schedule<{schedule}>}}" if schedule else ""
    text = f"""
      func.func @main({", ".join(map("{}: {}".format, names, types))})
          -> ({result_types}) {{
        {results} = tuff.{op} {", ".join(names)} {clauses} {pinned}
            : ({", ".join(types)}) -> ({result_types})
        return {results} : {result_types}
      }}"""
    print(text)
    found = tuff.compile(text, target=target)(*operands)
    return [np.asarray(array) for array in (found if len(like) > 1 else [found])]


def check(op, operands, clauses, expected, target, schedule=None):
    found = run(op, operands, clauses, expected, target, schedule)
    for actual, wanted in zip(found, expected, strict=True):
        np.testing.assert_array_equal(actual, wanted, strict=True)
    return found


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def get_dtype(number, has_bool=True):
    names = list(ELEMENTS)[: None if has_bool else -1]
    return np.dtype(names[number % len(names)])


def draw_shape(rng):
    """Returns a shape and an axis of it."""
    before = pick(rng, [(), (1,), (3,), (37,), (2, 3)])
    after = pick(rng, [(), (), (), (3,), (8,), (5, 4)])
    length = pick(rng, [1, 2, 7, 32, 33, 100, 129, 256, 301])
    return (*before, length, *after), len(before)


def draw_keys(rng, shape, dtype):
    """Returns values with many ties, and with the extremes of their type."""
    if dtype.kind == "b":
        return rng.random(shape) < 0.5
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        special = [0.0, -0.0, np.inf, -np.inf, np.nan, -np.nan, limits.max, limits.min]
        pool = np.concatenate([rng.normal(size=40), special]).astype(dtype)
    else:
        limits = np.iinfo(dtype)
        pool = rng.integers(limits.min, limits.max, 48, dtype)
        pool[:5] = [limits.min, limits.max, 0, 1, 2]
    return rng.choice(pool, shape)


def draw_terms(rng, shape, dtype, is_product):
    """Returns values whose sums or products do not depend on their order."""
    if dtype.kind == "f":
        return rng.choice([-1, 1] if is_product else [-2, -1, 0, 1, 2], shape).astype(
            dtype
        )
    keys = draw_keys(rng, shape, dtype)
    return keys | 1 if is_product and dtype.kind != "b" else keys


def draw_scan_schedule(rng):
    team = pick(rng, [1, 2, 8, 32])
    return (
        f"scan, team = {team}, workgroup = {team * pick(rng, [1, 2, 4])}, "
        f"vector = {pick(rng, [1, 2, 4])}, unroll = {pick(rng, [1, 2, 3])}, "
        f"split = {pick(rng, [1, 2, 5, 64])}"
    )


def draw_sort_parameters(rng):
    team = pick(rng, [4, 16, 32])
    return (
        f"team = {team}, workgroup = {team * pick(rng, [1, 2])}, "
        f"items = {pick(rng, [1, 3, 4, 7])}, merge_items = {pick(rng, [1, 2, 3])}"
    )


def find_running_extremes(x, axis, is_maximum):
    """Returns what cummax or cummin does: the last of equals, or the last NaN."""
    values = (np.maximum if is_maximum else np.minimum).accumulate(x, axis)
    positions = np.indices(x.shape)[axis]
    wins = (x == values) | (x != x)
    positions = np.maximum.accumulate(np.where(wins, positions, 0), axis)
    return np.take_along_axis(x, positions, axis), positions


def find_order(x, axis, descending):
    if not descending:
        return np.argsort(x, axis, kind="stable")
    backward = np.argsort(np.flip(x, axis), axis, kind="stable")
    return x.shape[axis] - 1 - np.flip(backward, axis)


def check_sort(x, axis, descending, k, target, schedule=None, index_dtype=np.int64):
    order = find_order(x, axis, descending).take(range(k or x.shape[axis]), axis)
    expected = [np.take_along_axis(x, order, axis), order.astype(index_dtype)]
    flag = str(descending).lower()
    clauses = f"dim = {axis} " + (f"k = {k} largest" if k else "descending")
    op = "topk" if k else "sort"
    values, _ = check(op, [x], f"{clauses} = {flag}", expected, target, schedule)
    # An f16 passes through f32, which need not keep the bits of a NaN.
    kept = ~np.isnan(values) if x.dtype == np.float16 else ...
    assert values[kept].tobytes() == expected[0][kept].tobytes()


REDUCTIONS = {
    "sum": np.add,
    "prod": np.multiply,
    "amax": np.maximum,
    "amin": np.minimum,
}


def scatter(x, axis, index, source, reduce):
    """Returns what scatter_reduce does."""
    result = x.copy()
    origins = list(np.indices(index.shape))
    updates = source[tuple(origins)]
    origins[axis] = index
    if reduce == "assign":
        result[tuple(origins)] = updates
    else:
        with np.errstate(invalid="ignore"):
            REDUCTIONS[reduce].at(result, tuple(origins), updates)
    return result


def draw_updates(rng, shape, dtype, reduce):
    if reduce in ("sum", "prod"):
        return draw_terms(rng, shape, dtype, reduce == "prod")
    return draw_keys(rng, shape, dtype)


@pytest.mark.parametrize("number", range(11 * SCALE))
def test_running_sums_and_products(number, target):
    rng = np.random.default_rng([1, number])
    shape, axis = draw_shape(rng)
    op = pick(rng, ["cumsum", "cumsum", "cumprod"])
    x = draw_terms(rng, shape, get_dtype(number, has_bool=False), op == "cumprod")
    expected = getattr(np, op)(x, axis, dtype=x.dtype)
    check(op, [x], f"dim = {axis}", [expected], target, draw_scan_schedule(rng))


@pytest.mark.parametrize("number", range(12 * SCALE))
def test_running_extremes(number, target):
    rng = np.random.default_rng([2, number])
    shape, axis = draw_shape(rng)
    op = pick(rng, ["cummax", "cummin"])
    x = draw_keys(rng, shape, get_dtype(number))
    values, positions = find_running_extremes(x, axis, op == "cummax")
    expected = [values, positions.astype(pick(rng, [np.int32, np.int64]))]
    check(op, [x], f"dim = {axis}", expected, target, draw_scan_schedule(rng))


@pytest.mark.parametrize("number", range(12 * SCALE))
@pytest.mark.parametrize("op", ["sort", "topk"])
def test_sorts(op, number, target):
    rng = np.random.default_rng([3, op == "topk", number])
    shape, axis = draw_shape(rng)
    x = draw_keys(rng, shape, get_dtype(number))
    k = min(shape[axis], pick(rng, [1, 3, 8, 20, 90])) if op == "topk" else None
    schedule = f"sort, {draw_sort_parameters(rng)}"
    index_dtype = pick(rng, [np.int32, np.int64])
    check_sort(x, axis, pick(rng, [False, True]), k, target, schedule, index_dtype)


@pytest.mark.parametrize("number", range(12 * SCALE))
def test_scatter_reduce(number, target):
    rng = np.random.default_rng([4, number])
    shape, axis = draw_shape(rng)
    reduce = pick(rng, ["assign", *REDUCTIONS])
    extents = [pick(rng, [extent, (extent + 1) // 2]) for extent in shape]
    extents[axis] = pick(rng, [1, 9, 70])
    index_dtype = pick(rng, [np.int32, np.int64])
    index = rng.integers(-shape[axis], shape[axis], extents, index_dtype)
    x = draw_updates(rng, shape, get_dtype(number), reduce)
    larger = [extent + rng.integers(2) for extent in extents]
    source = draw_updates(rng, larger, x.dtype, reduce)
    check(
        "scatter_reduce",
        [x, index, source],
        f'dim = {axis} reduce = "{reduce}"',
        [scatter(x, axis, index, source, reduce)],
        target,
        f"scatter, {draw_sort_parameters(rng)}",
    )


@pytest.mark.parametrize("number", range(12 * SCALE))
def test_index_reduce(number, target):
    rng = np.random.default_rng([5, number])
    shape, axis = draw_shape(rng)
    reduce = pick(rng, ["assign", *REDUCTIONS])
    index = rng.integers(-shape[axis], shape[axis], pick(rng, [1, 9, 70]))
    x = draw_updates(rng, shape, get_dtype(number), reduce)
    extents = (*shape[:axis], index.size, *shape[axis + 1 :])
    source = draw_updates(rng, extents, x.dtype, reduce)
    spread = index[np.indices(extents)[axis]]
    check(
        "index_reduce",
        [x, index, source],
        f'dim = {axis} reduce = "{reduce}"',
        [scatter(x, axis, spread, source, reduce)],
        target,
        f"scatter, {draw_sort_parameters(rng)}, "
        f"vector = {pick(rng, [1, 4])}, unroll = {pick(rng, [1, 3])}",
    )


@pytest.mark.parametrize(
    ("shape", "axis"), [((1_000_003,), 0), ((300, 4096), 1), ((70_001, 12), 0)]
)
def test_long_scans(shape, axis, target):
    x = draw_terms(np.random.default_rng(6), shape, np.dtype("float32"), False)
    check("cumsum", [x], f"dim = {axis}", [np.cumsum(x, axis)], target)


def test_halves_accumulate_in_f32(target):
    x = np.ones(5000, np.float16)
    check("cumsum", [x], "dim = 0", [np.arange(1, 5001).astype(np.float16)], target)


@pytest.mark.parametrize(
    ("shape", "k"), [((20_011,), None), ((70, 4096), None), ((300_007,), 64)]
)
def test_long_sorts(shape, k, target):
    x = np.random.default_rng(7).normal(size=shape).astype(np.float32)
    check_sort(x, len(shape) - 1, k is not None, k, target)


def test_sort_keeps_subnormals_and_payloads_apart(target):
    bits = [0x7FC00005, 3, 0x80000002, 0xFFC00001, 0x80000000, 1, 0, 0x7FC00002]
    check_sort(np.array(bits, np.uint32).view(np.float32), 0, False, None, target)


def test_one_index_many_times(target):
    index = np.ones(100_000, np.int32)
    operands = [np.zeros(3, np.int32), index, index]
    expected = np.array([0, index.size, 0], np.int32)
    check("index_reduce", operands, 'dim = 0 reduce = "sum"', [expected], target)


@pytest.mark.parametrize("op", ["scatter_reduce", "index_reduce"])
def test_no_indices(op, target):
    x = np.arange(5, dtype=np.float32)
    operands = [x, np.zeros(0, np.int64), x[:0]]
    check(op, operands, 'dim = 0 reduce = "sum"', [x], target)


@pytest.mark.parametrize("op", ["scatter_reduce", "index_reduce"])
@pytest.mark.parametrize("bad", [5, -6, 2**32 + 1])
def test_index_out_of_range(op, bad, target):
    x = np.zeros(5, np.float32)
    operands = [x, np.array([0, 4, bad, -5, 2]), x]
    with pytest.raises(tuff.Error, match="out of range"):
        run(op, operands, 'dim = 0 reduce = "sum"', [x], target)
