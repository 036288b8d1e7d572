"""PyTorch's complex tensors and Fourier transforms, through each way in."""

import copy

import pytest
import torch
from torch import nn
from torch._dynamo.exc import BackendCompilerFailed

import tuff
from opinfo import check_op
from torch_models import assert_near, draw

pytestmark = pytest.mark.usefixtures("forget_graphs")


def draw_complex(*shape):
    return torch.view_as_complex(draw(*shape, 2, seed=1))


class Spectral(nn.Module):
    """Mixes the channels of the low frequencies with complex weights."""

    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(draw_complex(2, 3, 4))

    def forward(self, x):
        low = torch.fft.rfft(x)[..., :4]
        return torch.fft.irfft(torch.einsum("bif,iof->bof", low, self.weight), 10)


class Rotary(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("turns", torch.polar(torch.ones(5, 3), draw(5, 3)))

    def forward(self, x):
        pairs = torch.view_as_complex(x.unflatten(-1, (-1, 2)))
        return torch.view_as_real(pairs * self.turns).flatten(-2)


class Spectrogram(nn.Module):
    def forward(self, x):
        window = torch.hann_window(8)
        return torch.stft(x, 8, 4, window=window, return_complex=True).abs().square()


MODELS = [(Spectral, (2, 10)), (Rotary, (5, 6)), (Spectrogram, (30,))]


@pytest.mark.parametrize(("make", "shape"), MODELS)
def test_a_compiled_model_and_its_gradients(make, shape):
    model, x = make(), draw(3, *shape).requires_grad_()
    outcomes = []
    for each in torch.compile(model, backend="tuff", fullgraph=True), model:
        y = each(x)
        inputs = x, *model.parameters()
        outcomes.append([y, *torch.autograd.grad(y, inputs, draw(*y.shape, seed=2))])
    for actual, expected in zip(*outcomes, strict=True):
        assert_near(actual, expected)


@pytest.mark.parametrize(("make", "shape"), MODELS)
def test_an_exported_model_takes_any_batch(make, shape):
    model, batch = make(), ({0: torch.export.Dim("batch")},)
    imported = tuff.from_torch(model, (draw(3, *shape),), dynamic_shapes=batch)
    assert_near(imported(draw(5, *shape)), model(draw(5, *shape)))


def test_an_exported_model_has_a_last_axis_for_the_parts():
    class Turn(nn.Module):
        def forward(self, z):
            return z.conj() * 1j / (z + 2) + z**3 + z**-2

    z = draw_complex(4)
    imported = tuff.from_torch(Turn(), (z,))
    for given in z, torch.view_as_real(z):
        assert_near(imported(given), torch.view_as_real(Turn()(z)))
    assert_near(imported(z.conj()), torch.view_as_real(Turn()(z.conj())))


def test_complex_weights_are_trained():
    def judge(model, x):
        return (model(x) - 1).square().mean()

    model, x = Spectral(), draw(3, 2, 10)
    twin = copy.deepcopy(model)
    theirs, own = (torch.optim.Adam(m.parameters(), 0.1) for m in (model, twin))
    step = tuff.training_step(twin, judge, own, (x,))
    for _ in range(3):
        theirs.zero_grad()
        loss = judge(model, x)
        loss.backward()
        theirs.step()
        assert_near(step(x), loss)
    step.write_back()
    assert_near(twin.weight, model.weight)
    assert_near(
        own.state[twin.weight]["exp_avg"], theirs.state[model.weight]["exp_avg"]
    )


def test_an_op_for_real_tensors_alone_is_refused_or_left_to_pytorch():
    def function(x):
        return torch.fft.fft(x).tan().imag

    x = draw(6)
    with pytest.raises(BackendCompilerFailed, match=r"tan\.default: only real tensors"):
        torch.compile(function, backend="tuff")(x)
    with pytest.warns(UserWarning, match="PyTorch runs these ops"):
        y = torch.compile(function, backend="tuff", options={"fallback": True})(x)
    assert_near(y, function(x))


@pytest.mark.parametrize(
    "name", ["fft.ifftn", "fft.hfft", "div.no_rounding_mode", "angle", "cat", "where"]
)
def test_pytorchs_samples_in_complex64(name):
    verdict = check_op(name, "reference", 3, torch.complex64)
    assert verdict == ("passed with gradients", "")
