"""One op applied to arrays: written as a program, run, and compared."""

import json
from dataclasses import dataclass, field

import numpy as np

import tuff

TARGETS = ["native", "portable"]
CONV_SCHEDULES = ["direct", "col2im", "phases"]

ELEMENT_TYPES = {"float32": "f32", "float16": "f16", "int32": "i32", "int64": "i64"}


def tensor_type(array):
    extents = "".join(f"{extent}x" for extent in array.shape)
    return f"tensor<{extents}{ELEMENT_TYPES[array.dtype.name]}>"


@dataclass
class Call:
    """An op, its operands and its clauses. A constant's one clause is `value`."""

    op: str
    inputs: list
    clauses: dict = field(default_factory=dict)
    schedule: str | None = None
    # The type of a cast's result or of indices, and the shape of a reshape.
    result_dtype: type | None = None
    result_shape: tuple | None = None

    def program(self, results):
        """Returns a function of this op whose results are typed as `results`."""
        names = [f"%x{number}" for number in range(len(self.inputs))]
        types = [tensor_type(array) for array in self.inputs]
        arguments = ", ".join(map(": ".join, zip(names, types, strict=True)))
        result_names = ", ".join(f"%y{number}" for number in range(len(results)))
        result_types = ", ".join(map(tensor_type, results))

        if self.op == "constant":
            data = self.clauses["value"].tobytes().hex()
            body = f'dense<"0x{data}">' if data else "dense<>"
            body += f" : {result_types}"
        else:
            words = [", ".join(names)]
            words += [f"{name} = {json.dumps(v)}" for name, v in self.clauses.items()]
            if self.schedule:
                words.append(f"{{tuff.schedule = #tuff.schedule<{self.schedule}>}}")
            body = f"{' '.join(words)} : ({', '.join(types)}) -> ({result_types})"
        return (
            f"func.func @main({arguments}) -> ({result_types}) {{\n"
            f"  {result_names} = tuff.{self.op} {body}\n"
            f"  return {result_names} : {result_types}\n"
            "}\n"
        )

    def run(self, like, **options):
        """Returns the op's results, which have the shapes and types of `like`."""
        results = tuff.compile(self.program(like), **options)(*self.inputs)
        if not isinstance(results, tuple):
            results = (results,)
        return [np.asarray(result) for result in results]

    def check(self, expected, allowed, **options):
        """Runs the op, and asserts that no element is off by more than allowed.

        `allowed` bounds the first result; a second one holds indices.
        """
        actual = self.run(expected, **options)
        context = f"\n{self.program(expected)}with {options}"
        assert_close(actual[0], expected[0], allowed, context)
        for got, wanted in zip(actual[1:], expected[1:], strict=True):
            assert_close(got, wanted, 0, context)


def assert_close(actual, expected, allowed, context=""):
    """Asserts |actual - expected| <= allowed; NaN, inf and integers must match."""
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype), context
    good = actual == expected
    if expected.dtype.kind == "f":
        with np.errstate(invalid="ignore"):
            error = np.abs(actual.astype(np.float64) - expected)
            good |= np.isfinite(error) & (error <= allowed)
        good |= np.isnan(actual) & np.isnan(expected)
    if not good.all():
        index = tuple(np.argwhere(~good)[0].tolist())
        raise AssertionError(
            f"{np.count_nonzero(~good)} of {good.size} elements differ; {index} is "
            f"{actual[index]!r}, expected {expected[index]!r}{context}"
        )


def count_windows(extents, clauses):
    """Returns a pooling op's output extents for the input's spatial `extents`."""
    counts = []
    for extent, (kernel, stride, padding, padding_end, dilation) in zip(
        extents, window_axes(clauses), strict=True
    ):
        room = extent + padding + padding_end - dilation * (kernel - 1) - 1
        if clauses.get("ceil_mode"):
            last = -(-room // stride)
            last -= last * stride >= extent + padding
        else:
            last = room // stride
        counts.append(last + 1)
    return counts


def window_axes(clauses):
    """Returns (kernel, stride, padding, padding_end, dilation) for each axis."""
    kernel = clauses["kernel_size"]
    stride = clauses.get("stride", kernel)
    padding = clauses.get("padding", [0] * len(kernel))
    padding_end = clauses.get("padding_end", padding)
    dilation = clauses.get("dilation", [1] * len(kernel))
    return list(zip(kernel, stride, padding, padding_end, dilation, strict=True))
