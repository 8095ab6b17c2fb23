from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from rea import limits
from rea.accounts.roles import Role
from rea.language.attributes import Placement
from rea.projects.tables import BoxKind
from rea.terms import Id, Input, Output, Split
from rea.text import Name, Passage, fold

AERIAL_CATEGORIES = ("person", "two-wheeler", "car", "truck", "bus", "boat", "airplane")


def _distinct(words: list[str]) -> list[str]:
    if len({*map(fold, words)}) < len(words):
        raise ValueError("must not hold the same word twice")
    return words


class AttributeCreate(Input):
    name: Name
    values: Annotated[list[Name], Field(min_length=2, max_length=20), AfterValidator(_distinct)] = Field(
        description="An object has one of them, which rules out the others."
    )
    placement: Placement = Placement.BEFORE


def _distinct_names(attributes: list[AttributeCreate]) -> list[AttributeCreate]:
    _distinct([attribute.name for attribute in attributes])
    return attributes


class AttributeRead(Output):
    name: str
    values: list[str]
    placement: Placement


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
    attributes: (
        Annotated[list[AttributeCreate], Field(max_length=10), AfterValidator(_distinct_names)] | None
    ) = None


class CategoryMerge(Input):
    into: Id = Field(description="The category that is kept.")


class CategoryRead(Output):
    id: int
    name: str
    singular: str
    plural: str
    colour: str
    detector_labels: list[str]
    is_landmark: bool
    attributes: list[AttributeRead]


class ProjectCreate(Input):
    name: Name
    box_kind: BoxKind = BoxKind.UPRIGHT
    categories: Annotated[list[Name], Field(max_length=limits.CATEGORIES)] = Field(
        default=list(AERIAL_CATEGORIES)
    )


class ProjectUpdate(Input):
    name: Name | None = None
    box_kind: BoxKind | None = None
    guidelines: Passage | None = None
    written_splits: list[Split] | None = None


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
    guidelines: str
    written_splits: list[Split] = Field(description="Their sentences are written by people, with no draft.")
    calibrated_on: int = Field(description="The verdicts behind its confidences. With 0 they are a guess.")
    categories: list[CategoryRead]
    role: Role = Field(default=Role.VIEWER, description="Yours.")
    progress: Progress = Progress()
    cover_url: str | None = None
