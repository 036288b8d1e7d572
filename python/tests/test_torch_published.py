"""Models with published weights, in f32. The large ones need `scripts/test --full`."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import timm
import torch
import transformers
from PIL import Image
from skimage import data

import tuff
from dice import SCALE

EXAMPLES = Path(__file__).parents[2] / "examples"
large = pytest.mark.skipif(SCALE == 1, reason="scripts/test --full")


def check(model, *args, **kwargs):
    with torch.no_grad():
        expected = model.eval()(*args, **kwargs)
    actual = tuff.from_torch(model, args, kwargs)(*args, **kwargs)
    actual, expected = (getattr(y, "logits", y) for y in (actual, expected))
    error = float(
        (torch.from_dlpack(actual) - expected).abs().max() / expected.abs().max()
    )
    print(f"error: {error:.0e}")
    assert error < 1e-3


def get_pixels():
    picture = np.array(Image.fromarray(data.chelsea()).resize((224, 224)))
    return torch.from_numpy(picture).permute(2, 0, 1)[None].contiguous() / 127.5 - 1


@large
def test_resnet50():
    check(timm.create_model("resnet50.a1_in1k", pretrained=True), get_pixels())


@large
def test_vit():
    name = "google/vit-base-patch16-224"
    check(transformers.ViTForImageClassification.from_pretrained(name), get_pixels())


@large
def test_whisper():
    name = "openai/whisper-tiny"
    sweep = np.sin(np.linspace(0, 150, 48000) ** 2)
    extract = transformers.WhisperFeatureExtractor.from_pretrained(name)
    check(
        transformers.WhisperForConditionalGeneration.from_pretrained(name),
        extract(sweep, sampling_rate=16000, return_tensors="pt").input_features,
        decoder_input_ids=torch.tensor([[50258, 50259, 50359, 50363]]),
        use_cache=False,
    )


def check_generation(model, count):
    prompt = torch.tensor([[53, 349, 5171, 291, 12530]]) % model.config.vocab_size
    expected = model.generate(prompt, do_sample=False, max_new_tokens=count)
    generate = runpy.run_path(str(EXAMPLES / "generate.py"))["generate"]
    assert list(generate(model, prompt, count)) == expected[0, 5:].tolist()


@large
def test_gpt2_gives_the_same_greedy_tokens():
    name = "openai-community/gpt2"
    check_generation(transformers.AutoModelForCausalLM.from_pretrained(name), 32)


def test_a_small_gpt2_gives_the_same_greedy_tokens():
    torch.manual_seed(0)
    config = transformers.GPT2Config(
        vocab_size=97, n_embd=32, n_layer=2, n_head=2, initializer_range=0.3
    )
    check_generation(transformers.GPT2LMHeadModel(config).eval(), 8)


def test_the_example_sees_a_cat():
    command = sys.executable, EXAMPLES / "classify.py", "--model=resnet18.a1_in1k"
    output = subprocess.check_output(command, text=True)
    assert " cat" in output.splitlines()[0]
