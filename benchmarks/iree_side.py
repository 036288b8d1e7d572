"""Runs rows on IREE's Vulkan back end, as a second peer.

As a command, it compiles the rows into a folder, which needs the package
iree-base-compiler and no GPU. `run.py --iree=FOLDER` and `models.py --iree=FOLDER` then
need only iree-base-runtime. Rows come through IREE's PyTorch importer, channels first.
"""

import argparse
import importlib
import re
import statistics
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch.fx.experimental.proxy_tensor import make_fx

from harness import describe_failure
from rows import Operand, Row
from torch_side import compute_expected
from tuff_side import compare
from workloads import Workloads

# A second module runs each dispatch so many times. The difference between the two
# leaves out the cost of a call.
_REPEATS = 9
_SUITES = ("contraction", "conv_transpose")
_OUT_OF_PLACE = {
    torch.ops.aten.add_.Tensor: torch.ops.aten.add.Tensor,
    torch.ops.aten.hardtanh_.default: torch.ops.aten.hardtanh.default,
    torch.ops.aten.relu_.default: torch.ops.aten.relu.default,
}


def _get_path(folder: Path, row: Row, repeats: int) -> Path:
    return folder / f"{row.name}.{repeats}.vmfb"


def adapt_model(
    name: str, model: torch.nn.Module, inputs: Sequence[torch.Tensor]
) -> tuple[Row, list[torch.Tensor]] | None:
    """Returns a network from one image to one result as a row, and that row's inputs.

    The weights are among those.
    """
    if model.training or len(inputs) != 1 or inputs[0].dim() != 4:
        return None
    weights = {k: x for k, x in model.state_dict().items() if x.is_floating_point()}

    def peer(x: torch.Tensor, *values: torch.Tensor) -> Any:
        given = dict(zip(weights, values, strict=True))
        return torch.func.functional_call(model, given, (x,))

    tensors = [*inputs, *weights.values()]
    operands = [Operand(tuple(x.shape), x.dtype) for x in tensors]
    return Row(name, "", "", operands, [], peer), tensors


def _list_rows(pattern: str, smoke: bool) -> Iterator[Row]:
    # It needs torchvision, which run.py does without.
    from model_rows import list_rows

    tables = (t for t in Workloads(smoke).tables if t.suite in _SUITES)
    for row in (row for table in tables for row in table.rows):
        is_plain = row.precision == "highest" and not row.prepare and not row.extra
        if is_plain and len(row.outputs) == 1 and re.search(pattern, row.name):
            yield row
    for model in list_rows(smoke):
        if re.search(pattern, model.name) and (
            adapted := adapt_model(model.name, *model.build())
        ):
            yield adapted[0]


def _import_row(row: Row) -> str:
    importer = importlib.import_module("iree.compiler.extras.fx_importer").FxImporter()
    stored = [torch.empty(operand.shape, dtype=operand.dtype) for operand in row.inputs]
    inputs = [torch.empty(x.shape, dtype=x.dtype) for x in row.to_peer(stored)]

    def forward(*tensors: torch.Tensor) -> Any:
        return [row.peer(*tensors)]

    graph = make_fx(forward, tracing_mode="fake", pre_dispatch=True)(*inputs)
    # The importer takes no op that changes its operand, and no row needs one to.
    for node in graph.graph.nodes:
        node.target = _OUT_OF_PLACE.get(node.target, node.target)
    importer.import_stateless_graph(graph.graph, func_name="main")
    return str(importer.module)


def compile_row(row: Row, folder: Path, target: str) -> None:
    compiler = importlib.import_module("iree.compiler")
    source = _import_row(row)
    for repeats in (1, _REPEATS):
        flags = [
            "--iree-hal-target-device=vulkan",
            f"--iree-vulkan-target={target}",
            "--iree-opt-level=O3",
            f"--iree-hal-benchmark-dispatch-repeat-count={repeats}",
        ]
        module = compiler.compile_str(source, input_type="torch", extra_args=flags)
        _get_path(folder, row, repeats).write_bytes(module)


class Iree:
    def __init__(self, folder: Path):
        self._folder = folder
        self._runtime: Any = importlib.import_module("iree.runtime")
        self._config = self._runtime.Config("vulkan")

    def can_run(self, row: Row) -> bool:
        return _get_path(self._folder, row, _REPEATS).is_file()

    def _download(self, array: Any) -> torch.Tensor:
        """The array's own `to_host` imports memory that is not aligned for Vulkan."""
        runtime, device = self._runtime, self._config.device
        source = array._buffer_view.get_buffer()
        kind, use = runtime.MemoryType, runtime.BufferUsage
        staging = device.allocator.allocate_buffer(
            memory_type=int(kind.HOST_LOCAL | kind.DEVICE_VISIBLE),
            allowed_usage=int(use.TRANSFER_TARGET | use.MAPPING_SCOPED),
            allocation_size=source.byte_length(),
        )
        semaphore = device.create_semaphore(0)
        start, end = (runtime.HalFence.create_at(semaphore, n) for n in (0, 1))
        device.queue_copy(source, staging, wait_semaphores=start, signal_semaphores=end)
        end.wait()
        return torch.tensor(staging.map().asarray(array.shape, array.dtype))

    def time(self, row: Row, inputs: Sequence[torch.Tensor]) -> float:
        """Returns the seconds of one call, once its result is found right."""
        arguments = [
            self._runtime.asdevicearray(
                self._config.device, x.contiguous().cpu().numpy()
            )
            for x in row.to_peer(inputs)
        ]
        medians = []
        for repeats in (1, _REPEATS):
            file = _get_path(self._folder, row, repeats).read_bytes()
            module = self._runtime.VmModule.copy_buffer(self._config.vm_instance, file)
            function = self._runtime.load_vm_module(module, self._config).main
            result = function(*arguments)
            if repeats == 1:
                actual = row.to_stored(self._download(result))
                expected = compute_expected(row, inputs)[0]
                # Only to rule out wrong results: IREE may keep its sums in f16.
                compare(0, actual, expected, 0.05 * float(expected.abs().max()))
            times: list[float] = []
            while len(times) < 7 and sum(times) < 0.3:
                start = time.perf_counter()
                function(*arguments)
                times.append(time.perf_counter() - start)
            medians.append(statistics.median(times))
        return (medians[1] - medians[0]) / (_REPEATS - 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("--target", default="ampere", help="IREE's name for the GPU")
    parser.add_argument("--rows", metavar="PATTERN", default="")
    parser.add_argument("--smoke", action="store_true", help="use tiny shapes")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for row in _list_rows(arguments.rows, arguments.smoke):
        try:
            compile_row(row, arguments.folder, arguments.target)
            print(f"{row.name}: compiled", flush=True)
        except Exception as error:
            cause = re.search("error: .*", str(error))
            print(f"{row.name}: {cause[0] if cause else describe_failure(error)}"[:200])


if __name__ == "__main__":
    main()
