"""Saves small files of each kind that tuff-run reads into the given folder."""

import json
import os
import sys
from pathlib import Path

import numpy as np

os.chdir(sys.argv[1])
x = np.arange(6, dtype="f4").reshape(2, 3)
np.save("plain", x)
np.save("turned", np.asfortranarray(x.astype(">f4")))
np.save("bfloat16", np.zeros(2, [("bfloat16", "<u2")]))
np.savez("stored", x=x, y=True)
np.savez_compressed("deflated", x=x)
header = json.dumps({"x": {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}})
Path("x.safetensors").write_bytes(
    len(header).to_bytes(8, "little") + header.encode() + x.tobytes()
)
