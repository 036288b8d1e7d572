"""Saves programs that would overflow the compiler's stack, or keep it busy for hours."""

from pathlib import Path

N = 100000
PROGRAMS = [
    "#l0 = loc(unknown)\n"
    + "".join(f"#l{i + 1} = loc(callsite(#l{i} at #l0))\n" for i in range(N)),
    "!t0 = f32\n" + "".join(f"!t{i + 1} = tuple<!t{i}, !t{i}>\n" for i in range(60)),
    f"#m = affine_map<(d) -> ({'-' * N}d)>",
    f"#s = affine_set<(d) : (d >= 0, d > = 0, {'-' * N}d >= 0)>",
    f"#a = 1.{'9' * N} : f32",
    f"!t = tensor<{'1x' * N}f32>",
    f"#e = #tuff.extents<n{' mod m floordiv k' * N}>",
    f"#e = #tuff.extents<{' + '.join(f'n{i}' for i in range(N))}>",
    "!t = tensor<?xf32>\n!s = tensor<?x?xf32>\nfunc.func @main(%v0: !t) -> !t {\n"
    + "".join(
        f"%s{i} = tuff.outer %v{i}, %v{i} : (!t, !t) -> !s\n"
        f"%f{i} = tuff.flatten %s{i} : (!s) -> !t\n"
        f"%v{i + 1} = tuff.cat %f{i}, %v0 : !t\n"
        for i in range(40)
    )
    + "return %v40 : !t }",
]
for number, text in enumerate(PROGRAMS):
    Path(f"excess-{number}.mlir").write_text(text)
