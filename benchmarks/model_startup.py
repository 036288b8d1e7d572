"""Times ResNet-50 from `tuff.from_torch` to its first result, on two cores.

Each case is a process of its own, which is this file as a command.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tuff
from model_report import format_markdown
from model_rows import list_rows

# The seconds that have passed, and those of all threads on the CPU.
type Times = dict[str, tuple[float, float]]

# Each case's folder of modules. All share the pipeline cache, which the first fills.
_CASES = {
    "Cold": "first",
    "Cold, but for the driver's compile": "second",
    "From the cache": "second",
}


def measure_startup(smoke: bool) -> dict[str, Times]:
    cases = {}
    with tempfile.TemporaryDirectory() as folder:
        for case, modules in _CASES.items():
            settings = {
                "TUFF_CACHE_DIR": str(Path(folder, modules)),
                "TUFF_PIPELINE_CACHE": str(Path(folder, "pipelines")),
                "TUFF_TUNING": "",
                # The drivers have caches of their own.
                "__GL_SHADER_DISK_CACHE": "0",
                "MESA_SHADER_CACHE_DISABLE": "true",
            }
            done = subprocess.run(
                [sys.executable, __file__, *["--smoke"] * smoke],
                env=os.environ | settings,
                capture_output=True,
                text=True,
                check=False,
            )
            if done.returncode:
                raise RuntimeError(done.stderr.strip().rpartition("\n")[2])
            cases[case] = json.loads(done.stdout.splitlines()[-1])
    return cases


def format_startup(cases: dict[str, Times]) -> str:
    rows = []
    for case, times in cases.items():
        elapsed, cpu = zip(*times.values(), strict=True)
        rows.append([case, *(f"{x:.1f}" for x in (*elapsed, sum(elapsed), sum(cpu)))])
    head = ["Case", "Import s", "First call s", "In all s", "CPU s"]
    return f"### ResNet-50 to its first result\n\n{format_markdown(head, rows)}"


def _read_clocks() -> tuple[float, float]:
    return time.perf_counter(), time.process_time()


def main() -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    model, inputs = list_rows("--smoke" in sys.argv)[0].build()
    start = _read_clocks()
    imported = tuff.from_torch(model, inputs, freeze=True)
    middle = _read_clocks()
    imported(*inputs).numpy()
    end = _read_clocks()
    spans = {"import": (start, middle), "first_call": (middle, end)}
    print(json.dumps({k: (b[0] - a[0], b[1] - a[1]) for k, (a, b) in spans.items()}))


if __name__ == "__main__":
    main()
