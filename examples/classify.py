"""Says what a photograph shows, with a published model of timm's."""

import argparse
from typing import Any

import numpy as np
import timm
from PIL import Image
from skimage import data

import tuff


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photograph", nargs="?", help="default: a cat")
    parser.add_argument("--model", default="resnet50.a1_in1k")
    arguments = parser.parse_args()
    path = arguments.photograph
    try:
        picture = Image.open(path) if path else Image.fromarray(data.chelsea())
    except OSError as error:
        raise SystemExit(f"error: {error}") from None

    model = timm.create_model(arguments.model, pretrained=True).eval()
    helpers: Any = timm.data
    prepare = helpers.create_transform(**helpers.resolve_model_data_config(model))
    pixels = prepare(picture.convert("RGB"))[None]
    logits = tuff.from_torch(model, (pixels,))(pixels)

    chances = np.asarray(tuff.ops.softmax(logits[0], 0))
    labels = helpers.ImageNetInfo()
    for index in np.argsort(-chances)[:3]:
        print(f"{chances[index]:6.1%}  {labels.index_to_description(index)}")


if __name__ == "__main__":
    main()
