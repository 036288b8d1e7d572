"""Writes .npy files, good and bad, for identity.mlir into the current folder."""

from pathlib import Path

import numpy as np

plain = np.arange(12, dtype=np.float32).reshape(2, 3, 2) + 0.5
np.save("plain", plain)
np.save("fortran", np.asfortranarray(plain))
np.save("big", plain.astype(">f4"))
np.save("fortran-big", np.asfortranarray(plain.astype(">f4")))
for version in (2, 3):
    with open(f"version{version}.npy", "wb") as file:
        np.lib.format.write_array(file, plain, version=(version, 0))
np.save("half", np.array([1.5, -np.inf, np.nan], ">f2"))
np.save("long", np.array([2**53 + 1, -2], ">i8"))
bits = np.array([0x3FC0, 0xFF80, 0x7F7F], "<u2")
np.save("bf16", bits.view([("bfloat16", "<u2")]))
np.save("bf16-big", bits.astype(">u2").view([("bfloat16", ">u2")]))
np.save("bf16-bare", bits.view("V2"))
np.save("bool", np.array([0, 1, 7], np.uint8).view(bool))
np.save("byte", np.array([-128, 127], np.int8))
np.save("unsigned", np.array([2**64 - 1], np.uint64))
np.save("scalar", np.float32(7))
np.save("empty", np.zeros((2, 0), np.float32))

np.save("double", plain.astype(np.float64))
np.save("complex", plain.astype(np.complex64))
np.save("text", plain.astype("U4"))
np.save("records", np.zeros(3, [("a", "f4"), ("b", "i4")]))
np.save("shape", plain.reshape(3, 4))

data = Path("plain.npy").read_bytes()
for name, content in {
    "short-data": data[:-1],
    "short-header": data[:30],
    "long-data": data + data,
    "nothing": b"",
    "version9": data[:6] + b"\x09" + data[7:],
    "bad-extent": data.replace(b"(2, 3", b"(2,-3"),
    "bad-key": data.replace(b"'shape'", b"'shope'"),
}.items():
    Path(f"{name}.npy").write_bytes(content)
