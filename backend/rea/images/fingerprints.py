"""Tells near-identical pictures by 256 bits of their coarse structure, whatever their size or exposure."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_SIDE, _FREQUENCIES = 64, 16
_BASIS = np.cos(np.outer(np.arange(_FREQUENCIES), np.arange(_SIDE) + 0.5) * np.pi / _SIDE)  # Of the DCT.
_FLAT = 1  # Grey levels of spread, below which the bits would be noise.
_NEAR = 36  # Bits that may differ. Unrelated pictures differ in about 128.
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


def matches(wanted: Sequence[str], among: Sequence[str]) -> dict[int, int]:
    """`nearest` for many at once, by their places, in n log n.

    Near-identical fingerprints end up side by side in some of many orders, each by another choice of bits.
    """
    if not wanted or not among:
        return {}
    ours, theirs = _bytes(wanted), _bytes(among)
    bits = [np.unpackbits(some, axis=1) for some in (ours, theirs)]
    best, least = np.zeros(len(ours), dtype=np.intp), np.full(len(ours), _NEAR + 1)
    random = np.random.default_rng(0)
    for _ in range(_SHUFFLES):
        chosen = random.choice(_FREQUENCIES**2, 32, replace=False)
        our_keys, their_keys = (np.packbits(some.take(chosen, axis=1)).view(">u4") for some in bits)
        order = their_keys.argsort(kind="stable")
        places = their_keys[order].searchsorted(our_keys)
        for offset in range(-_REACH, _REACH):
            candidates = order[(places + offset).clip(0, len(order) - 1)]
            distances = _distances(ours, theirs[candidates])
            best, least = np.where(distances < least, candidates, best), np.minimum(distances, least)
    return {int(place): int(best[place]) for place in np.flatnonzero(least <= _NEAR)}


def _bytes(fingerprints: Sequence[str]) -> NDArray[np.uint8]:  # (fingerprints, 32)
    return np.frombuffer(bytes.fromhex("".join(fingerprints)), dtype=np.uint8).reshape(len(fingerprints), -1)


def _distances(first: NDArray[np.uint8], second: NDArray[np.uint8]) -> NDArray[np.intp]:
    return np.asarray(np.bitwise_count(first.view(np.uint64) ^ second.view(np.uint64)).sum(axis=1), np.intp)
