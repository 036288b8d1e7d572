"""Imports architectures of torchvision, timm and transformers, with seeded weights.

    python3 -m architectures [--jobs=N] [PATTERN]

For each, it prints the largest difference from PyTorch, as a share of the result's scale.
"""

import argparse
import importlib
import multiprocessing
import re
import time
import warnings
from concurrent.futures import ProcessPoolExecutor, as_completed

import torch
from torch.utils import _pytree as pytree

import tuff
from torch_models import draw, draw_labels

VISION = {
    "torchvision": """resnet18 resnet50 resnext50_32x4d mobilenet_v2 mobilenet_v3_small
        efficientnet_b0 squeezenet1_1 shufflenet_v2_x1_0 alexnet mnasnet0_5 regnet_y_400mf
        convnext_tiny googlenet vit_b_32 swin_t lraspp_mobilenet_v3_large""",
    "timm": """vit_tiny_patch16_224 deit_tiny_distilled_patch16_224 mixer_s32_224
        poolformer_s12 ghostnet_050 mobilevit_xxs repvgg_a0 resmlp_12_224 nf_regnet_b0""",
}
LANGUAGE = "bert distilbert roberta electra albert gpt2 llama qwen2 gpt_neox opt"
NAMES = [
    *(
        f"{library}/{name}"
        for library, names in VISION.items()
        for name in names.split()
    ),
    *(f"transformers/{name}" for name in LANGUAGE.split()),
]


def make_language_model(transformers, name):
    config = transformers.AutoConfig.for_model(name)
    sizes = {"num_hidden_layers": 2, "hidden_size": 128, "num_attention_heads": 4}
    sizes |= {"num_key_value_heads": 2, "head_dim": 32, "intermediate_size": 256}
    for key, value in (sizes | {"use_cache": False}).items():
        if hasattr(config, key):
            setattr(config, key, value)
    return transformers.AutoModel.from_config(config)


def compare(entry):
    torch.manual_seed(0)
    warnings.simplefilter("ignore")
    library, name = entry.split("/")
    module, x = importlib.import_module(library), draw(2, 3, 224, 224)
    if library == "transformers":
        model, x = make_language_model(module, name), draw_labels(1000, 2, 24)
    elif library == "timm":
        model = module.create_model(name)
    else:
        options = {"weights_backbone": None} if "lraspp" in name else {}
        model = module.models.get_model(name, **options)
    with torch.no_grad():
        # A head of zeros would hide every error.
        for weight in model.parameters():
            if not weight.any():
                weight.normal_(0, 0.02)
        expected = pytree.tree_leaves(model.eval()(x))
    start = time.perf_counter()
    actual = pytree.tree_leaves(tuff.from_torch(model, (x,))(x))
    error = max(
        float((torch.from_dlpack(got) - wanted).abs().max() / wanted.abs().max())
        for got, wanted in zip(actual, expected, strict=True)
        if wanted is not None
    )
    return f"{error:.0e}, in {time.perf_counter() - start:.0f} s"


def describe(entry):
    try:
        return f"{entry}: {compare(entry)}"
    except Exception as error:
        return f"{entry}: FAILED {type(error).__name__}: {' '.join(str(error).split())[:600]}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    names = filter(re.compile(arguments.pattern).search, NAMES)
    with ProcessPoolExecutor(
        arguments.jobs, multiprocessing.get_context("spawn")
    ) as pool:
        for done in as_completed([pool.submit(describe, name) for name in names]):
            print(done.result(), flush=True)


if __name__ == "__main__":
    main()
