"""Runs pool_and_upsample.mlir on a photograph, checks it, and draws the results.

Options that this script does not know go to tuff-run: try --bench or --profile.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import skimage.data
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

Array = NDArray[np.float32]

PROGRAM = Path(__file__).with_suffix(".mlir")
RESULTS = ["Max pooled", "Unpooled by the backward op", "Upsampled by conv_transpose2d"]
CREDIT = "Photograph: Eileen Collins, by NASA (public domain), from scikit-image."

# The picture's layout, in pixels. DETAIL is a box around one eye of the photograph.
PANEL = 512
MARGIN = 16
CAPTION = 44
DETAIL = (184, 82, 224, 122)


def load_photograph() -> Array:
    """Returns a 1x3x512x512 tensor of values from 0 to 1."""
    pixels = skimage.data.astronaut().transpose(2, 0, 1)[None]
    return np.asarray(pixels / 255, np.float32)


def make_bilinear_weights() -> Array:
    """Returns the 3x1x4x4 weights that double an image by linear interpolation."""
    taps = np.array([0.25, 0.75, 0.75, 0.25], np.float32)
    return np.tile(np.outer(taps, taps), (3, 1, 1, 1))


def run_program(inputs: list[Array], flags: list[str]) -> list[Array]:
    """Exits if the run fails or disagrees with the reference interpreter."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["tuff-run", str(PROGRAM), "--check", *flags]
        for i, tensor in enumerate(inputs):
            path = Path(folder, f"input{i}.npy")
            np.save(path, tensor)
            command.append(f"--input=@{path}")
        outputs = [Path(folder, f"output{i}.npy") for i in range(len(RESULTS))]
        command += [f"--output=@{path}" for path in outputs]
        if status := subprocess.run(command, check=False).returncode:
            sys.exit(status)
        return [np.load(path) for path in outputs]


def to_image(tensor: Array) -> Image.Image:
    pixels = np.rint(tensor[0].transpose(1, 2, 0).clip(0, 1) * 255)
    return Image.fromarray(pixels.astype(np.uint8))


def draw(titles: list[str], tensors: list[Array]) -> Image.Image:
    """Shows each tensor at its own size, above a detail with visible pixels."""
    width = MARGIN + len(tensors) * (PANEL + MARGIN)
    height = 2 * (CAPTION + PANEL) + CAPTION
    picture = Image.new("RGB", (width, height), "white")
    pen = ImageDraw.Draw(picture)
    font = ImageFont.load_default(26)

    def write(left: int, top: int, text: str) -> None:
        pen.text((left, top + CAPTION // 2), text, "black", font, anchor="lm")

    for column, (title, tensor) in enumerate(zip(titles, tensors, strict=True)):
        left = MARGIN + column * (PANEL + MARGIN)
        image = to_image(tensor)
        write(left, 0, title)
        inset = (PANEL - image.width) // 2
        picture.paste(image, (left + inset, CAPTION + inset))

        detail = image.resize((PANEL, PANEL), Image.Resampling.NEAREST).crop(DETAIL)
        detail = detail.resize((PANEL, PANEL), Image.Resampling.NEAREST)
        write(left, CAPTION + PANEL, f"Detail of {image.width} x {image.height}")
        picture.paste(detail, (left, 2 * CAPTION + PANEL))
    write(MARGIN, height - CAPTION, CREDIT)
    return picture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "--picture", type=Path, default="example.png", help="the PNG to write"
    )
    options, flags = parser.parse_known_args()

    photograph = load_photograph()
    results = run_program([photograph, make_bilinear_weights()], flags)
    draw(["Input", *RESULTS], [photograph, *results]).save(options.picture)
    print(f"picture: {options.picture}")


if __name__ == "__main__":
    main()
