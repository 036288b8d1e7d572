"""Exported graphs that are imported without PyTorch's second trace, and those not."""

import gc

import pytest
import torch
import torch.nn.functional as F
from torch import nn

import tuff
from torch_models import UNet, assert_near, draw, make_resnet
from tuff._torch.direct import make_functional


class Function(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def check(model, x, is_direct):
    program = torch.export.export(model, (x.clone(),))
    before = str(program.graph)
    assert (make_functional(program.graph_module) is not None) == is_direct
    assert_near(tuff.from_torch(program, device="reference")(x), model(x.clone()))
    assert str(program.graph) == before


def test_convolutional_networks():
    for model in make_resnet(), UNet():
        model(draw(4, 3, 16, 16, seed=1))
        check(model.eval(), draw(2, 3, 16, 16), is_direct=True)


@pytest.mark.parametrize("rank", [1, 2, 3])
@pytest.mark.parametrize("batch", [(), (2,)])
def test_windows(rank, batch):
    torch.manual_seed(0)
    layers = [
        ("Conv", 4, 6, 3, 2, 1, 2, 2),
        ("ConvTranspose", 6, 4, 3, 2, 1, 1, 2, True, 2),
        ("MaxPool", 3, 2, 1, 1, False, True),
        ("AdaptiveAvgPool", 3),
    ]
    model = nn.Sequential(*(getattr(nn, f"{n}{rank}d")(*rest) for n, *rest in layers))
    model.append(Function(lambda x: getattr(F, f"max_pool{rank}d")(x, 2)))
    check(model, draw(*batch, 4, *[9] * rank), is_direct=True)


def test_the_ops_of_a_transformer():
    def function(x):
        heads = F.layer_norm(x, [6], eps=0.1).unflatten(-1, (2, 3)).transpose(1, 2)
        weights = (heads @ heads.transpose(-1, -2)).softmax(-1, dtype=torch.float64)
        return F.dropout(weights, 0.5, training=False).to(torch.float32).flatten(1)

    check(Function(function), draw(2, 5, 6), is_direct=True)


def test_an_in_place_op_keeps_its_operands_type():
    check(Function(lambda x: x.neg().mul_(x.double()).relu_()), draw(3), is_direct=True)


def change_a_view(x):
    y = x + 1
    y[0].mul_(2)
    return y


def change_what_a_view_shows(x):
    y = x + 1
    view = y.flatten()
    y.relu_()
    return view


@pytest.mark.parametrize("function", [change_a_view, change_what_a_view_shows])
def test_a_change_that_others_see_is_left_to_pytorch(function):
    check(Function(function), draw(2, 3) * 3, is_direct=False)


def test_changes_of_arguments_and_statistics_are_still_refused():
    with pytest.raises(tuff.Error, match="changes x in place"):
        tuff.from_torch(Function(torch.relu_), (draw(3),))
    norm = nn.BatchNorm1d(3)
    norm.num_batches_tracked = None
    with pytest.raises(tuff.Error, match="changes its buffer running_mean"):
        tuff.from_torch(norm, (draw(4, 3),))


def test_the_collector_is_on_again_after_a_failed_export():
    with pytest.raises(ZeroDivisionError):
        tuff.from_torch(Function(lambda x: 1 / 0), (draw(3),))
    assert gc.isenabled()
