"""Cases for resizing, its gradient, and sampling on grids."""

import torch
from torch.nn import functional

from differential import ALL, Args, case, scaled
from differential.compare import magnitude

RANKS = {"linear": 1, "trilinear": 3} | dict.fromkeys(
    ["bilinear", "bicubic", "lanczos3", "lanczos"], 2
)
NEAREST = ["nearest", "nearest-exact"]
MODES = [*NEAREST, *RANKS, "area", "bilinear"]


def blend_lanczos(x, places, width=1):
    """Filters axis 2 around each of `places` by a dense matrix, and puts it last."""
    t = (torch.arange(x.shape[2])[:, None] - places) / width
    weights = t.sinc() * (t / 3).sinc() * (t.abs() < 3)
    return x.movedim(2, -1) @ (weights / weights.sum(0))


def lanczos3(x, size, align_corners=False):
    for m in size:
        n, outputs = x.shape[2], torch.arange(m, dtype=x.dtype)
        places = (outputs + 0.5) * n / m - 0.5
        if align_corners:
            places = outputs * (n - 1) / max(m - 1, 1)
        x = blend_lanczos(x, places)
    return x


def lanczos(x, size=None, scale_factor=None, recompute_scale_factor=False, **_):
    """The antialiased filter, which PyTorch 2.11 lacks. See test_oracles.py."""
    for axis in range(2):
        n = x.shape[2]
        m = size[axis] if size else int(n * scale_factor[axis])
        step = n / m if size or recompute_scale_factor else 1 / scale_factor[axis]
        places = (torch.arange(m, dtype=x.dtype) + 0.5) * step - 0.5
        x = x.movedim(2, -1) if m == n else blend_lanczos(x, places, max(step, 1))
    return x


def antialiased(x, mode, size=None, scale_factor=None, **clauses):
    """Resizes one axis at a time, since PyTorch errs on outputs of one column."""
    for axis in (1, 0):
        new_size = size and [x.shape[2], size[axis]]
        factors = scale_factor and [1, scale_factor[axis]]
        x = functional.interpolate(x, new_size, factors, mode, **clauses).mT
    return x


def interpolate(x, mode, **clauses):
    if mode == "lanczos3":
        return lanczos3(x, **clauses)
    if mode == "lanczos":
        return lanczos(x, **clauses)
    extents = x.shape[2:]
    if mode in NEAREST:
        # PyTorch rounds coordinates in the tensor's type, and Tuff always in f32.
        places = torch.arange(extents.numel()).reshape(1, 1, *extents).float()
        places = functional.interpolate(places, mode=mode, **clauses)
        return x.flatten(2)[..., places[0, 0].long()]
    # PyTorch refuses 0 channels, but not an empty batch.
    resize = antialiased if clauses.get("antialias") else functional.interpolate
    y = resize(x.flatten(0, 1)[:, None], mode=mode, **clauses)
    return y.reshape(*x.shape[:2], *y.shape[2:])


def interpolate_backward(gradient, x, mode, **clauses):
    if "scale_factor" not in clauses:
        clauses["size"] = gradient.shape[2:]
    elif clauses.get("antialias"):
        # PyTorch copies an axis that keeps its extent, but filters its gradient.
        axes = zip(x.shape[2:], clauses["scale_factor"], strict=True)
        clauses["scale_factor"] = [1 if int(n * f) == n else f for n, f in axes]
    x = torch.zeros_like(x, requires_grad=True)
    y = interpolate(x, mode, **clauses)
    return torch.autograd.grad(y, x, gradient, create_graph=gradient.requires_grad)[0]


def draw_image_shape(draw, rank):
    leading = [draw.integer(1, 2), draw.integer(1, 3)]
    if draw.size == "empty":
        leading[draw.integer(0, 1)] = 0
    return leading + draw.extents(rank, 900 if draw.size == "large" else 80)


def draw_resize(draw, mode):
    """Returns an input's shape, and the clauses."""
    shape = draw_image_shape(draw, RANKS.get(mode) or draw.integer(1, 3))
    clauses = {"mode": mode}
    if mode != "lanczos3" and draw.chance(0.5):
        factors = [2, 2, 3, 1.5, 0.5, 0.3, 1.7, 2.3, 1.05]
        clauses["scale_factor"] = [
            draw.pick([f for f in factors if f * n >= 1]) for n in shape[2:]
        ]
        clauses |= draw.some(recompute_scale_factor=draw.chance(0.3))
    else:
        clauses["size"] = [
            draw.pick([1, n, 2 * n, *draw.rng.integers(1, 2 * n + 9, 4).tolist()])
            for n in shape[2:]
        ]
    if mode in RANKS and mode != "lanczos":
        clauses |= draw.some(align_corners=draw.chance(0.6))
    if mode == "lanczos" or (mode in ("bilinear", "bicubic") and draw.chance(0.3)):
        clauses["antialias"] = True
    return shape, clauses


def largest_input(x, *_, **__):
    return magnitude(x).max() if x.numel() else 0


@case("interpolate", oracle=interpolate)
def nearest(draw):
    shape, clauses = draw_resize(draw, draw.turn(NEAREST))
    return Args(draw.values(shape, draw.dtype(ALL)), **clauses)


# In f64, the rounding of coordinates up to some hundreds shows.
def blending(units, dtype, terms=None):
    return scaled(units * (64 if dtype == torch.float64 else 1), terms)


# Values stay finite: which taps of weight 0 are read varies within PyTorch.
@case("interpolate", oracle=interpolate, calls=2)
def filtered(draw):
    shape, clauses = draw_resize(draw, draw.turn(MODES[2:]))
    x = draw.values(shape, draw.dtype(), finite=True)
    return Args(x, **clauses).within(blending(8, x.dtype, largest_input))


@case("interpolate_backward", oracle=interpolate_backward, calls=3)
def resize_gradient(draw):
    shape, clauses = draw_resize(draw, draw.turn(MODES))
    x = draw.plain(shape, draw.dtype())
    gradient = draw.plain(interpolate(x.double(), **clauses).shape, x.dtype)
    if draw.chance(0.5):
        clauses.pop("size", None)
    return Args(gradient, x, **clauses).within(blending(16, x.dtype))


def steepest_step(x, grid, *_, **__):
    """An error in a coordinate grows with the extent, and meets the image's slope."""
    return largest_input(x) * max(x.shape[2:])


@case("grid_sample", tolerance=scaled(8, steepest_step), calls=3)
def sampled(draw):
    mode = draw.turn(["bilinear", "nearest", "bicubic"])
    rank, dtype = 2 if mode == "bicubic" else draw.pick([2, 2, 3]), draw.dtype()
    shape = draw_image_shape(draw, rank)
    grid_shape = [
        shape[0],
        *draw.extents(rank, 900 if draw.size == "large" else 50),
        rank,
    ]
    reach = draw.pick([1, 1.3, 4])
    grid = draw.uniform(grid_shape, dtype, -reach, reach)
    if mode == "nearest" or draw.chance(0.3):
        # These give exact coordinates, ties and borders among them.
        grid = (grid * 16).round() / 16
    padding_mode = draw.pick(["zeros", "border", "reflection"])
    x = draw.values(shape, dtype, finite=mode != "nearest")
    return Args(x, grid, mode, padding_mode, draw.chance(0.5))


def affine_grid(theta, size, align_corners):
    """PyTorch refuses an empty batch, so this adds a sample and drops it."""
    theta = torch.cat([theta, theta.new_zeros(1, *theta.shape[1:])])
    return functional.affine_grid(theta, [len(theta), 1, *size[2:]], align_corners)[:-1]


@case("affine_grid", oracle=affine_grid, tolerance=scaled(8, largest_input))
def affine(draw):
    rank = draw.turn([2, 3])
    size = draw_image_shape(draw, rank)
    theta = draw.plain([size[0], rank, rank + 1], draw.dtype())
    return Args(theta, size, draw.chance(0.5) and min(size[2:]) > 1)
