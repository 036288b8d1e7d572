"""Cases for what the front end adds to the ops: promotion and Python scalars."""

import torch

from differential import FLOATS, Args, case, summed, ulps


@case("add", "mul", tolerance={"add": summed(1), "mul": ulps(1)})
def mixed_floats(draw):
    shapes = draw.broadcast_shapes(2, min_rank=1)
    # An operand of rank 0 would be rounded to the other's type first.
    return Args(*(draw.values(shape or [1], draw.dtype(FLOATS)) for shape in shapes))


@case("mul", tolerance=ulps(1))
def scalar(draw):
    x = draw.values(draw.shape(), draw.dtype(FLOATS))
    return Args(x, draw.pick([2, -0.1, 1e5, True]))


@case("softmax", oracle=torch.softmax, tolerance=ulps(128))
def strided(draw):
    x = draw.values(draw.shape(min_rank=2), draw.dtype(FLOATS))
    return Args(x.transpose(0, -1)[::2], dim=draw.axis(x.ndim))
