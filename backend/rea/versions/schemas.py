from datetime import datetime
from typing import Annotated, Self
from uuid import UUID

from pydantic import Field, model_validator

from rea.statistics.charts import Charts
from rea.team.accuracy import Share
from rea.terms import Authorship, Id, Input, Output, Split
from rea.text import Name, Passage
from rea.training.scores import Locating


class FlightRow(Output):
    id: int
    name: str
    split: Split
    is_split_stated: bool = Field(
        description="By an import or a person. Automatic splitting leaves it alone."
    )
    is_learnt_from: bool
    images: int
    regions: int
    pairs: int


class SplitUpdate(Input):
    split: Split
    is_split_stated: bool = True


class Shares(Input):
    """Percentages. The rest is for training."""

    val: Annotated[float, Field(ge=0, le=100)] = 10
    test: Annotated[float, Field(ge=0, le=100)] = 10

    @model_validator(mode="after")
    def _fit(self) -> Self:
        if self.val + self.test > 100:
            raise ValueError("val and test add up to more than 100%")
        return self


class SplitCounts(Output):
    flights: int
    images: int
    pairs: int
    regions: dict[str, int] = Field(description="Accepted objects, by category.")


class Plan(Output):
    splits: dict[Split, SplitCounts]
    flights_moved: int
    notes: list[str]


class LeakSide(Output):
    id: int
    name: str
    split: Split
    thumbnail_url: str


class Leak(Output):
    image: LeakSide
    twin: LeakSide


class Leaks(Output):
    total: int
    leaks: list[Leak] = Field(description="The first hundred.")


class PurgeCreate(Input):
    image_ids: Annotated[list[Id], Field(min_length=1, max_length=1000)]


class VersionCreate(Input):
    name: Name
    description: Passage = ""
    licence: Name = Field("All rights reserved", description="An SPDX id, an address, or a few words.")
    creator: Name | None = Field(None, description="The people or the body to credit. By default, you.")
    url: Annotated[str, Field(max_length=500, pattern=r"^https?://[!-~]+$")] | None = Field(
        None, description="Where it will be published."
    )


class Contents(Output):
    """What a version holds, counted from its manifest."""

    splits: dict[Split, SplitCounts]
    complete_images: int
    turned_boxes: int
    leaks: int = Field(description="Images that have a near-identical one in another split.")
    pairs_by_authorship: dict[Authorship, int]
    regions_by_authorship: dict[Authorship, int]
    charts: Charts


class VersionRead(Output):
    id: int
    name: str
    description: str
    licence: str
    creator: str
    url: str | None
    created_at: datetime
    error_rate: Share | None = Field(description="Of accepted pairs, as second referees had measured it.")
    flagged_left_out: int
    checksum: str = Field(description="The SHA-256 of its manifest.")
    contents: Contents
    purged: int = Field(description="Images that were purged from it since.")


class EvaluationCreate(Input):
    upload_id: UUID = Field(description="Of the predictions, sent as files to import are.")
    model: Name
    split: Split = Split.TEST
    threshold: Annotated[float, Field(ge=0, le=1)] = Field(0.5, description="For precision, recall and F1.")


class BoxScore(Output):
    category: str
    objects: int
    precision: float
    recall: float
    f1: float
    ap50: float = Field(description="The area under the curve, as rounds are scored.")
    dota_ap50: float = Field(description="At eleven points, as DOTA's scorer has it.")
    dota_ap75: float


class Detecting(Output):
    images: int
    is_oriented: bool = Field(description="If no predicted box is turned, true ones are made upright too.")
    threshold: float
    categories: list[BoxScore]
    overall: BoxScore = Field(description="Counts are pooled, and average precisions averaged.")


class Results(Output):
    detecting: Detecting | None
    locating: Locating | None
    notes: list[str]


class EvaluationRead(Output):
    id: int
    model: str
    split: Split
    results: Results
    created_at: datetime
