from typing import Self
from uuid import UUID

from pydantic import Field, model_validator

from rea.geometry.box import Box, Coordinate, Outline
from rea.terms import Id, Input, Output


class Click(Input):
    x: Coordinate
    y: Coordinate
    is_on: bool = Field(default=True, description="False cuts this part away.")


class Prompt(Input):
    """One click finds an object. A box alone snaps tight. More clicks, with the box so far, reshape it."""

    clicks: list[Click] = Field(default=[], max_length=30)
    box: Box | None = None

    @model_validator(mode="after")
    def _points_at_something(self) -> Self:
        if not self.box and not any(click.is_on for click in self.clicks):
            raise ValueError("give a box, or a click on the object")
        return self


class Pointed(Output):
    box: Box
    outline: Outline | None
    category_id: int | None = Field(description="The likeliest, for a single click, where there is one.")


class Exemplar(Input):
    box: Box
    category_id: Id


class LookAlikes(Output):
    region_ids: list[UUID] = Field(description="The drafts that were added.")
