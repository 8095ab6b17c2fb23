from datetime import datetime
from typing import Annotated
from zoneinfo import available_timezones

from pydantic import AfterValidator, Field, StringConstraints

from rea import limits
from rea.terms import Id, Input, Output
from rea.training.scores import Locating, LossPoint, Scores
from rea.training.variant import ModelKind, Variant


def _known_zone(name: str) -> str:
    if name not in available_timezones():
        raise ValueError("must be a time zone such as Europe/Paris")
    return name


type Minutes = Annotated[float, Field(gt=0, le=limits.TRAINING_MINUTES)]


class RoundCreate(Variant):
    minutes: Minutes = limits.USUAL_TRAINING_MINUTES


class RoundRead(Output):
    id: int
    number: int
    name: str
    model: ModelKind
    variant: Variant
    minutes: float
    created_at: datetime
    ended_at: datetime | None
    train_images: int
    val_images: int
    losses: list[LossPoint]
    scores: Scores | None
    rival: str | None
    rival_scores: Scores | None
    locating: Locating | None
    rival_locating: Locating | None
    verdict: str
    is_in_use: bool
    replaced_id: int | None = Field(description="What a roll-back returns to. Null for the stock models.")


class Choice(Input):
    round_id: Id | None = Field(description="Null for the stock models, or for no SCS.")
    model: ModelKind = Field(default=ModelKind.GENERATOR, description="Whose job a null is about.")


class Nightly(Input):
    is_on: bool = True
    time: Annotated[str, StringConstraints(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$")] = "02:00"
    zone: Annotated[str, AfterValidator(_known_zone)] | None = Field(
        default=None, description="Null for the server's own."
    )
    minutes: Minutes = Field(default=limits.USUAL_TRAINING_MINUTES, description="For each model.")


class NightlyRead(Output):
    is_on: bool
    time: str
    zone: str | None
    minutes: float
    due_at: datetime


class Acceptance(Output):
    """What referees made of one model's boxes."""

    round_number: int = Field(description="0 for the stock models.")
    judged: int
    unchanged: int


class TrainingRead(Output):
    rounds: list[RoundRead] = Field(description="The latest, newest first, and those in use.")
    shortages: dict[ModelKind, str] = Field(description="What is missing before each model can be trained.")
    unplaced_sentences: int = Field(description="Imported with no box, and waiting for SCS to find one.")
    nightly: NightlyRead
    acceptance: list[Acceptance]
    has_settled: bool = Field(description="More rounds have stopped helping.")
