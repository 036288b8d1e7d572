"""Turns measurements into Markdown tables."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass
class Result:
    """One row's measurements. A side that failed has no seconds."""

    name: str
    workload: str
    extra: bool
    necessary_bytes: int
    flops: int
    tuff_seconds: float | None = None
    torch_seconds: float | None = None
    torch_layout: str | None = None
    error: str | None = None
    # Only where `tuff_seconds` is tuned.
    untuned_seconds: float | None = None
    iree_seconds: float | None = None
    iree_error: str | None = None
    # Only for a row of several ops.
    launches: int | None = None
    dynamic_seconds: float | None = None
    compiled_seconds: float | None = None
    compiled_error: str | None = None

    @property
    def ratio(self) -> float | None:
        """How many times as fast as PyTorch Tuff is."""
        return divide(self.torch_seconds, self.tuff_seconds)


def get_ceiling(copy: Result) -> float | None:
    """Returns the bytes per second of the faster copy."""
    times = [seconds for seconds in (copy.tuff_seconds, copy.torch_seconds) if seconds]
    return copy.necessary_bytes / min(times) if times else None


def get_geometric_mean(results: Sequence[Result]) -> float | None:
    """Returns the mean ratio of a suite's own rows, unless one of them failed."""
    ratios = [result.ratio or 0.0 for result in results if not result.extra]
    return statistics.geometric_mean(ratios) if ratios and all(ratios) else None


def format_ceiling(copy: Result) -> str:
    tuff, torch = (
        format_number(seconds and copy.necessary_bytes / seconds, 1e-9, ".0f")
        for seconds in (copy.tuff_seconds, copy.torch_seconds)
    )
    return (
        f"Copy ceiling, read plus written: {format_number(get_ceiling(copy), 1e-9, '.0f')} "
        f"GB/s (Tuff {tuff}, PyTorch {torch})."
    )


def divide(first: float | None, second: float | None) -> float | None:
    return first / second if first and second else None


def _format_fusion(result: Result) -> list[str]:
    return [
        format_number(result.launches, 1, "d"),
        format_number(result.compiled_seconds, 1e6, ".1f"),
        format_number(divide(result.compiled_seconds, result.tuff_seconds), 1, ".2f"),
        format_number(result.dynamic_seconds, 1e6, ".1f"),
        format_number(divide(result.dynamic_seconds, result.tuff_seconds), 1, ".2f"),
    ]


def _format_heuristic(results: Sequence[Result]) -> str:
    shares = [divide(each.tuff_seconds, each.untuned_seconds) for each in results]
    mean = statistics.geometric_mean([share for share in shares if share] or [1])
    return f"The heuristic reaches {mean:.0%} of the tuned speed, over all rows."


def format_table(title: str, results: Sequence[Result], ceiling: float | None) -> str:
    has_flops = any(result.flops for result in results)
    is_fused = any(result.launches or result.compiled_seconds for result in results)
    head = ["Row", "Inputs", "Tuff µs", "PyTorch µs", "Its layout", "Ratio"]
    head += ["GB/s", "Of copy"] + ["TFLOP/s"] * has_flops
    is_tuned = any(result.untuned_seconds for result in results)
    has_iree = any(result.iree_seconds for result in results)
    head += ["Untuned µs"] * is_tuned + ["IREE µs", "Ratio to IREE"] * has_iree
    if is_fused:
        head += ["Launches", "torch.compile µs", "Ratio to it"]
        head += ["Dynamic µs", "Over static"]
    lines = [head, ["---", "---", "--:", "--:", "---"] + ["--:"] * (len(head) - 5)]
    for result in results:
        seconds = result.tuff_seconds
        bandwidth = seconds and result.necessary_bytes / seconds
        cells = [
            result.name + " †" * result.extra,
            result.workload,
            format_number(seconds, 1e6, ".1f"),
            format_number(result.torch_seconds, 1e6, ".1f"),
            result.torch_layout or "-",
            format_number(result.ratio, 1, ".2f"),
            format_number(bandwidth, 1e-9, ".0f"),
            format_number(bandwidth and ceiling and bandwidth / ceiling, 1, ".0%"),
        ]
        if has_flops:
            cells.append(
                format_number(seconds and result.flops / seconds, 1e-12, ".1f")
            )
        cells += [format_number(result.untuned_seconds, 1e6, ".1f")] * is_tuned
        if has_iree:
            cells.append(format_number(result.iree_seconds, 1e6, ".1f"))
            cells.append(format_number(divide(result.iree_seconds, seconds), 1, ".2f"))
        lines.append(cells + _format_fusion(result) * is_fused)
    count = sum(not result.extra for result in results)
    mean = format_number(get_geometric_mean(results), 1, ".2f")
    return "\n".join(
        [
            f"### {title}\n",
            *(f"| {' | '.join(cells)} |" for cells in lines),
            f"\nGeometric mean of the ratios, over the {count} rows without †: {mean}",
            *[_format_heuristic(results)] * is_tuned,
        ]
    )


def format_number(value: float | None, scale: float, style: str) -> str:
    return "-" if value is None else format(value * scale, style)
