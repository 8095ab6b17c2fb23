"""Deals groups of flights into splits, so that each gets its share of the images and of every category."""

import numpy as np
from numpy.typing import NDArray

from rea.geometry.overlap import Floats

_PASSES = 8
_PARTNERS = 200  # Tried in exchange for each group.
_WORTH_A_MOVE = 1e-7


def deal(
    counts: Floats,  # (groups, kinds): images, then each category's objects
    shares: Floats,  # (splits,), adding up to 1
    allowed: NDArray[np.bool_],  # (groups, splits)
    current: NDArray[np.intp],  # (groups,)
) -> NDArray[np.intp]:  # (groups,)
    """A local search from where they are now. The same input gives the same answer."""
    counts = counts[:, counts.sum(axis=0) > 0]
    parts = counts / counts.sum(axis=0)
    # The images weigh as much as all the categories together.
    weights = np.r_[1, np.full(parts.shape[1] - 1, 1 / max(parts.shape[1] - 1, 1))]
    sides = np.where(allowed[np.arange(len(current)), current], current, allowed.argmax(axis=1))
    held = np.array([parts[sides == side].sum(axis=0) for side in range(len(shares))])  # (splits, kinds)

    def cost(side: int, amounts: Floats) -> Floats:  # (..., kinds) -> (...)
        # Hellinger's distance: a category that a split lacks costs far more than one that it has too much of.
        return np.asarray((np.sqrt(amounts.clip(min=0)) - np.sqrt(shares[side])) ** 2 @ weights)

    random = np.random.default_rng(0)
    for _ in range(_PASSES):
        before = sides.copy()
        for group in random.permutation(len(sides)):
            sample = random.choice(len(sides), min(len(sides), _PARTNERS), replace=False)
            for there in np.flatnonzero(allowed[group]).tolist():
                if (here := int(sides[group])) == there:
                    continue
                partners = sample[(sides[sample] == there) & allowed[sample, here]]
                moved = np.vstack([parts[group], parts[group] - parts[partners]])  # Alone, or in exchange.
                now = float(cost(here, held[here])) + float(cost(there, held[there]))
                gains = now - cost(here, held[here] - moved) - cost(there, held[there] + moved)
                if gains[choice := gains.argmax()] > _WORTH_A_MOVE:
                    held[here] -= moved[choice]
                    held[there] += moved[choice]
                    sides[group] = there
                    if choice:
                        sides[partners[choice - 1]] = here
        if (sides == before).all():
            break
    return sides
