"""Cases for the one op of the family Autodiff that runs alone."""

import torch

from differential import ALL, EXACT_SIGNS, Args, case


@case("detach", oracle=torch.detach, tolerance=EXACT_SIGNS, calls=0.5)
def detach(draw):
    return Args(draw.values(draw.shape(), draw.dtype(ALL)))
