"""How a model did on a round's validation images."""

from collections.abc import Iterable

from pydantic import Field, computed_field

from rea.geometry.box import Box
from rea.terms import Output


class Counts(Output):
    """At an IoU of 0.5, of the boxes that a referee would be shown."""

    right: int = 0
    wrong: int = 0
    missed: int = 0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def precision(self) -> float:
        return self.right / max(self.right + self.wrong, 1)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def recall(self) -> float:
        return self.right / max(self.right + self.missed, 1)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def f1(self) -> float:
        return 2 * self.right / max(2 * self.right + self.wrong + self.missed, 1)


class CategoryScore(Counts):
    category_id: int
    average_precision: float


class Miss(Output):
    """A true object that the model did not show, or a box that it was wrongly sure of."""

    image_id: int
    category_id: int
    box: Box
    is_invented: bool


class Scores(Counts):
    categories: list[CategoryScore]
    misses: list[Miss]
    is_guessing: bool = Field(description="It finds objects, but names them no better than chance.")
    ap50: float | None = Field(
        default=None, description="DOTA's, by rotated IoU, in a project of oriented boxes."
    )
    ap75: float | None = None


class Locating(Output):
    """How well a model finds the target of a sentence."""

    sentences: int
    precision_at: dict[str, float] = Field(
        description="By IoU, the share whose best box fits better than that."
    )
    are_composed: bool = Field(default=False, description="There were too few accepted ones to score on.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def mean_precision(self) -> float:
        return sum(self.precision_at.values()) / len(self.precision_at)


class LossPoint(Output):
    seconds: float
    loss: float


def total(parts: Iterable[Counts]) -> dict[str, int]:
    rows = list(parts)
    return {name: sum(getattr(row, name) for row in rows) for name in Counts.model_fields}
