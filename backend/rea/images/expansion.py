"""What an endpoint has said of a whole image: the V2T expander's three texts, and the things it names."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from rea.geometry.box import Box, Point

type Level = Literal["scene_text", "objects_text", "details_text"]


@dataclass(frozen=True, slots=True)
class Entity:
    name: str
    box: Box | None = None
    point: Point | None = None


@dataclass(frozen=True, slots=True)
class Expansion:
    texts: dict[Level, str]
    entities: Sequence[Entity]
    model: str
    prompt_version: int
    recipe: str  # A fingerprint of the model and of the prompts that bear on it.
