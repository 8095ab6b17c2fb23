from datetime import datetime
from typing import Annotated

from pydantic import Field, StringConstraints

from rea import limits
from rea.projects.tables import BoxKind
from rea.terms import Input, Output
from rea.text import Name

AERIAL_CATEGORIES = ("person", "two-wheeler", "car", "truck", "bus", "boat", "airplane")


class CategoryCreate(Input):
    name: Name


class CategoryUpdate(Input):
    """What is left out stays as it is, except that a new name brings new words and labels with it."""

    name: Name | None = None
    singular: Name | None = None
    plural: Name | None = None
    colour: Annotated[str, StringConstraints(pattern="^#[0-9a-fA-F]{6}$")] | None = None
    detector_labels: Annotated[list[Name], Field(max_length=50)] | None = None
    is_landmark: bool | None = None


class CategoryRead(Output):
    id: int
    name: str
    singular: str
    plural: str
    colour: str
    detector_labels: list[str]
    is_landmark: bool


class ProjectCreate(Input):
    name: Name
    box_kind: BoxKind = BoxKind.UPRIGHT
    categories: Annotated[list[Name], Field(max_length=limits.CATEGORIES)] = Field(
        default=list(AERIAL_CATEGORIES)
    )


class ProjectUpdate(Input):
    name: Name | None = None
    box_kind: BoxKind | None = None


class Progress(Output):
    images: int = 0
    images_waiting: int = 0
    images_complete: int = 0
    open_pairs: int = 0
    accepted_pairs: int = 0
    accepted_regions: int = 0


class ProjectRead(Output):
    id: int
    name: str
    box_kind: BoxKind
    is_sample: bool
    created_at: datetime
    calibrated_on: int = Field(description="The verdicts behind its confidences. With 0 they are a guess.")
    categories: list[CategoryRead]
    progress: Progress = Progress()
    cover_url: str | None = None
