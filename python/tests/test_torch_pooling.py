"""Imported max pooling keeps i32 indices, and gives PyTorch its i64."""

import re

import torch
from torch import nn

import tuff
from torch_models import draw


def test_indices_are_widened_only_for_their_readers():
    model, x = nn.MaxPool2d(3, 2, return_indices=True), draw(2, 3, 9, 8)
    imported = tuff.from_torch(model, (x,))
    assert re.search(r"tuff.max_pool2d_with_indices.*xi32>", imported.mlir)
    torch.testing.assert_close(tuple(map(torch.from_dlpack, imported(x))), model(x))
