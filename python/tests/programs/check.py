"""Runs programs fused, unfused and on the reference, and compares the results."""

import re
import subprocess
from dataclasses import dataclass

import numpy as np
import torch

import tuff
from programs.ir import DTYPES, FLOATS, get_raw
from programs.model import LAYERS, Model, Unfit, get_excess


@dataclass
class Fault:
    # "reference", "fused", "unfused" or "rewritten".
    leg: str
    # "error" or "mismatch".
    kind: str
    detail: str

    @property
    def signature(self):
        """What a smaller program must share, to count as failing in the same way."""
        cause = re.sub(r"^\S*:\d+:\d+: |\d+|tensor<.*", "", self.detail)
        return self.leg, self.kind, cause[:40] if self.kind == "error" else ""

    def __str__(self):
        return f"{self.leg}: {self.detail}"


def to_array(tensor, element):
    if element == "bf16":
        return get_raw(tensor, element).view(tuff.bfloat16).reshape(tuple(tensor.shape))
    return tensor.to(DTYPES[element]).numpy().copy()


def _call(module, name, program, call):
    arguments = program.function.arguments
    results = module(
        *(to_array(a.data[call], a.element) for a in arguments), function=name
    )
    results = results if isinstance(results, tuple) else (results,)
    tensors = [torch.from_numpy(np.array(result)) for result in results]
    return [t.double() if t.is_floating_point() else t for t in tensors]


def _compare(program, actuals, expecteds, source):
    for number, value in enumerate(program.function.results):
        actual, expected = actuals[number], expecteds[number]
        if actual.shape != expected.shape:
            return f"result {number} has shape {actual.shape}, not {expected.shape}"
        if (excess := get_excess(actual, expected, value.element)) > 1:
            errors = (actual.double() - expected.double()).abs()
            errors[(actual == expected) | (actual.isnan() & expected.isnan())] = 0
            index = np.unravel_index(int(errors.argmax()), tuple(actual.shape))
            times = f", {excess:.3g} times the tolerance" * (value.element in FLOATS)
            return (
                f"result {number}{list(map(int, index))} is {actual[index]:.9g}, "
                f"but {source} gives {expected[index]:.9g}{times}"
            )
    return None


def _compile(leg, text, target):
    if leg == "reference":
        return tuff.compile(text, device="reference")
    return tuff.compile(text, target=target, fuse=leg == "fused")


def _judge(program, name, get_module, legs):
    """PyTorch judges the reference, and that judges the device."""
    model = Model(program.calls, samples=1)
    model.run(program.function)
    estimates = [model.estimates[value] for value in program.function.results]
    seen = {
        "PyTorch": [[e.calls[c][0] for e in estimates] for c in range(program.calls)]
    }
    for leg in ("reference", *legs):
        try:
            module = get_module(leg)
            seen[leg] = [_call(module, name, program, c) for c in range(program.calls)]
        except tuff.Error as error:
            return Fault(leg, "error", str(error))
        sources = ["PyTorch"] if leg == "reference" else ["reference"]
        sources += ["unfused"] * (leg == "fused" and "unfused" in seen)
        for source in sources:
            for call in range(program.calls):
                if text := _compare(
                    program, seen[leg][call], seen[source][call], source
                ):
                    shapes = [a.shape(call) for a in program.function.arguments]
                    return Fault(leg, "mismatch", f"{text}; shapes {shapes}")
    return None


def find_fault(program, legs=("unfused", "fused")):
    text = program.text()
    return _judge(
        program, "main", lambda leg: _compile(leg, text, program.target), legs
    )


def find_rewrite_faults(programs, *passes):
    """Runs what tuff-opt makes of the programs on the reference, which is quick."""
    text = "\n".join(program.text(f"p{program.seed}") for program in programs)
    rewritten = subprocess.run(
        ["tuff-opt", *passes], input=text, stdout=subprocess.PIPE, text=True, check=True
    ).stdout
    modules = {"reference": text, "rewritten": rewritten}
    modules = {leg: _compile("reference", t, None) for leg, t in modules.items()}
    return [_judge(p, f"p{p.seed}", modules.get, ["rewritten"]) for p in programs]


def find_faults(programs):
    """Returns a fault or None for each program. Those of one target share a module."""
    faults = {}
    for target in sorted({program.target for program in programs}):
        group = {f"p{p.seed}": p for p in programs if p.target == target}
        text = "\n".join(program.text(name) for name, program in group.items())
        legs = ("unfused", "fused")
        try:
            modules = {leg: _compile(leg, text, target) for leg in ("reference", *legs)}
        except tuff.Error as error:
            alone = {p.seed: find_fault(p) for p in group.values()}
            if not any(alone.values()):
                detail = f"only beside seeds {list(alone)}: {error}"
                alone[min(alone)] = Fault("fused", "error", detail)
            faults |= alone
            continue
        for name, program in group.items():
            faults[program.seed] = _judge(program, name, modules.get, legs)
    return [faults[program.seed] for program in programs]


def is_fair(program, samples=32):
    """Returns whether a closer look still finds that rounding explains no mismatch."""
    try:
        Model(program.calls, samples, (1.25, 1.5), rounded=LAYERS).run(program.function)
    except Unfit:
        return False
    return True
