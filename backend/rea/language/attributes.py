"""What people can say of an object beyond its category: that it is an SUV, or parked."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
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


@dataclass(frozen=True, slots=True)
class Quality:
    """The fact that an attribute has this value."""

    name: str
    value: str
    placement: Placement = field(default=Placement.BEFORE, compare=False)


def qualities_of(attributes: Iterable[Attribute], values: Mapping[str, str]) -> dict[Quality, bool]:
    """What an object's values make true and false. An attribute with no value, or a former one, is unsure."""
    return {
        Quality(attribute.name, value, attribute.placement): value == values[attribute.name]
        for attribute in attributes
        if values.get(attribute.name) in attribute.values
        for value in attribute.values
    }
