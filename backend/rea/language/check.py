"""Holds a meaning against a scene, and says what is wrong with it."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum, auto
from uuid import UUID

from rea.geometry.box import Box
from rea.language.meaning import Meaning
from rea.language.reading import Reading


class Fault(StrEnum):
    """In order of gravity."""

    LOST_TARGET = auto()
    OUTSIDE = auto()
    MISCOUNT = auto()
    LANDMARK = auto()
    UNTRUE = auto()
    WRONG_NOUN = auto()
    WRONG_COLOUR = auto()
    DOUBLE_BOX = auto()
    RIVAL = auto()
    SAID_OF_ANOTHER = auto()
    MISREAD = auto()
    UNCLEAR = auto()
    UNBOXED_RIVAL = auto()
    REPEAT = auto()
    MISLABELLED = auto()
    UNDECIDED_TARGET = auto()


@dataclass(frozen=True, slots=True)
class Objection:
    fault: Fault
    region_id: UUID | None = None
    boxes: tuple[Box, ...] = ()  # Of rivals that have no region.

    @property
    def key(self) -> str:
        """What a referee's confirmation names, so that a later, different objection still shows."""
        return f"{self.fault}:{self.region_id or ''}"


def objections(reading: Reading, meaning: Meaning, target_ids: Collection[UUID]) -> list[Objection]:
    """Empty when the meaning is true of its targets, and false of everything else."""
    for landmark in meaning.landmarks:
        if objections(reading, landmark.meaning, [landmark.region_id]):
            return [Objection(Fault.LANDMARK, landmark.region_id)]
    found = [Objection(Fault.MISCOUNT)] if len(target_ids) != meaning.count else []
    truth = reading.select(meaning)
    for target_id in target_ids:
        index = reading.index_of.get(target_id)
        if index is None:
            found.append(Objection(Fault.LOST_TARGET, target_id))
        elif not truth.sure[index]:
            found.append(Objection(Fault.UNCLEAR if truth.possible[index] else Fault.UNTRUE, target_id))
    others = [thing for thing in reading.those(truth.possible) if thing.id not in target_ids]
    found += [Objection(Fault.RIVAL, other.id) for other in others if other.id]
    if unboxed := tuple(other.box for other in others if not other.id):
        found.append(Objection(Fault.UNBOXED_RIVAL, boxes=unboxed))
    return found
