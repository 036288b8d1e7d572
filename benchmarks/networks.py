"""The networks of suite `models` that torchvision lacks: U-Net, DCGAN and GPT-2."""

import itertools
from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def _convolve_twice(before: int, after: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for channels in before, after:
        layers.append(nn.Conv2d(channels, after, 3, padding=1, bias=False))
        layers += nn.BatchNorm2d(after), nn.ReLU(inplace=True)
    return nn.Sequential(*layers)


class UNet(nn.Module):
    """With padded convolutions and batch norm. Each width is that of one level."""

    def __init__(self, widths: Sequence[int], classes: int) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            itertools.starmap(_convolve_twice, itertools.pairwise([3, *widths]))
        )
        steps = list(itertools.pairwise(reversed(widths)))
        self.up = nn.ModuleList(nn.ConvTranspose2d(a, b, 2, 2) for a, b in steps)
        self.merge = nn.ModuleList(_convolve_twice(2 * b, b) for _, b in steps)
        self.head = nn.Conv2d(widths[0], classes, 1)

    def forward(self, x: Tensor) -> Any:
        skips: list[Tensor] = []
        for level in self.down:
            skips.append(level(F.max_pool2d(skips[-1], 2) if skips else x))
        x = skips.pop()
        for up, merge in zip(self.up, self.merge, strict=True):
            x = merge(torch.cat([skips.pop(), up(x)], 1))
        return self.head(x)


class Dcgan(nn.Module):
    """Gives the critic's logits for real images, and for those made from noise.

    The gradient changes sign between the critic and the generator, so one loss trains
    both against each other. Images have a side of 4, doubled for each width.
    """

    def __init__(self, widths: Sequence[int], latent: int) -> None:
        super().__init__()
        self.generator, self.critic = nn.Sequential(), nn.Sequential()
        for level, pair in enumerate(itertools.pairwise([latent, *reversed(widths)])):
            stride, padding = (2, 1) if level else (1, 0)
            layer = nn.ConvTranspose2d(*pair, 4, stride, padding, bias=False)
            self.generator.extend([layer, nn.BatchNorm2d(pair[1]), nn.ReLU(True)])
        self.generator.append(nn.ConvTranspose2d(widths[0], 3, 4, 2, 1, bias=False))
        self.generator.append(nn.Tanh())
        for level, pair in enumerate(itertools.pairwise([3, *widths])):
            self.critic.append(nn.Conv2d(*pair, 4, 2, 1, bias=False))
            if level:
                self.critic.append(nn.BatchNorm2d(pair[1]))
            self.critic.append(nn.LeakyReLU(0.2, inplace=True))
        self.critic.append(nn.Conv2d(widths[-1], 1, 4, bias=False))

    def forward(self, real: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        fake = self.generator(noise)
        return self.critic(real), self.critic(2 * fake.detach() - fake)


class _Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.mix = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.project = nn.Linear(width, width)
        self.feed = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 4 * width),
            nn.GELU("tanh"),
            nn.Linear(4 * width, width),
        )

    def forward(self, x: Tensor, past: Sequence[Tensor]) -> tuple[Tensor, ...]:
        query, key, value = (
            part.unflatten(2, (self.heads, -1)).transpose(1, 2)
            for part in self.mix(x).chunk(3, 2)
        )
        if past:
            key, value = torch.cat([past[0], key], 2), torch.cat([past[1], value], 2)
        attended = F.scaled_dot_product_attention(query, key, value, is_causal=not past)
        x = x + self.project(attended.transpose(1, 2).flatten(2))
        return x + self.feed(x), key, value


class Gpt2(nn.Module):
    """Gives the last token's logits, and then each layer's keys and values.

    It takes a prompt, or one token and the keys and values of those before it.
    """

    def __init__(
        self, words: int, places: int, width: int, heads: int, layers: int
    ) -> None:
        super().__init__()
        self.words = nn.Embedding(words, width)
        self.places = nn.Embedding(places, width)
        self.blocks = nn.ModuleList(_Block(width, heads) for _ in range(layers))
        self.norm = nn.LayerNorm(width)
        for weight in self.parameters():
            if weight.dim() == 2:
                nn.init.normal_(weight, std=0.02)

    def forward(self, tokens: Tensor, *past: Tensor) -> tuple[Tensor, ...]:
        first = past[0].shape[2] if past else 0
        x = self.words(tokens) + self.places.weight[first : first + tokens.shape[1]]
        cache = []
        for number, block in enumerate(self.blocks):
            x, *pair = block(x, past[2 * number : 2 * number + 2])
            cache += pair
        return F.linear(self.norm(x[:, -1]), self.words.weight), *cache
