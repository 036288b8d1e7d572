"""Trains a convolutional autoencoder on handwritten digits, and draws its work.

The digits are scikit-learn's copy of the test set of the UCI data set "Optical
Recognition of Handwritten Digits", by E. Alpaydin (1998).
"""

import argparse
import math
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from sklearn.datasets import load_digits

import tuff
from tuff import Tensor, ops

type Array = NDArray[np.float32]
# A weight and a bias for each layer.
type Layers = list[tuple[Tensor, Tensor]]

BATCH = 50
HELD_OUT = 297
CREDIT = (
    "Digits: UCI Optical Recognition of Handwritten Digits, "
    "by E. Alpaydin (1998), from scikit-learn."
)


class State(NamedTuple):
    layers: Layers
    # Adam's running means of the gradients, and of their squares.
    means: Layers
    squares: Layers


def load_images() -> tuple[Array, Array]:
    """Returns 1x8x8 images with values from 0 to 1: to train on, and held out."""
    images = np.asarray(load_digits().images[:, None] / 16, np.float32)
    return images[:-HELD_OUT], images[-HELD_OUT:]


def make_state(generator: np.random.Generator) -> State:
    def make_layer(
        shape: tuple[int, ...], outputs: int, terms: int
    ) -> tuple[Tensor, Tensor]:
        weight = generator.normal(0, math.sqrt(2 / terms), shape)
        return tuff.tensor(weight, tuff.float32), ops.zeros(outputs)

    layers = [
        make_layer((16, 1, 3, 3), 16, 9),
        make_layer((4, 16, 3, 3), 4, 16 * 9),
        make_layer((4, 16, 4, 4), 16, 4 * 16),
        make_layer((16, 1, 4, 4), 1, 16 * 16),
    ]
    means, squares = (tuff.tree_map(ops.zeros_like, layers) for _ in range(2))
    return State(layers, means, squares)


def reconstruct(layers: Layers, images: Array) -> Tensor:
    """Squeezes each image's 64 pixels into 4x2x2 numbers, and widens them again."""
    first, second, third, fourth = layers
    x = ops.max_pool2d(ops.relu(ops.conv2d(images, *first, padding=1)), 2)
    code = ops.max_pool2d(ops.conv2d(x, *second, padding=1), 2)
    x = ops.relu(ops.conv_transpose2d(code, *third, stride=2, padding=1))
    return ops.sigmoid(ops.conv_transpose2d(x, *fourth, stride=2, padding=1))


def compute_loss(layers: Layers, images: Array) -> Tensor:
    return ((reconstruct(layers, images) - images) ** 2).mean()


@tuff.jit(donate_argnums="state")
def train(state: State, images: Array, step: int, rate: float) -> tuple[State, Tensor]:
    """One step of Adam, the first being 1. No `step` or `rate` needs a new program."""
    loss, gradients = tuff.value_and_grad(compute_loss)(state.layers, images)
    means = tuff.tree_map(lambda m, g: 0.9 * m + 0.1 * g, state.means, gradients)
    squares = tuff.tree_map(
        lambda s, g: 0.999 * s + 0.001 * g * g, state.squares, gradients
    )

    def update(weight: Tensor, mean: Tensor, square: Tensor) -> Tensor:
        deviation = ops.sqrt(square / (1 - 0.999**step)) + 1e-8
        return weight - rate / (1 - 0.9**step) * mean / deviation

    layers = tuff.tree_map(update, state.layers, means, squares)
    return State(layers, means, squares), loss


evaluate = tuff.jit(compute_loss)


def draw(rows: dict[str, Array], path: Path) -> None:
    """Writes a picture with a captioned row for each batch of images."""
    cell, gap, margin, caption = 56, 6, 16, 30
    count = max(map(len, rows.values()))
    height = caption + cell + gap
    size = 2 * margin + count * (cell + gap) - gap, 2 * margin + len(rows) * height + 16
    picture = Image.new("L", size, "white")
    pen = ImageDraw.Draw(picture)
    for row, (title, images) in enumerate(rows.items()):
        top = margin + row * height
        pen.text((margin, top + 4), title, font=ImageFont.load_default(17))
        for column, image in enumerate(images):
            tile = Image.fromarray(np.rint(image[0] * 255).astype(np.uint8))
            tile = tile.resize((cell, cell), Image.Resampling.NEAREST)
            picture.paste(tile, (margin + column * (cell + gap), top + caption))
    pen.text((margin, size[1] - margin - 10), CREDIT, 96, ImageFont.load_default(13))
    picture.save(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=20)
    parser.add_argument("--picture", type=Path, default=Path("autoencoder.png"))
    arguments = parser.parse_args()
    if arguments.epochs < 1:
        parser.error("--epochs must be at least 1")
    if not arguments.picture.parent.is_dir():
        parser.error(f"--picture: there is no folder '{arguments.picture.parent}'")

    generator = np.random.default_rng(0)
    images, held_out = load_images()
    state = make_state(generator)
    batches = len(images) // BATCH
    print(f"Training on {len(images)} digits, with {len(held_out)} held out.")
    start, step = time.perf_counter(), 0
    for epoch in range(1, arguments.epochs + 1):
        total = 0.0
        for batch in np.split(generator.permutation(images), batches):
            rate = 0.01 * (1 + math.cos(math.pi * step / (arguments.epochs * batches)))
            step += 1
            state, loss = train(state, batch, step, rate)
            total += loss.item()
        print(
            f"epoch {epoch:2}/{arguments.epochs}  loss {total / batches:.4f}  "
            f"held out {evaluate(state.layers, held_out):.4f}  "
            f"{time.perf_counter() - start:5.1f} s",
            flush=True,
        )

    shown = held_out[:16]
    results = tuff.jit(reconstruct)(state.layers, shown).numpy()
    rows = {"Held-out digits": shown, "Rebuilt from 16 numbers each": results}
    draw(rows, arguments.picture)
    print(f"Wrote {arguments.picture}")


if __name__ == "__main__":
    try:
        main()
    except tuff.Error as error:
        raise SystemExit(f"error: {error}") from None
