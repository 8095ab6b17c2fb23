from datetime import datetime
from typing import Annotated
from zoneinfo import available_timezones

from pydantic import AfterValidator, Field, StringConstraints

from rea import limits
from rea.terms import Id, Input, Output
from rea.training.scores import LossPoint, Scores
from rea.training.tables import ModelKind


def _known_zone(name: str) -> str:
    if name not in available_timezones():
        raise ValueError("must be a time zone such as Europe/Paris")
    return name


type Minutes = Annotated[float, Field(gt=0, le=limits.TRAINING_MINUTES)]


class RoundCreate(Input):
    model: ModelKind = ModelKind.GENERATOR
    minutes: Minutes = limits.USUAL_TRAINING_MINUTES


class RoundRead(Output):
    id: int
    number: int
    name: str
    minutes: float
    created_at: datetime
    ended_at: datetime | None
    train_images: int
    val_images: int
    losses: list[LossPoint]
    scores: Scores | None
    rival: str | None
    rival_scores: Scores | None
    verdict: str
    is_in_use: bool
    replaced_id: int | None = Field(description="What a roll-back returns to. Null for the stock models.")


class Choice(Input):
    round_id: Id | None = Field(description="Null for the stock models.")


class Nightly(Input):
    is_on: bool = True
    time: Annotated[str, StringConstraints(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$")] = "02:00"
    zone: Annotated[str, AfterValidator(_known_zone)] | None = Field(
        default=None, description="Null for the server's own."
    )
    minutes: Minutes = limits.USUAL_TRAINING_MINUTES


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
    rounds: list[RoundRead] = Field(description="The latest, newest first, and the one in use.")
    shortage: str | None = Field(description="What is missing before a round can start.")
    nightly: NightlyRead
    acceptance: list[Acceptance]
    has_settled: bool = Field(description="More rounds have stopped helping.")
