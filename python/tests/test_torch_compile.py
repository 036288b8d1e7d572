"""torch.compile(backend="tuff")."""

import copy

import pytest
import torch
import torch.nn.functional as F
from torch._dynamo.exc import BackendCompilerFailed

import tuff
from torch_models import (
    Language,
    UNet,
    assert_near,
    draw,
    draw_labels,
    make_gan,
    make_resnet,
)
from tuff import _program
from tuff._torch import transfer

pytestmark = pytest.mark.usefixtures("forget_graphs")


def compile_copy(model, **settings):
    twin = copy.deepcopy(model)
    return twin, torch.compile(twin, backend="tuff", fullgraph=True, **settings)


def assert_same_step(model, twin, compiled, x, share=1e-4):
    expected, actual = model(x), compiled(x)
    assert_near(actual, expected, share)
    for y in expected, actual:
        y.backward(draw(*y.shape).to(y.dtype))
    for own, theirs in zip(twin.parameters(), model.parameters(), strict=True):
        assert (own.grad is None) == (theirs.grad is None)
        if theirs.grad is not None:
            assert_near(own.grad, theirs.grad, 10 * share)


def test_results_gradients_and_running_statistics_match():
    model = make_resnet()
    twin, compiled = compile_copy(model)
    assert_same_step(model, twin, compiled, draw(4, 3, 24, 24))
    for own, theirs in zip(twin.buffers(), model.buffers(), strict=True):
        assert_near(own, theirs)


def test_one_program_serves_every_batch_and_length(monkeypatch):
    built = []
    build = _program._build
    monkeypatch.setattr(_program, "_build", lambda *a: built.append(a) or build(*a))
    model = Language()
    twin, compiled = compile_copy(model, dynamic=True, options={"device": "reference"})
    for shape in (3, 5), (4, 9), (7, 2):
        assert_same_step(model, twin, compiled, draw_labels(11, *shape))
    assert len(built) == 2


def test_an_op_that_needs_a_static_extent_gets_a_program_for_each():
    compiled = torch.compile(
        lambda x: x.topk(len(x) // 2)[0], backend="tuff", dynamic=True
    )
    for count in 6, 9:
        assert torch.equal(compiled(draw(count)), draw(count).topk(count // 2)[0])


def test_autocast():
    model = Language()
    twin, compiled = compile_copy(model, options={"device": "reference"})
    with torch.autocast("cpu", torch.bfloat16):
        assert_same_step(model, twin, compiled, draw_labels(11, 3, 5), share=2e-2)


def test_a_gan_follows_pytorchs_losses():
    def train(wrap):
        networks = make_gan()
        make, judge = map(wrap, networks)
        optimizers = [
            torch.optim.Adam(n.parameters(), 1e-3, (0.5, 0.999)) for n in networks
        ]
        losses = []
        for step in range(20):
            real, fake = (
                draw(6, 3, 8, 8, seed=step).tanh(),
                make(draw(6, 8, 1, 1, seed=step)),
            )
            for number in 1, 0:
                if number:
                    loss = (
                        F.softplus(-judge(real)) + F.softplus(judge(fake.detach()))
                    ).mean()
                else:
                    loss = F.softplus(-judge(fake)).mean()
                optimizers[number].zero_grad()
                loss.backward()
                optimizers[number].step()
                losses.append(loss.item())
        return losses

    actual = train(lambda network: torch.compile(network, backend="tuff"))
    assert actual == pytest.approx(train(lambda network: network), rel=1e-3)


def test_weights_are_uploaded_again_only_when_they_change(monkeypatch):
    uploads = []
    monkeypatch.setattr(
        transfer,
        "tensor",
        lambda x, device: uploads.append(x) or tuff.tensor(x, device=device),
    )
    model, x = torch.nn.Linear(40, 30), draw(2, 40)
    compiled = torch.compile(model, backend="tuff")

    def count_uploads():
        uploads.clear()
        assert_near(compiled(x), model(x))
        return len(uploads)

    assert [count_uploads(), count_uploads()] == [2, 0]
    with torch.no_grad():
        model.weight[3, 1] += 1
    assert count_uploads() == 1
    model.weight.data.mul_(2)
    model.bias.data = model.bias.data + 1
    assert [count_uploads(), count_uploads()] == [2, 0]


def test_saved_activations_stay_on_the_device(monkeypatch):
    shapes, download = [], transfer.download
    monkeypatch.setattr(
        transfer, "download", lambda x, *a: shapes.append(x.shape) or download(x, *a)
    )
    compiled = torch.compile(lambda x: (x @ x.T).tanh().sum(), backend="tuff")
    x = draw(5, 3).requires_grad_()
    first, second = compiled(x), compiled(x * 2)
    first.backward()
    assert shapes == [(), (), (5, 3)]
    assert_near(x.grad, torch.func.grad(lambda x: (x @ x.T).tanh().sum())(x))
    assert second.requires_grad

    with torch.autograd.graph.saved_tensors_hooks(torch.clone, torch.clone):
        loss = compiled(x)
    with pytest.raises(tuff.Error, match="keeps those on the device"):
        loss.backward()


def test_views_and_changes_in_place_keep_their_meaning():
    def function(x, y):
        y.mul_(2)
        z = x.sin()
        return z.T[1:], z[:, 1], x[::2], z.sum(0).expand(2, 3)

    pairs = [(draw(4, 3).requires_grad_(), draw(2)) for _ in range(2)]
    results = torch.compile(function, backend="tuff", dynamic=True)(*pairs[0])
    for actual, expected in zip(results, function(*pairs[1]), strict=True):
        assert_near(actual, expected)
        assert actual.stride() == expected.stride()
    assert torch.equal(pairs[0][1], pairs[1][1])


def test_dropout_uses_one_mask_forward_and_backward():
    compiled = torch.compile(lambda x: F.dropout(x, 0.25), backend="tuff")
    x = torch.ones(4000, requires_grad=True)
    y = compiled(x)
    y.sum().backward()
    assert torch.equal(x.grad, y)
    assert float((y == 0).float().mean()) == pytest.approx(0.25, abs=0.04)
    assert not torch.equal(y, compiled(x))


def test_one_error_lists_every_missing_op_and_where_it_is():
    def function(x):
        y = torch.lgamma(x)
        return torch.special.i0(y)

    with pytest.raises(BackendCompilerFailed) as caught:
        torch.compile(function, backend="tuff")(draw(3).requires_grad_())
    message, line = str(caught.value.inner_exception), function.__code__.co_firstlineno
    assert f"lgamma.default, at {__file__}:{line + 1}" in message
    assert f"i0.default, at {__file__}:{line + 2}" in message
    assert "digamma" in message


def test_an_unknown_option_is_refused():
    with pytest.raises(BackendCompilerFailed, match="unknown options"):
        torch.compile(lambda x: -x, backend="tuff", options={"fast": 1})(draw(1))


def _train_in_parallel(rank, path):
    torch.distributed.init_process_group(
        "gloo", f"file://{path}", rank=rank, world_size=2
    )
    # Under DistributedDataParallel, Dynamo skips a model of torch.nn's classes alone.
    model = UNet()
    alone = copy.deepcopy(model)
    shared = torch.compile(
        torch.nn.parallel.DistributedDataParallel(model), backend="tuff"
    )
    for network, part in (shared, slice(3 * rank, 3 * rank + 3)), (alone, slice(6)):
        optimizer = torch.optim.SGD(network.parameters(), 0.1)
        for step in range(3):
            optimizer.zero_grad()
            network(draw(6, 3, 4, 4, seed=step)[part]).square().mean().backward()
            optimizer.step()
    for own, theirs in zip(model.parameters(), alone.parameters(), strict=True):
        assert_near(own, theirs)
    assert transfer._weights
    torch.distributed.destroy_process_group()


def test_two_processes_train_as_one(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    torch.multiprocessing.spawn(_train_in_parallel, (tmp_path / "store",), nprocs=2)


@pytest.mark.parametrize("dynamic", [False, True])
def test_a_fallback_that_is_asked_for_is_reported(dynamic):
    def function(x):
        values, _ = torch.kthvalue(torch.lgamma(x.exp() + 1), 2)
        return (values.repeat(2) * 3).sum() + x.tanh().mean()

    compiled = torch.compile(
        function, backend="tuff", dynamic=dynamic, options={"fallback": True}
    )
    x = draw(3, 5).requires_grad_()
    with pytest.warns(UserWarning, match="PyTorch runs these ops, not Tuff") as said:
        y = compiled(x)
        y.backward()
    assert f"lgamma.default, at {__file__}" in "".join(str(w.message) for w in said)
    assert_near(y, function(x))
    assert_near(x.grad, torch.func.grad(function)(x))


@pytest.mark.parametrize("mode", ["sum", "mean", "max"])
@pytest.mark.parametrize("include_last_offset", [False, True])
def test_embedding_bags(mode, include_last_offset):
    torch.manual_seed(0)
    bags = torch.nn.EmbeddingBag(
        7, 3, mode=mode, padding_idx=2, include_last_offset=include_last_offset
    )
    indices, offsets = torch.tensor([1, 2, 4, 4, 2, 6]), torch.tensor([0, 0, 4, 5, 6])
    twin, compiled = compile_copy(bags, options={"device": "reference"})
    for each in bags, compiled:
        (each(indices, offsets).square() + 1).log().sum().backward()
    assert_near(compiled(indices, offsets), bags(indices, offsets))
    assert_near(twin.weight.grad, bags.weight.grad)


def test_the_maximum_of_a_bag_is_its_first():
    weight = torch.tensor([[1, torch.nan, 0], [1, 5, torch.nan], [0, 7, -1]])
    bags = torch.nn.EmbeddingBag.from_pretrained(weight, freeze=False, mode="max")
    twin, compiled = compile_copy(bags)
    results = [each(torch.tensor([[0, 1, 2]])) for each in (compiled, bags)]
    torch.testing.assert_close(*results, equal_nan=True)
    for y in results:
        y.backward(torch.ones(1, 3))
    assert torch.equal(twin.weight.grad, bags.weight.grad)
