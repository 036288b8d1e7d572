"""The autoencoder of examples/ learns, as it would in PyTorch, in level memory."""

import gc
import importlib
import itertools
import re
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from PIL import Image

import tuff
from tuff import _calls, _native
from tuff._device import open_device


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")
    return importlib.import_module("autoencoder")


def test_the_loss_falls_and_a_picture_is_drawn(example, tmp_path, monkeypatch, capsys):
    picture = tmp_path / "digits.png"
    monkeypatch.setattr(sys, "argv", ["", "--epochs=2", f"--picture={picture}"])
    example.main()
    found = re.findall(r"loss (\S+)  held out (\S+)", capsys.readouterr().out)
    (first, _), (second, held_out) = np.array(found, float)
    images, others = example.load_images()
    assert second < first
    # It does better than to answer each image with the mean of all.
    assert held_out < np.mean((others - images.mean(0)) ** 2)
    assert np.asarray(Image.open(picture)).std() > 50


def test_steps_follow_pytorch(example):
    state = example.make_state(np.random.default_rng(1))
    layers = tuff.tree_map(
        lambda x: torch.from_dlpack(x).double().requires_grad_(), state.layers
    )
    optimizer = torch.optim.Adam(itertools.chain(*layers))
    for step, batch in enumerate(np.split(example.load_images()[0][:400], 8), 1):
        optimizer.param_groups[0]["lr"] = rate = 0.01 / step
        state, loss = example.train(state, batch, step, rate)

        images = torch.from_numpy(batch).double()
        x = F.max_pool2d(F.conv2d(images, *layers[0], padding=1).relu(), 2)
        x = F.max_pool2d(F.conv2d(x, *layers[1], padding=1), 2)
        x = F.conv_transpose2d(x, *layers[2], stride=2, padding=1).relu()
        x = F.conv_transpose2d(x, *layers[3], stride=2, padding=1).sigmoid()
        expected = F.mse_loss(x, images)
        optimizer.zero_grad()
        expected.backward()
        optimizer.step()
        assert loss.item() == pytest.approx(expected.item(), rel=1e-4)


def test_memory_stays_level(example, monkeypatch):
    """Each epoch is one step and one smaller batch for validation."""
    made = []
    for name in ("Buffer", "Call"):
        kind = getattr(_native, name)
        monkeypatch.setattr(
            _calls if name == "Buffer" else _native,
            name,
            lambda *args, kind=kind: made.append(kind) or kind(*args),
        )
    state = example.make_state(np.random.default_rng(0))
    images, held_out = example.load_images()
    levels, device = {}, open_device(None)
    tracemalloc.start()
    try:
        for epoch in range(1, 201):
            state, _ = example.train(
                state, images[epoch : epoch + 50], epoch, 1 / epoch
            )
            example.evaluate(state.layers, held_out[:16]).item()
            if epoch in (5, 200):
                gc.collect()
                held = len(made), device.used_bytes, device.reserved_bytes
                levels[epoch] = held, tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert levels[200][0] == levels[5][0]
    assert levels[200][1] - levels[5][1] < 8192
