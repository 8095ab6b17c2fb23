from datetime import datetime
from enum import StrEnum, auto
from typing import Annotated, Literal, Self, TypedDict
from uuid import UUID

from pydantic import AfterValidator, ConfigDict, Field, StringConstraints, model_validator, with_config

from rea import limits
from rea.geometry.box import Box, Outline
from rea.images.conditions import View
from rea.images.schemas import ImageRead
from rea.language.windows import Window
from rea.terms import Id, Input, Origin, Output, Status
from rea.text import Name, Passage, Sentence


def _distinct(ids: list[UUID]) -> list[UUID]:
    if len(set(ids)) < len(ids):
        raise ValueError("must not name a region twice")
    return ids


def _drawable(outline: Outline) -> Outline:
    if not outline or min(map(len, outline)) < 3 or sum(map(len, outline)) > limits.OUTLINE_POINTS:
        raise ValueError(f"must be rings of 3 points or more, with at most {limits.OUTLINE_POINTS:,} in all")
    return outline


@with_config(ConfigDict(extra="forbid"))
class RegionFields(TypedDict, total=False):
    category_id: Id
    box: Box
    status: Status
    is_ignore: bool
    is_indescribable: bool
    attributes: Annotated[dict[Name, Name], Field(max_length=100)]
    merged_into: UUID | None
    outline: Annotated[Outline, AfterValidator(_drawable)] | None  # After the box, to which it belongs.


@with_config(ConfigDict(extra="forbid"))
class ExpressionFields(TypedDict, total=False):
    text: Sentence
    target_ids: Annotated[list[UUID], AfterValidator(_distinct)]
    status: Status
    window: Window | None
    confirmed: list[Annotated[str, StringConstraints(pattern=r"^[a-z_]{1,20}:[0-9a-f-]{0,36}$")]]


@with_config(ConfigDict(extra="forbid"))
class ImageFields(TypedDict, total=False):
    complete_category_ids: Annotated[list[Id], AfterValidator(lambda ids: sorted(set(ids)))]
    redactions: Annotated[list[Box], Field(max_length=limits.REGIONS_PER_IMAGE)]
    view: View | None
    scene: Name | None
    light: Name | None
    weather: Name | None
    scene_text: Passage
    objects_text: Passage
    details_text: Passage


class RowChange[Fields: (RegionFields, ExpressionFields)](Input):
    """`before` is null where the change creates, and `after` where it removes."""

    id: UUID
    before: Fields | None
    after: Fields | None

    @model_validator(mode="after")
    def _can_be_undone(self) -> Self:
        if self.before is None and self.after is None:
            raise ValueError("a change needs a before or an after")
        if self.before is not None and self.after is not None and self.before.keys() != self.after.keys():
            raise ValueError("before and after must hold the same fields")
        return self


class RegionChange(RowChange[RegionFields]):
    kind: Literal["region"]


class ExpressionChange(RowChange[ExpressionFields]):
    kind: Literal["expression"]


class ImageChange(Input):
    kind: Literal["image"]
    before: ImageFields
    after: ImageFields

    @model_validator(mode="after")
    def _can_be_undone(self) -> Self:
        if self.before.keys() != self.after.keys():
            raise ValueError("before and after must hold the same fields")
        return self


type Change = Annotated[RegionChange | ExpressionChange | ImageChange, Field(discriminator="kind")]


class EditCreate(Input):
    changes: Annotated[list[Change], Field(min_length=1, max_length=2 * limits.REGIONS_PER_IMAGE)]


class EditRead(Output):
    id: UUID
    author_name: str
    created_at: datetime
    changes: list[Change]


class FirstState(Output):
    category_id: int
    box: Box


class RegionHistory(Output):
    origin: Origin
    made_by: str
    created_at: datetime
    first: FirstState
    edits: list[EditRead] = Field(description="Newest first, each with only its change to this region.")


class Flag(Output):
    """Why a sentence is in doubt."""

    reason: str
    region_ids: list[UUID] = Field(description="The rivals or landmarks at fault.")
    boxes: list[Box] = Field(default=[], description="The rivals that have no region.")
    objections: list[str] = Field(
        description="Add these to the expression's `confirmed` to overrule the flag."
    )
    needs_target: bool = Field(description="A target is gone. No confirmation helps until it has another.")
    is_provisional: bool = Field(description="A box has moved, and its colour is still being measured.")
    is_refuted: bool = Field(description="Its meaning or a blind reading is against it, not only a hint.")
    suggestion: str | None = Field(description="The sentence with the fault mended, where a way is known.")


class CheckedBy(StrEnum):
    MEANING = auto()  # Evaluated again after every edit.
    READER = auto()  # The endpoint has read it blind, with the rivals as they now are.


class RegionRead(Output):
    kind: Literal["region"] = "region"
    id: UUID
    category_id: int
    box: Box
    status: Status
    is_ignore: bool
    merged_into: UUID | None
    origin: Origin
    made_by: str
    score: float | None
    attributes: dict[str, str] = Field(description="Each attribute's value, where a person has set one.")
    suggested_attributes: dict[str, str]
    needs_sentence: bool = Field(description="It is in the writing queue.")
    is_indescribable: bool = Field(description="A referee's word, which keeps it out of the writing queue.")
    outline: Outline | None


class ExpressionRead(Output):
    kind: Literal["expression"] = "expression"
    id: UUID
    text: str
    target_ids: list[UUID]
    status: Status
    confirmed: list[str]
    origin: Origin
    made_by: str
    prompt_version: int | None = Field(description="Of a sentence that an endpoint wrote.")
    checked_by: CheckedBy | None = Field(description="Null where it is unchecked for ambiguity.")
    confidence: float | None = Field(description="That it is accepted as it is. Fixed once it is judged.")
    landmark_ids: list[UUID]
    window: Window | None = Field(description="Where it holds. Null for the whole image.")
    flag: Flag | None


class SheetRead(Output):
    """An image with everything on it."""

    image: ImageRead
    windows: list[Window] = Field(description="Of an image too large to describe whole; else empty.")
    regions: list[RegionRead]
    expressions: list[ExpressionRead]


class EditSaved(Output):
    """The edit as recorded, with what it changed beyond its own fields: counts and flags."""

    edit: EditRead
    image: ImageRead
    expressions: list[ExpressionRead]


class StaleEdit(Output):
    detail: str
    current: list[RegionRead | ExpressionRead] = Field(
        default=[], description="The newer values that it met."
    )
