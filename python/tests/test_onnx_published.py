"""Models with published weights, against ONNX Runtime."""

import runpy
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from huggingface_hub import hf_hub_download

import tuff
from dice import SCALE

SPEAK = Path(__file__).parents[2] / "examples/speak.py"
large = pytest.mark.skipif(SCALE == 1, reason="scripts/test --full")


def check(path, calls, monkeypatch, device=None):
    """The calls after the first must compile nothing."""
    model = tuff.from_onnx(path, device=device)
    session = onnxruntime.InferenceSession(path)
    for inputs in calls:
        (expected,) = session.run(None, inputs)
        actual = np.asarray(model(**inputs))
        assert actual.shape == expected.shape
        error = np.abs(actual - expected).max() / np.abs(expected).max()
        print(f"error: {error:.1e} for {actual.shape}")
        assert error < 1e-3
        monkeypatch.setattr(
            tuff._program, "build", lambda *_: pytest.fail("compiled again")
        )


def test_minilm_with_any_batch_and_length(monkeypatch):
    def make_inputs(*lengths):
        mask = (np.arange(max(lengths)) < np.c_[list(lengths)]).astype(np.int64)
        ids = np.random.default_rng(0).integers(1000, 30000, mask.shape) * mask
        return {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * mask}

    path = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    calls = make_inputs(7, 4), make_inputs(12), make_inputs(1, 3, 2)
    check(path, calls, monkeypatch)


# lavapipe takes most of a minute to build the voice's pipelines.
@pytest.mark.parametrize("device", ["reference", pytest.param(None, marks=large)])
def test_piper_without_noise(device, monkeypatch):
    example = runpy.run_path(str(SPEAK))
    path, settings = example["download"](example["VOICE"])

    def make_inputs(text):
        phonemes = example["find_phonemes"](text, settings["espeak"]["voice"])
        ids = example["encode"](phonemes, settings["phoneme_id_map"])
        return {
            "input": np.int64([ids]),
            "input_lengths": np.int64([len(ids)]),
            "scales": np.float32([0, 1, 0]),
        }

    check(path, map(make_inputs, ["Hello.", "Ash"]), monkeypatch, device)


@large
def test_the_example_speaks(tmp_path):
    path = tmp_path / "hello.wav"
    subprocess.check_call([sys.executable, SPEAK, "Hello, world.", "-o", path])
    with wave.open(str(path)) as sound:
        assert sound.getframerate() == 22050
        samples = np.frombuffer(sound.readframes(-1), np.int16)
    assert 0.5 < len(samples) / 22050 < 3
    assert samples.std() > 1000
