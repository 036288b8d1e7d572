"""Small models of the common kinds, with seeded weights."""

import torch
import torch.nn.functional as F
from torch import nn


class Residual(nn.Module):
    def __init__(self, before, after, stride):
        super().__init__()
        self.path = nn.Sequential(
            nn.Conv2d(before, after, 3, stride, 1, bias=False),
            nn.BatchNorm2d(after),
            nn.ReLU(inplace=True),
            nn.Conv2d(after, after, 3, 1, 1, bias=False),
            nn.BatchNorm2d(after),
        )
        self.shortcut = nn.Identity()
        if stride > 1:
            self.shortcut = nn.Sequential(
                nn.Conv2d(before, after, 1, stride, bias=False), nn.BatchNorm2d(after)
            )

    def forward(self, x):
        return F.relu(self.path(x) + self.shortcut(x))


def make_resnet(widths=(8, 16), depth=1):
    """Widths of 64, 128, 256 and 512 at a depth of 2 give ResNet-18."""
    torch.manual_seed(0)
    layers = [
        nn.Conv2d(3, widths[0], 7, 2, 3, bias=False),
        nn.BatchNorm2d(widths[0]),
        nn.ReLU(),
        nn.MaxPool2d(3, 2, 1),
    ]
    for before, after in zip((widths[0], *widths), widths, strict=False):
        layers.append(Residual(before, after, after // before))
        layers += [Residual(after, after, 1) for _ in range(depth - 1)]
    head = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(widths[-1], 10)
    return nn.Sequential(*layers, *head)


class UNet(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.first, self.deep = (
            nn.Conv2d(3, 8, 3, padding=1),
            nn.Conv2d(8, 16, 3, padding=1),
        )
        self.norm, self.up = nn.GroupNorm(4, 16), nn.ConvTranspose2d(16, 8, 2, 2)
        self.last = nn.Conv2d(16, 3, 1)

    def forward(self, x):
        skip = F.silu(self.first(x))
        deep = F.silu(self.norm(self.deep(F.max_pool2d(skip, 2))))
        return self.last(torch.cat([skip, self.up(deep)], 1))


def make_gan():
    torch.manual_seed(0)
    generator = nn.Sequential(
        nn.ConvTranspose2d(8, 16, 4, bias=False),
        nn.BatchNorm2d(16),
        nn.ReLU(),
        nn.ConvTranspose2d(16, 3, 4, 2, 1),
        nn.Tanh(),
    )
    critic = nn.Sequential(
        nn.Conv2d(3, 8, 4, 2, 1, bias=False),
        nn.BatchNorm2d(8),
        nn.LeakyReLU(0.2),
        nn.Conv2d(8, 1, 4),
    )
    return generator, critic


class Language(nn.Module):
    """One causal block, whose head is tied to its embedding."""

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.words, self.places = nn.Embedding(11, 16), nn.Embedding(32, 16)
        self.norm, self.mix = nn.LayerNorm(16), nn.Linear(16, 48)
        self.head, self.unused = nn.Linear(16, 11, bias=False), nn.Linear(2, 2)
        self.head.weight = self.words.weight

    def forward(self, tokens):
        batch, length = tokens.shape
        x = self.words(tokens) + self.places(torch.arange(length))
        heads = (
            self.mix(self.norm(x)).view(batch, length, 3, 2, 8).permute(2, 0, 3, 1, 4)
        )
        attended = F.scaled_dot_product_attention(*heads, is_causal=True)
        return self.head(x + F.gelu(attended.transpose(1, 2).flatten(2)))


def draw(*shape, seed=0):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed))


def draw_labels(count, *shape, seed=0):
    return torch.randint(count, shape, generator=torch.Generator().manual_seed(seed))


def assert_near(actual, expected, share=1e-4):
    """The error is judged by the result's scale."""
    actual, expected = (
        torch.from_dlpack(actual.detach() if torch.is_tensor(actual) else actual),
        expected.detach(),
    )
    limit = share * float(expected.abs().max()) + 1e-7
    torch.testing.assert_close(actual, expected, rtol=0, atol=limit)
