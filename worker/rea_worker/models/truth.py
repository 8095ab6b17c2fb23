from dataclasses import dataclass

from torch import Tensor


@dataclass(frozen=True)
class Truth:
    """What a detector should find in a batch of B pictures: N objects, of C categories. In pixels."""

    pictures: Tensor  # (N,), which one each is in
    categories: Tensor  # (N,)
    bounds: Tensor  # (N, 4), upright, and cut off at the picture's border
    boxes: Tensor  # (N, 5), whole: cx, cy, w, h and angle
    is_known: Tensor  # (B, h, w, C), in cells of 4 pixels: whether anything unlisted there is background
