from datetime import datetime
from typing import Annotated, Self
from uuid import UUID

from pydantic import AliasPath, AwareDatetime, Field, model_validator

from rea.accounts.roles import Role
from rea.geometry.box import Box
from rea.images.tiles import TILE_SIZE
from rea.language.windows import Window
from rea.team.accuracy import Share
from rea.team.tables import Finding, Ruling, Spot
from rea.terms import Id, Input, Output
from rea.text import Name, Passage


class RoleChoice(Input):
    role: Role = Role.REFEREE


class MemberCreate(RoleChoice):
    name: Name


class MemberRead(Output):
    user_id: UUID
    name: str = Field(validation_alias=AliasPath("user", "name"))
    is_active: bool = Field(validation_alias=AliasPath("user", "is_active"))
    role: Role


class InvitationRead(Output):
    id: UUID
    role: Role
    inviter_name: str = Field(validation_alias=AliasPath("inviter", "name"))
    project_name: str = Field(validation_alias=AliasPath("project", "name"))
    expires_at: datetime


class Joined(Output):
    project_id: int


class ImageChoice(Input):
    image_ids: Annotated[list[Id], Field(min_length=1, max_length=10_000)]


class Deleted(Output):
    id: int
    name: str
    deleted_at: datetime
    kept_until: datetime


class DeletedImage(Deleted):
    is_frozen: bool = Field(description="A version or a round names it, so it is kept longer.")
    accepted_pairs: int
    accepted_regions: int


class DeletedImages(Output):
    images: list[DeletedImage]
    total: int


class SamplingUpdate(Input):
    share: float = Field(ge=0, le=1, description="Of the accepted pairs, for a second referee.")


class Quality(Output):
    share: float
    error_rate: Share | None
    waiting: int = Field(description="Sampled pairs that have had no second look, counted up to 1,000.")
    waiting_for_you: int = Field(description="Those of them that someone else accepted.")
    disagreements: int = Field(description="Those that no owner has ruled on. They count as errors.")


class Pixels(Output):
    """An image, with nothing about what is on it."""

    width: int
    height: int
    tile_url: str
    tile_size: int = TILE_SIZE


class BlindPair(Output):
    id: UUID
    text: str
    image: Pixels
    window: Window | None = Field(description="The part of a large image that the sentence speaks of.")


class Answer(Input):
    clicks: list[Spot] = Field(max_length=500, description="One on each object that the sentence means.")
    finding: Finding
    comment: Passage = ""


class Answered(Output):
    agrees: bool


class Disagreement(BlindPair):
    image_id: int
    image_name: str = Field(validation_alias=AliasPath("image", "name"))
    expression_id: UUID
    targets: list[Box]
    first_referee_name: str | None = Field(None, validation_alias=AliasPath("first_referee", "name"))
    referee_name: str = Field(validation_alias=AliasPath("referee", "name"))
    clicks: list[Spot]
    finding: Finding
    comment: str
    ruling: Ruling | None
    ruling_comment: str


class RulingUpdate(Input):
    ruling: Ruling = Field(description="On the pair as it was accepted.")
    comment: Passage = ""


class Stint(Input):
    """One referee's work from one moment up to another."""

    referee_id: UUID
    since: AwareDatetime
    until: AwareDatetime

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.since >= self.until:
            raise ValueError("the first date must come before the second")
        if self.since.year < 1970 or self.until.year > 9000:
            raise ValueError("the dates must lie between 1970 and 9000")
        return self


class StintSize(Output):
    images: int
    pairs: int
    regions: int
