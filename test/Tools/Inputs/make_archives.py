"""Saves .npz and .safetensors files, good and bad, into the current folder."""

import json
import zipfile
from pathlib import Path

import numpy as np

x = np.arange(6, dtype="f4").reshape(2, 3)
y = x * 10
np.save("x", x)
np.save("y", y)
np.savez("both", x, y)
np.savez_compressed("a:b é", **{"y:0": y, "x": np.asfortranarray(x)})
np.savez("three", x, y, x)
np.savez("none")
np.savez_compressed("bomb", np.zeros(10**7, "f4"))
whole = Path("both.npz").read_bytes()
Path("short.npz").write_bytes(whole[:-30])
Path("flipped.npz").write_bytes(whole.replace(y.tobytes(), x.tobytes()))
with zipfile.ZipFile("bzip.npz", "w", zipfile.ZIP_BZIP2) as archive:
    archive.write("x.npy")


def save_safetensors(name, dtype="F32", **arrays):
    header = {
        key: {"dtype": dtype, "shape": [2, 3], "data_offsets": [24 * i, 24 * i + 24]}
        for i, key in enumerate(arrays)
    }
    text = json.dumps(header | {"__metadata__": {"format": "pt"}}).encode()
    data = b"".join(array.tobytes() for array in arrays.values())
    Path(f"{name}.safetensors").write_bytes(
        len(text).to_bytes(8, "little") + text + data
    )


save_safetensors("both", y=y, x=x)
save_safetensors("x", x=x)
save_safetensors("integers", "I32", x=x)
