"""tuff.from_torch and tuff.training_step."""

import copy
import subprocess
import sys

import pytest
import torch
import torch.nn.functional as F
from torch.export import Dim

import tuff
from dice import SCALE
from torch_models import Language, UNet, assert_near, draw, draw_labels, make_resnet


def test_importing_tuff_imports_no_framework():
    check = "import sys, tuff; assert not {'torch', 'onnx'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_a_model_is_called_printed_and_saved(tmp_path):
    model, x = make_resnet().eval(), draw(2, 3, 24, 24)
    imported = tuff.from_torch(model, (x,), dynamic_shapes=({0: Dim("batch")},))
    for op in "conv2d", "batch_norm", "max_pool2d":
        assert f"tuff.{op}" in imported.mlir
    imported.save(tmp_path / "model.tuff")
    forms = (
        imported,
        tuff.load(tmp_path / "model.tuff"),
        tuff.compile(imported.mlir, "reference"),
    )
    for form, count in zip(forms, (5, 1, 3), strict=True):
        assert_near(form(draw(count, 3, 24, 24)), model(draw(count, 3, 24, 24)))


def test_attention_stays_whole_at_any_length():
    model, length = Language().eval(), Dim("length", max=32)
    program = torch.export.export(
        model, (draw_labels(11, 2, 5),), dynamic_shapes=({1: length},)
    )
    imported = tuff.from_torch(program)
    for op in "scaled_dot_product_attention", "layer_norm":
        assert f'"tuff.{op}"' in imported.mlir
    assert_near(imported(draw_labels(11, 2, 19)), model(draw_labels(11, 2, 19)))
    with pytest.raises(tuff.Error, match="33, but was exported for"):
        imported(draw_labels(11, 2, 33))
    with pytest.raises(tuff.Error, match=r"expects int64 of shape \(2, \?\)"):
        imported(draw_labels(11, 3, 5))


def test_arguments_and_results_keep_their_nesting():
    class Nested(torch.nn.Module):
        def forward(self, pair, *, scale, shift):
            return {"sum": (pair[0] + pair[1]) * scale + shift, "none": None}

    a, b = draw(3), draw(3, seed=1)
    imported = tuff.from_torch(Nested(), ([a, b],), {"scale": 2, "shift": a})
    result = imported([b, b], shift=a, scale=2)
    assert result["none"] is None
    assert_near(result["sum"], 4 * b + a)
    with pytest.raises(tuff.Error, match="exported as 2, not 3"):
        imported([a, b], scale=3, shift=a)
    with pytest.raises(tuff.Error, match="not nested as"):
        imported(a, b, scale=2, shift=a)


def test_a_model_that_trains_is_refused_for_inference():
    with pytest.raises(tuff.Error, match=r"call its eval\(\)"):
        tuff.from_torch(make_resnet(), (draw(2, 3, 24, 24),))


def classify(model, x, labels):
    return F.cross_entropy(model(x).flatten(0, -2), labels.flatten())


def make_descent(parameters):
    return torch.optim.SGD(
        parameters, 0.005, momentum=0.9, dampening=0.1, weight_decay=1e-2
    )


def make_adamw(parameters):
    first, *others = parameters
    groups = [{"params": [first], "lr": 3e-3, "weight_decay": 0}, {"params": others}]
    return torch.optim.AdamW(groups, weight_decay=0.1)


TASKS = {
    "resnet": (
        make_resnet,
        classify,
        make_descent,
        lambda seed: (draw(8, 3, 64, 64, seed=seed), draw_labels(10, 8, seed=seed)),
    ),
    "unet": (
        UNet,
        lambda model, x: F.mse_loss(model(x), x),
        make_adamw,
        lambda seed: (draw(2, 3, 8, 8, seed=seed),),
    ),
    "language": (
        Language,
        classify,
        lambda p: torch.optim.SGD(p, 0.01, momentum=0.5, nesterov=True),
        lambda seed: (
            draw_labels(11, 2, 6, seed=seed),
            draw_labels(11, 2, 6, seed=seed + 99),
        ),
    ),
}


def compare_twenty_steps(make_model, loss, make_optimizer, make_batch):
    # In f32, PyTorch itself soon takes another side of some ReLU.
    model, exact = make_model(), make_model().double()
    optimizer, theirs = (make_optimizer(list(m.parameters())) for m in (model, exact))
    step = tuff.training_step(model, loss, optimizer, make_batch(0))
    for seed in range(20):
        batch = make_batch(seed)
        theirs.zero_grad()
        expected = loss(
            exact, *(x.double() if x.is_floating_point() else x for x in batch)
        )
        expected.backward()
        theirs.step()
        assert step(*batch).item() == pytest.approx(expected.item(), rel=1e-3)
        for each in optimizer, theirs:
            each.param_groups[-1]["lr"] *= 0.9
    return step, (model, optimizer), (exact, theirs)


@pytest.mark.skipif(SCALE == 1, reason="scripts/test --full")
def test_twenty_steps_of_resnet18_follow_pytorch():
    compare_twenty_steps(
        lambda: make_resnet((64, 128, 256, 512), 2),
        classify,
        # At 0.005, PyTorch's own losses in f32 and f64 part by 7% within these steps.
        lambda parameters: torch.optim.SGD(parameters, 5e-5, momentum=0.9),
        TASKS["resnet"][3],
    )


@pytest.mark.parametrize("task", TASKS)
def test_twenty_steps_follow_pytorch_and_can_be_written_back(task):
    step, (model, optimizer), (exact, theirs) = compare_twenty_steps(*TASKS[task])
    step.write_back()
    for name, value in exact.state_dict().items():
        assert_near(model.state_dict()[name].to(value.dtype), value, 1e-2)
    for own, weight in zip(model.parameters(), exact.parameters(), strict=True):
        for key, value in theirs.state[weight].items():
            assert_near(optimizer.state[own][key].to(value.dtype), value, 1e-2)


def test_a_saved_step_takes_and_gives_its_state(tmp_path):
    torch.manual_seed(0)
    model, x = torch.nn.Linear(3, 2), draw(4, 3)
    optimizer = torch.optim.Adam(model.parameters(), 0.1, weight_decay=0.5)
    twin, theirs = copy.deepcopy((model, optimizer))
    step = tuff.training_step(
        model,
        lambda m, x: m(x).square().mean(),
        optimizer,
        (x,),
        dynamic_shapes=({0: Dim("n")},),
    )
    step.save(tmp_path / "step.tuff")
    assert list(step.state)[:2] == ["weight", "weight:step"]
    saved = tuff.load(tmp_path / "step.tuff")
    *state, loss = saved(*step.state.values(), torch.tensor([0.1]), draw(7, 3))
    expected = twin(draw(7, 3)).square().mean()
    expected.backward()
    theirs.step()
    assert_near(loss, expected)
    assert_near(state[0], twin.weight)

    optimizer.param_groups[0]["eps"] = 1
    with pytest.raises(tuff.Error, match="only the learning rate may change"):
        step(x)
    with pytest.raises(tuff.Error, match="but got RMSprop"):
        tuff.training_step(
            model, classify, torch.optim.RMSprop(model.parameters()), (x,)
        )


def test_attention_drops_weights_in_training():
    class Attend(torch.nn.Module):
        def forward(self, q, k, v):
            return F.scaled_dot_product_attention(
                q, k, v, dropout_p=0.5, enable_gqa=True
            )

    q, k, v = draw(1, 4, 50, 3), draw(1, 2, 6, 3), torch.eye(6).expand(1, 2, 6, 6)
    y = torch.from_dlpack(
        tuff.from_torch(Attend(), (q, k, v), device="reference")(q, k, v)
    )
    assert float((y == 0).float().mean()) == pytest.approx(0.5, abs=0.1)
    assert_near(
        y, 2 * (y != 0) * F.scaled_dot_product_attention(q, k, v, enable_gqa=True)
    )


def test_an_error_on_the_device_names_the_models_line():
    imported = tuff.from_torch(Language().eval(), (draw_labels(11, 2, 5),))
    line = Language.forward.__code__.co_firstlineno + 2
    with pytest.raises(tuff.Error, match=rf"torch_models.py:{line}"):
        imported(draw_labels(11, 2, 5) + 11)


def test_a_resize_keeps_the_first_elements():
    class Resize(torch.nn.Module):
        def forward(self, x):
            return (x + 1).resize_(2, 2)

    x = draw(2, 3)
    assert_near(tuff.from_torch(Resize(), (x,))(x), Resize()(x))
