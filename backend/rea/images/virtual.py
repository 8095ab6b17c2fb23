"""An image that is never whole in memory, and can be cut like an array."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import NDArray

from rea.language.colour import Pixels

type Places = NDArray[np.intp]  # Rows or columns, in rising order.
type Sampler = Callable[[Places, Places], Pixels]  # The pixels where these rows and columns cross.


def virtual_pixels(width: int, height: int, sample: Sampler) -> Pixels:
    """It has a shape, and gives real arrays for `[rows, columns]`, as two slices or from `np.ix_`."""
    return cast("Pixels", _Virtual((height, width, 3), sample))


@dataclass(frozen=True)
class _Virtual:
    shape: tuple[int, int, int]
    sample: Sampler

    def __getitem__(self, key: tuple[slice | Places, slice | Places]) -> Pixels:
        rows, columns = (
            np.arange(*part.indices(length)) if isinstance(part, slice) else np.ravel(part)
            for part, length in zip(key, self.shape[:2], strict=True)
        )
        if len(rows) and len(columns):
            return self.sample(rows, columns)
        return np.empty((len(rows), len(columns), 3), dtype=np.uint8)
