"""Turns the measurements of suite `models` into Markdown tables and a chart."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from report import divide, format_number


@dataclass
class ModelResult:
    """One row's measurements. A side that failed has no seconds."""

    name: str
    workload: str
    goal: float
    is_training: bool
    tuff_seconds: float | None = None
    # Only where `tuff_seconds` is tuned.
    untuned_seconds: float | None = None
    graph_seconds: float | None = None
    eager_seconds: float | None = None
    compiled_seconds: float | None = None
    iree_seconds: float | None = None
    torch_layout: str | None = None
    launches: int | None = None
    transfers: int | None = None
    tuff_bytes: int | None = None
    torch_bytes: int | None = None
    # As shares of the norm of the result in f32.
    tuff_error: float | None = None
    torch_error: float | None = None
    # Why the row has failed, and why a peer has no time.
    failure: str | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def baseline_seconds(self) -> float | None:
        return self.graph_seconds or self.eager_seconds

    @property
    def ratio(self) -> float | None:
        """How many times as fast as PyTorch Tuff is."""
        return divide(self.baseline_seconds, self.tuff_seconds)


def format_markdown(
    head: Sequence[str], rows: Iterable[Sequence[str]], texts: int = 1
) -> str:
    """The first columns hold text, and the others numbers."""
    rule = ["---"] * texts + ["--:"] * (len(head) - texts)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (head, rule, *rows))


def _get_cells(result: ModelResult) -> dict[str, str]:
    def microseconds(seconds: float | None) -> str:
        return format_number(seconds, 1e6, ".0f")

    return {
        "Row": result.name,
        "Work": result.workload,
        "PyTorch's layout": result.torch_layout or "-",
        "Tuff µs": microseconds(result.tuff_seconds),
        "CUDA graph µs": microseconds(result.graph_seconds),
        "Ratio": format_number(result.ratio, 1, ".2f"),
        "Goal": f"{result.goal:.2f}",
        "Untuned µs": microseconds(result.untuned_seconds),
        "Eager µs": microseconds(result.eager_seconds),
        "torch.compile µs": microseconds(result.compiled_seconds),
        "IREE µs": microseconds(result.iree_seconds),
        "Launches": format_number(result.launches, 1, "d"),
        "Transfers": format_number(result.transfers, 1, "d"),
        "Tuff MB": format_number(result.tuff_bytes, 1e-6, ".1f"),
        "PyTorch MB": format_number(result.torch_bytes, 1e-6, ".1f"),
        "Tuff's error": format_number(result.tuff_error, 1, ".1e"),
        "PyTorch's error": format_number(result.torch_error, 1, ".1e"),
    }


def format_table(results: Sequence[ModelResult]) -> str:
    rows = list(map(_get_cells, results))
    head = [
        title
        for title in rows[0]
        if title not in ("Untuned µs", "IREE µs") or any(r[title] != "-" for r in rows)
    ]
    table = format_markdown(head, ([row[title] for title in head] for row in rows), 3)
    ratios = [result.ratio or 0.0 for result in results if result.is_training]
    if ratios and all(ratios):
        mean = statistics.geometric_mean(ratios)
        table += f"\n\nGeometric mean of the training steps' ratios: {mean:.2f}"
    return f"### Suite `models`\n\n{table}"


def format_profile(name: str, launches: Iterable[tuple[str, str, float]]) -> str:
    """Takes each launch's kernel, location and seconds. The slowest kernel comes first."""
    kernels: dict[str, tuple[str, list[float]]] = {}
    for kernel, location, seconds in launches:
        kernels.setdefault(kernel, (Path(location).name, []))[1].append(seconds)
    total = sum(sum(times) for _, times in kernels.values())
    rows = [
        [
            k,
            place,
            str(len(times)),
            f"{sum(times) * 1e6:.1f}",
            f"{sum(times) / total:.1%}",
        ]
        for k, (place, times) in sorted(kernels.items(), key=lambda e: -sum(e[1][1]))
    ]
    head = ["Kernel", "Source", "Launches", "µs in all", "Share"]
    return f"### Kernels of {name}\n\n{format_markdown(head, rows, 2)}"


def draw_chart(results: Sequence[ModelResult], title: str, path: Path) -> None:
    """Draws each side's speed over that of the baseline. It needs matplotlib."""
    from matplotlib.figure import Figure

    sides = {
        "Tuff": [result.tuff_seconds for result in results],
        "PyTorch, eager": [result.eager_seconds for result in results],
        "torch.compile": [result.compiled_seconds for result in results],
        "IREE": [result.iree_seconds for result in results],
    }
    sides = {label: times for label, times in sides.items() if any(times)}
    figure = Figure((8, 1.5 + 0.55 * len(results)), layout="constrained")
    axes = figure.subplots()
    height = 0.8 / max(len(sides), 1)
    places = range(len(results))
    for number, (label, times) in enumerate(sides.items()):
        pairs = zip(results, times, strict=True)
        speeds = [divide(r.baseline_seconds, seconds) or 0 for r, seconds in pairs]
        middles = [place - 0.4 + (number + 0.5) * height for place in places]
        bars = axes.barh(middles, speeds, height, label=label)
        labels = [f"{speed:.2f}" if speed else "" for speed in speeds]
        axes.bar_label(bars, labels, padding=2, fontsize=7)
    goals = [result.goal for result in results]
    axes.scatter(goals, places, 300, "black", marker="|", label="Goal")
    axes.axvline(1, color="gray", linewidth=0.8)
    axes.set_yticks(places, [result.name for result in results])
    axes.invert_yaxis()
    axes.set(title=title, xlabel="Speed, where PyTorch with CUDA graphs has 1")
    figure.legend(loc="outside lower center", ncols=5, frameon=False)
    figure.savefig(path, dpi=120)
