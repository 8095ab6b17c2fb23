"""What people can say of an object beyond its category: that it is an SUV, or parked."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Placement(StrEnum):
    """Where a value stands in a sentence."""

    BEFORE = auto()  # the parked car
    INSTEAD = auto()  # the SUV
    AFTER = auto()  # the car with a trailer


@dataclass(frozen=True, slots=True)
class Attribute:
    """An object has one of its values, which rules out the others."""

    name: str
    values: tuple[str, ...]
    placement: Placement = Placement.BEFORE
