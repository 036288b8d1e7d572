"""The rows of suite `models`: seeded networks, their inputs, and how they are trained."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torchvision import models

from networks import Dcgan, Gpt2, UNet

# With the usual eps, the first step would be the gradient's sign, which a rounding flips.
_ADAM = partial(torch.optim.Adam, eps=1e-3)


@dataclass(frozen=True)
class Training:
    """A step under bf16 autocast, on f32 weights."""

    judge: Callable[..., Tensor]
    optimizer: Callable[..., torch.optim.Optimizer]

    def compute_loss(self, model: nn.Module, *inputs: Tensor) -> Tensor:
        with torch.autocast(inputs[0].device.type, torch.bfloat16, cache_enabled=False):
            return self.judge(model, *inputs)


@dataclass(frozen=True)
class ModelRow:
    name: str
    workload: str
    # The ratio to PyTorch that the project aims for.
    goal: float
    make_model: Callable[[], nn.Module]
    # A float is drawn in a shape, and an integer in a shape and below a bound.
    inputs: Sequence[tuple[tuple[int, ...], int | None]]
    # None for inference in f16.
    training: Training | None = None

    def build(self) -> tuple[nn.Module, list[Tensor]]:
        """Returns the same model and inputs each time, on the CPU."""
        torch.manual_seed(0)
        model = self.make_model()
        _roughen(model)
        inputs = [
            torch.randint(bound, shape) if bound else torch.randn(shape)
            for shape, bound in self.inputs
        ]
        if self.training:
            return model.train(), inputs
        _calibrate(model, inputs[0].shape)
        halves = [x.half() if x.is_floating_point() else x for x in inputs]
        return model.eval().half().requires_grad_(False), halves


def _roughen(model: nn.Module) -> None:
    """Weights that start as zeros or ones would hide errors, and be compiled away."""
    with torch.no_grad():
        for weight in model.parameters():
            if weight.min() == weight.max():
                weight.add_(torch.randn_like(weight), alpha=0.02)


def _calibrate(model: nn.Module, shape: Sequence[int]) -> None:
    """Without true running statistics, activations would leave the range of f16."""
    norms = [each for each in model.modules() if isinstance(each, nn.BatchNorm2d)]
    for norm in norms:
        norm.momentum = 1.0
    if norms:
        with torch.no_grad():
            model.train()(torch.randn(2, *shape[1:]))


def _make_tiny_classifier(block: nn.Module) -> nn.Module:
    stem = nn.Conv2d(3, 4, 1, bias=False), nn.BatchNorm2d(4), nn.MaxPool2d(2)
    head = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(4, 10)
    return nn.Sequential(*stem, block, *head)


def _make_resnet(smoke: bool) -> Any:
    if smoke:
        model = _make_tiny_classifier(models.resnet.Bottleneck(4, 1))
    else:
        model = models.resnet50()
    # With branches at full strength, rounding errors would swamp the gradients.
    for block in model.modules():
        if isinstance(block, models.resnet.Bottleneck):
            nn.init.constant_(block.bn3.weight, 0.2)
    return model


def _make_mobilenet(smoke: bool) -> Any:
    if smoke:
        return _make_tiny_classifier(models.mobilenetv2.InvertedResidual(4, 4, 1, 1))
    return models.mobilenet_v2()


def _make_vit(smoke: bool) -> Any:
    if smoke:
        return models.VisionTransformer(4, 2, 1, 1, 4, 4, num_classes=10)
    return models.vit_b_16()


def _classify(model: nn.Module, x: Tensor, labels: Tensor) -> Tensor:
    return F.cross_entropy(model(x).float(), labels)


def _criticize(model: nn.Module, real: Tensor, noise: Tensor) -> Tensor:
    on_real, on_fake = model(real, noise)
    return F.softplus(-on_real.float()).mean() + F.softplus(on_fake.float()).mean()


def _list_classifiers(smoke: bool) -> list[ModelRow]:
    side, many = (4, 2) if smoke else (224, 64)
    return [
        ModelRow(
            f"{name}_{nominal}",
            f"{title}, {batch}x3x{side}x{side}",
            goal,
            partial(make, smoke),
            [((batch, 3, side, side), None)],
        )
        for name, title, make, goals in [
            ("resnet50", "ResNet-50", _make_resnet, (1.5, 1.2)),
            ("mobilenet_v2", "MobileNetV2", _make_mobilenet, (2.0, 2.0)),
            ("vit_b16", "ViT-B/16", _make_vit, (0.75, 0.6)),
        ]
        for nominal, batch, goal in zip((1, 64), (1, many), goals, strict=True)
    ]


def _list_language_rows(smoke: bool) -> list[ModelRow]:
    words, width, heads, layers = (11, 4, 2, 1) if smoke else (50257, 768, 12, 12)
    length = 4 if smoke else 512
    make = partial(Gpt2, words, 2 * length, width, heads, layers)
    cache = [((1, heads, length, width // heads), None)] * (2 * layers)
    prompt, step = [((1, length), words)], [((1, 1), words), *cache]
    return [
        ModelRow("gpt2_prompt", f"GPT-2, {length} tokens", 0.75, make, prompt),
        ModelRow("gpt2_decode", f"GPT-2, 1 token after {length}", 1.5, make, step),
    ]


def _list_unet_rows(smoke: bool) -> tuple[ModelRow, ModelRow]:
    widths, batch, side = ([2], 2, 4) if smoke else ([64, 128, 256, 512], 8, 256)
    make = partial(UNet, [*widths, 2 * widths[-1]], classes=2)
    images, labels = ((batch, 3, side, side), None), ((batch, side, side), 2)
    workload = f"U-Net, {batch}x3x{side}x{side}"
    adam = Training(_classify, partial(_ADAM, lr=1e-3))
    return (
        ModelRow("unet_inference", workload, 1.0, make, [images]),
        ModelRow(
            "unet_training", f"{workload}, Adam", 1.2, make, [images, labels], adam
        ),
    )


def _get_resnet_training(smoke: bool) -> ModelRow:
    batch, side, classes = (4, 4, 10) if smoke else (64, 224, 1000)
    return ModelRow(
        "resnet50_training",
        f"ResNet-50, {batch}x3x{side}x{side}, SGD with momentum",
        1.2,
        partial(_make_resnet, smoke),
        [((batch, 3, side, side), None), ((batch,), classes)],
        Training(_classify, partial(torch.optim.SGD, lr=0.01, momentum=0.9)),
    )


def _get_dcgan_training(smoke: bool) -> ModelRow:
    widths, batch, latent = ([2], 4, 2) if smoke else ([64, 128, 256, 512], 128, 100)
    side = 4 << len(widths)
    return ModelRow(
        "dcgan_training",
        f"DCGAN, {batch}x3x{side}x{side}, Adam",
        1.2,
        partial(Dcgan, widths, latent),
        [((batch, 3, side, side), None), ((batch, latent, 1, 1), None)],
        Training(_criticize, partial(_ADAM, lr=2e-4, betas=(0.5, 0.999))),
    )


def list_rows(smoke: bool) -> list[ModelRow]:
    """With `smoke`, the networks keep one block of each kind, on tiny inputs."""
    unet, unet_training = _list_unet_rows(smoke)
    return [
        *_list_classifiers(smoke),
        unet,
        *_list_language_rows(smoke),
        _get_resnet_training(smoke),
        unet_training,
        _get_dcgan_training(smoke),
    ]
