"""Valid programs, and seeded changes to their clauses, extents, types and operands."""

import json
import re
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GPU = ROOT / "test/Inputs/h200.json"
OPS = {
    op["name"]: op
    for op in json.loads(resources.files("tuff").joinpath("_ops.json").read_text())
}
TENSOR = re.compile(r"tensor<((?:[\d?]+x)*)(\w+)[^<>]*(?:<[^<>]*>)?>")
NUMBER = re.compile(r"(?<![\w%.#^-])-?\d+(?:\.\d+(?:e[-+]?\d+)?)?\b")

SMALL = [0, 0, 1, 1, 2, 3, 4, 5, 7, 8, 17]
LARGE = [255, 4097, 2**16, 2**20, 2**24 + 1, 2**30, 2**31 - 1, 2**31, 2**32, 2**40]
LARGE += [2**55, 2**62, 2**63 - 1]
FLOATS = "0.0 -0.0 0.5 1.0 -1.0 2.5 1.0e-30 1.0e-300 1.0e9 1.0e30 1.0e300 -1.0e300"
ELEMENTS = "f32 f32 f16 bf16 f64 i1 i8 i16 i32 i64 ui8 ui16 ui32 ui64"
ODD_ELEMENTS = "i0 i3 i128 si32 index f80 f8E5M2 complex<f32> vector<2xf32>"


def draw_extent(rng):
    return str(rng.choice(rng.choices([SMALL, LARGE, ["?"]], [6, 3, 1])[0]))


def draw_integer(rng):
    number = rng.choice(rng.choices([SMALL, LARGE], [3, 2])[0])
    return str(~number if rng.random() < 0.2 else number)


def draw_element(rng):
    return rng.choice(rng.choices([ELEMENTS, ODD_ELEMENTS], [9, 1])[0].split())


def draw_clause(rng, clause):
    def some(draw):
        return f"[{', '.join(draw() for _ in range(rng.choice([0, 1, 2, 2, 3, 9])))}]"

    def integer():
        return draw_integer(rng)

    def real():
        return rng.choice(FLOATS.split())

    match clause["kind"]:
        case "bool":
            return rng.choice(["true", "false"])
        case "str":
            return json.dumps(rng.choice([*clause["choices"], ""]))
        case "ints" | "extents":
            return rng.choice([integer(), some(integer)])
        case "floats":
            return rng.choice([real(), some(real)])
        case "float":
            return real()
        case "number":
            return rng.choice([integer, real])()
    return integer()


def replace_one(rng, pattern, text, change):
    """Changes one match, or every match that equals it."""
    if not (matches := list(pattern.finditer(text))):
        return text
    match = rng.choice(matches)
    new = change(match)
    if rng.random() < 0.6:
        return pattern.sub(lambda m: new if m[0] == match[0] else m[0], text)
    return text[: match.start()] + new + text[match.end() :]


def change_number(rng, text):
    def change(match):
        return rng.choice(FLOATS.split()) if "." in match[0] else draw_integer(rng)

    return replace_one(rng, NUMBER, text, change)


def change_extent(rng, text):
    pattern = re.compile(r"(?<=[<x])\d+(?=x)")
    return replace_one(rng, pattern, text, lambda _: draw_extent(rng))


def change_element(rng, text):
    pattern = re.compile(r"(?<=[<x])(?:b?f|u?i)\d+(?=[>,])")
    return replace_one(rng, pattern, text, lambda _: draw_element(rng))


def change_rank(rng, text):
    def change(match):
        extents = match[1].split("x")[:-1]
        place = rng.randint(0, len(extents))
        extents[place : place + rng.choice([0, 1, 9])] = [
            draw_extent(rng) for _ in range(rng.choice([0, 0, 1, 1, 5]))
        ]
        return f"tensor<{'x'.join([*extents, match[2]])}>"

    return replace_one(rng, TENSOR, text, change)


def change_line(rng, text):
    lines = text.splitlines()
    place = rng.randrange(len(lines))
    lines[place : place + 1] = rng.choice([[], [lines[place], rng.choice(lines)]])
    return "\n".join(lines)


def change_value(rng, text):
    pattern = re.compile(r"%\w+")
    return replace_one(rng, pattern, text, lambda _: rng.choice(pattern.findall(text)))


@dataclass
class Call:
    """One op, in a function that takes its operands and returns its results."""

    name: str
    clauses: str
    operands: list[str]
    results: list[str]

    @staticmethod
    def parse(example):
        pattern = r"%[^=]*= tuff\.(\w+)((?:,? %\w+)*)([^%]*?) : ([^%]*)"
        match = re.fullmatch(pattern, " ".join(example.split()))
        if not match or match[1] not in OPS:
            return None
        left, _, right = match[4].rpartition("->")
        operands, results = (
            [type[0] for type in TENSOR.finditer(side)] for side in (left, right)
        )
        return Call(
            match[1], match[3], operands or results * match[2].count("%"), results
        )

    def __str__(self):
        names = [f"%x{i}" for i in range(len(self.operands))]
        outputs = ", ".join(f"%y{i}" for i in range(len(self.results)))
        results = ", ".join(self.results)
        arguments = map(": ".join, zip(names, self.operands, strict=True))
        return (
            f"func.func @main({', '.join(arguments)}) -> ({results}) {{\n"
            f"  {outputs} = tuff.{self.name} {', '.join(names)}{self.clauses}\n"
            f"      : ({', '.join(self.operands)}) -> ({results})\n"
            f"  return {outputs} : {results}\n}}\n"
        )

    def mutate(self, rng):
        choice, clauses = rng.random(), OPS[self.name]["clauses"]
        if choice < 0.3 and clauses:
            clause = rng.choice(clauses)
            old = rf" {clause['name']} = (\[.*?\]|\S+)"
            self.clauses = re.sub(old, "", self.clauses)
            self.clauses += f" {clause['name']} = {draw_clause(rng, clause)}"
        elif choice < 0.4:
            self.clauses = change_number(rng, self.clauses)
        elif choice < 0.47:
            types = rng.choice([self.operands, self.operands, self.results])
            place = rng.randint(0, len(types))
            types[place : place + 1] = types[place - 1 :][: rng.randint(0, 2)]
        else:
            change = rng.choice([change_extent] * 3 + [change_element, change_rank])
            sides = (";".join(self.operands), ";".join(self.results))
            sides = change(rng, "|".join(sides)).split("|")
            self.operands, self.results = (
                [type for type in side.split(";") if type] for side in sides
            )

    def repair(self, message):
        """Takes the result type that the verifier asked for, if it did."""
        pattern = r"expects result type '?(tensor<.*?>)'?, but got '?(tensor<.*>)"
        match = re.search(pattern, message)
        if not match or match[2] not in self.results:
            return False
        self.results[self.results.index(match[2])] = match[1]
        return True


class Text:
    """A whole program."""

    def __init__(self, text):
        self.text = re.sub(r"(?m)^\s*//.*\n", "", text)

    def __str__(self):
        return self.text

    def mutate(self, rng):
        changes = change_number, change_extent, change_element, change_rank
        self.text = rng.choice([*changes, change_line, change_value])(rng, self.text)

    def repair(self, message):
        return False


def list_calls():
    """Returns the example of each op."""
    pages = "".join(path.read_text() for path in sorted(ROOT.glob("docs/ops/*.md")))
    examples = re.findall(r"```mlir\n(.*?)```", pages, re.DOTALL)
    return list(filter(None, map(Call.parse, examples)))


def list_programs():
    """Returns short programs, with loops, calls, gradients and named extents."""
    texts = []
    for folder in "Autodiff", "Execute", "Fusion", "Plan":
        for path in sorted(ROOT.glob(f"test/{folder}/**/*.mlir")):
            texts += map(Text, path.read_text().split("// -----"))
    return [
        text
        for text in texts
        if "func.func" in text.text
        and "tuff_kernel" not in text.text
        and len(text.text) < 3000
    ]


# Ops that are large enough for each schedule to use the device's limits.
HEAVY = """
%y = tuff.add %a, %b : tensor<300x1000xf32>
%y = tuff.permute %x dims = [1, 0] : (tensor<300x256xf16>) -> tensor<256x300xf16>
%y = tuff.softmax %x dim = 1 : tensor<8x70000xf32>
%y = tuff.sum %x dim = [0] : (tensor<5000x96xf32>) -> tensor<96xf32>
%y = tuff.cumsum %x dim = 1 : tensor<3x9000xf32>
%y, %i = tuff.sort %x : (tensor<2x9000xf32>) -> (tensor<2x9000xf32>, tensor<2x9000xi32>)
%y = tuff.matmul %a, %b : tensor<256x256xf32>
%y = tuff.matmul %a, %b : tensor<256x256xf16>
%y = tuff.max_pool2d %x kernel_size = 3 stride = 1 padding = 1 : tensor<2x8x64x64xf32>
%y = tuff.conv2d %x, %w : (tensor<2x32x18x18xf16>, tensor<32x32x3x3xf16>) -> tensor<2x32x16x16xf16>
%y = tuff.conv_transpose2d %x, %w stride = 2 : (tensor<2x64x16x16xf16>, tensor<64x64x2x2xf16>) -> tensor<2x64x32x32xf16>
%y = tuff.conv_transpose2d %x, %w stride = 2 : (tensor<2x4x16x16xf32>, tensor<4x3x2x2xf32>) -> tensor<2x3x32x32xf32>
%y = tuff.scaled_dot_product_attention %q, %k, %v : tensor<1x2x128x64xf16>
%y = tuff.index_add %x, %i, %s dim = 0 : (tensor<500x8xf32>, tensor<3000xi32>, tensor<3000x8xf32>) -> tensor<500x8xf32>
"""


def draw_heavy_call(rng):
    return Call.parse(rng.choice(HEAVY.strip().splitlines()))


def change_setting(rng, text):
    """Changes numbers in a schedule or a description, mostly to plausible ones."""
    plausible = [
        1,
        2,
        3,
        4,
        8,
        16,
        24,
        32,
        64,
        96,
        128,
        129,
        192,
        256,
        1000,
        16384,
        20000,
    ]
    for _ in range(rng.choice([1, 1, 2, 3])):
        match = rng.choice(list(NUMBER.finditer(text)))
        new = rng.choice(plausible) if rng.random() < 0.7 else draw_integer(rng)
        text = f"{text[: match.start()]}{new}{text[match.end() :]}"
    return text


def draw_description(rng):
    fields = json.loads(GPU.read_text())
    numbers = {k: v for k, v in fields.items() if k.startswith(("max", "sub", "comp"))}
    fields |= json.loads(change_setting(rng, json.dumps(numbers)))
    fields["features"] = [name for name in fields["features"] if rng.random() < 0.9]
    if rng.random() < 0.3:
        shape = "x".join(str(rng.choice([8, 16, 32, 64])) for _ in range(3))
        fields["features"].append(f"matrix_f16_{shape}")
    return json.dumps(fields)
