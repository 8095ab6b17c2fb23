"""Tells near-identical pictures by 256 bits of their coarse structure, whatever their size or exposure."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_SIDE, _FREQUENCIES = 64, 16
_BASIS = np.cos(np.outer(np.arange(_FREQUENCIES), np.arange(_SIDE) + 0.5) * np.pi / _SIDE)  # Of the DCT.
_FLAT = 1  # Grey levels of spread, below which the bits would be noise.
_NEAR = 44  # Bits that may differ. Unrelated pictures differ in about 128.
_SHUFFLES, _REACH = 48, 3


def fingerprint(picture: Image.Image) -> str | None:
    """None for a blank picture, which resembles nothing."""
    grey = np.asarray(picture.convert("L").resize((_SIDE, _SIDE), Image.Resampling.BOX), dtype=np.float64)
    if grey.std() < _FLAT:
        return None
    waves = _BASIS @ grey @ _BASIS.T
    return np.packbits(waves > np.median(waves)).tobytes().hex()


def nearest(wanted: str, among: Sequence[str]) -> int | None:
    """The place of the one most like it, if that is near-identical."""
    if not among:
        return None
    distances = _distances(_bytes([wanted]), _bytes(among))
    return int(distances.argmin()) if distances.min() <= _NEAR else None


def matches_across(fingerprints: Sequence[str], groups: Sequence[int | str]) -> dict[int, int]:
    """For each that has one, a near-identical picture of another group, both by their places. In n log n.

    Near-identical fingerprints end up side by side in some of many orders, each by another choice of bits.
    """
    if len(set(groups)) < 2:
        return {}
    packed, labels = _bytes(fingerprints), np.unique(groups, return_inverse=True)[1]
    bits, count = np.unpackbits(packed, axis=1), len(packed)
    best, least = np.zeros(count, dtype=np.intp), np.full(count, _NEAR + 1)
    random = np.random.default_rng(0)
    for _ in range(_SHUFFLES):
        chosen = random.choice(_FREQUENCIES**2, 32, replace=False)
        order = np.packbits(bits.take(chosen, axis=1)).view(">u4").argsort(kind="stable")
        # Neighbours are counted from the ends of each run of one group, however long the drone hovered.
        runs = np.cumsum(np.diff(labels[order], prepend=0) != 0)
        starts, ends = runs.searchsorted(runs), runs.searchsorted(runs, side="right")
        own = packed[order]
        for places in (*(starts - 1 - step, ends + step) for step in range(_REACH)):
            others = order[places.clip(0, count - 1)]
            distances = _distances(own, packed.take(others, axis=0))
            is_better = (distances < least[order]) & (labels[others] != labels[order])
            best[order[is_better]], least[order[is_better]] = others[is_better], distances[is_better]
    return {int(place): int(best[place]) for place in np.flatnonzero(least <= _NEAR)}


def _bytes(fingerprints: Sequence[str]) -> NDArray[np.uint8]:  # (fingerprints, 32)
    return np.frombuffer(bytes.fromhex("".join(fingerprints)), dtype=np.uint8).reshape(len(fingerprints), -1)


def _distances(first: NDArray[np.uint8], second: NDArray[np.uint8]) -> NDArray[np.intp]:
    return np.asarray(np.bitwise_count(first.view(np.uint64) ^ second.view(np.uint64)).sum(axis=1), np.intp)
