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

    @property
    def ratio(self) -> float | None:
        """How many times as fast as PyTorch Tuff is."""
        if self.tuff_seconds and self.torch_seconds:
            return self.torch_seconds / self.tuff_seconds
        return None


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
        _format(seconds and copy.necessary_bytes / seconds, 1e-9, ".0f")
        for seconds in (copy.tuff_seconds, copy.torch_seconds)
    )
    return (
        f"Copy ceiling, read plus written: {_format(get_ceiling(copy), 1e-9, '.0f')} "
        f"GB/s (Tuff {tuff}, PyTorch {torch})."
    )


def format_table(title: str, results: Sequence[Result], ceiling: float | None) -> str:
    has_flops = any(result.flops for result in results)
    head = ["Row", "Inputs", "Tuff µs", "PyTorch µs", "Its layout", "Ratio"]
    head += ["GB/s", "Of copy"] + ["TFLOP/s"] * has_flops
    lines = [head, ["---", "---", "--:", "--:", "---"] + ["--:"] * (len(head) - 5)]
    for result in results:
        seconds = result.tuff_seconds
        bandwidth = seconds and result.necessary_bytes / seconds
        cells = [
            result.name + " †" * result.extra,
            result.workload,
            _format(seconds, 1e6, ".1f"),
            _format(result.torch_seconds, 1e6, ".1f"),
            result.torch_layout or "-",
            _format(result.ratio, 1, ".2f"),
            _format(bandwidth, 1e-9, ".0f"),
            _format(bandwidth and ceiling and bandwidth / ceiling, 1, ".0%"),
            _format(seconds and result.flops / seconds, 1e-12, ".1f"),
        ]
        lines.append(cells[: len(head)])
    count = sum(not result.extra for result in results)
    mean = _format(get_geometric_mean(results), 1, ".2f")
    return "\n".join(
        [
            f"### {title}\n",
            *(f"| {' | '.join(cells)} |" for cells in lines),
            f"\nGeometric mean of the ratios, over the {count} rows without †: {mean}",
        ]
    )


def _format(value: float | None, scale: float, style: str) -> str:
    return "-" if value is None else format(value * scale, style)
