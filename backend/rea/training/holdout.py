"""Chooses validation images where the flights' splits give too few. It knows no database.

A round starts from the last one's weights, so an image stays for good on the side where it is first put.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from math import sqrt

import numpy as np

MOST = 24  # The stock models take seconds for each.
_FEWEST, _SHARE = 3, 0.1


@dataclass(frozen=True, slots=True)
class Frame:
    image_id: int
    flight_id: int
    name: str
    is_held_out: bool | None
    is_complete: bool
    boxes: Counter[int]  # Accepted ones, by category.


def assign(frames: Sequence[Frame], *, in_val_flights: int) -> dict[int, bool]:
    """Whether to hold out each image that gets its side now. `frames` are all those of train flights."""
    sides, groups = _groups(frames)
    complete = sum(frame.is_complete for frame in frames)
    wanted = min(max(_FEWEST, round(_SHARE * complete)), MOST, max(1, complete // 3)) - in_val_flights
    held = [frame for frame in frames if frame.is_complete and sides.get(frame.image_id, frame.is_held_out)]
    eligible = [group for group in groups if any(frame.is_complete for frame in group)]

    categories = sorted({*frame.boxes for frame in frames})

    def counts(some: Sequence[Frame]) -> list[int]:
        return [sum(f.is_complete for f in some), *(sum(f.boxes[key] for f in some) for key in categories)]

    totals = np.array(counts(frames)).clip(min=1)
    shares = np.array([counts(group) for group in eligible]).reshape(-1, len(totals)) / totals
    while len(held) < wanted and eligible:
        # The group that brings every category nearest to its due share. None then loses most of its boxes.
        place = int(((shares + counts(held) / totals - wanted / complete) ** 2).sum(axis=1).argmin())
        group, shares = eligible.pop(place), np.delete(shares, place, axis=0)
        held += [frame for frame in group if frame.is_complete]
        sides |= dict.fromkeys((frame.image_id for frame in group), True)
    for group in groups:
        if any(frame.is_complete or frame.boxes for frame in group):
            sides |= {frame.image_id: sides.get(frame.image_id, False) for frame in group}
    return sides


def _groups(frames: Sequence[Frame]) -> tuple[dict[int, bool], list[Sequence[Frame]]]:
    """The sides that new images take from their flights, and the other new images in groups to keep whole."""
    flights = defaultdict(list)
    for frame in sorted(frames, key=lambda frame: frame.name):
        flights[frame.flight_id].append(frame)
    done = [count for flight in flights.values() if (count := sum(frame.is_complete for frame in flight))]
    can_spare_one = 3 * min(done, default=1) <= sum(done) and len(done) > 1
    inherited, groups = dict[int, bool](), list[Sequence[Frame]]()
    for flight in flights.values():
        new, taken = [f for f in flight if f.is_held_out is None], {f.is_held_out for f in flight} - {None}
        if len(taken) == 1:
            inherited |= dict.fromkeys((frame.image_id for frame in new), True in taken)
        elif new:
            groups += (
                [new] if can_spare_one and not taken else _runs(new, max(2, round(sqrt(len(flight)) / 3)))
            )
    return inherited, groups


def _runs(frames: Sequence[Frame], length: int) -> Iterator[Sequence[Frame]]:
    """Of about this length, cut where names differ soonest: as a rule, where another take begins."""
    start = 0
    while len(frames) - start >= 2 * length:
        ends = range(start + (length + 1) // 2, start + 2 * length)
        end = min(ends, key=lambda n: (_kinship(frames[n - 1].name, frames[n].name), abs(n - start - length)))
        yield frames[start:end]
        start = end
    yield frames[start:]


def _kinship(first: str, second: str) -> int:
    """How many characters they share at the start, less a counter's digits."""
    shared = takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))
    return len("".join(character for character, _ in shared).rstrip("0123456789"))
