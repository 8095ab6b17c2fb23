"""How an image was taken, as far as its pixels show. A value is missing where the model was unsure."""

from dataclasses import dataclass
from enum import StrEnum, auto


class View(StrEnum):
    TOP_DOWN = auto()
    OBLIQUE = auto()


@dataclass(frozen=True, slots=True)
class Conditions:
    view: View | None = None
    scene: str | None = None
    light: str | None = None
    weather: str | None = None

    @property
    def is_top_down(self) -> bool:
        return self.view is View.TOP_DOWN
