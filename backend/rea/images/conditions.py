"""How an image was taken, as far as its pixels show. A value is missing where the model was unsure."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum, auto
from typing import Literal

type Condition = Literal["view", "scene", "light", "weather"]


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


def overlaid(drafted: Conditions | None, corrections: Mapping[Condition, str | None]) -> Conditions | None:
    """What a model found, under what referees have said. A correction to None says "not known"."""
    if not corrections:
        return drafted
    values = asdict(drafted or Conditions()) | {**corrections}
    view = View(values["view"]) if values["view"] else None
    return Conditions(view, values["scene"], values["light"], values["weather"])
