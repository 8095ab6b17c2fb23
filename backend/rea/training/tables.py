from datetime import datetime
from uuid import UUID, uuid7

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from rea.db.columns import FRESH_IDS, Base, Json, now
from rea.training.scores import Locating, LossPoint, Scores
from rea.training.variant import ModelKind, Variant


class Round(Base):
    """It is under way, or was cut short and can be resumed, until `ended_at` is set."""

    __tablename__ = "rounds"
    __table_args__ = (UniqueConstraint("project_id", "number"), FRESH_IDS)

    id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[UUID] = mapped_column(default=uuid7)  # Names its folder.
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    number: Mapped[int]
    model: Mapped[ModelKind]
    variant: Mapped[Variant] = mapped_column(Json(Variant))
    minutes: Mapped[float]
    work: Mapped[str]  # A fingerprint of the project's verdicts as it began.
    created_at: Mapped[datetime] = mapped_column(default=now)

    train_images: Mapped[int] = mapped_column(default=0)
    val_images: Mapped[int] = mapped_column(default=0)
    losses: Mapped[list[LossPoint]] = mapped_column(Json(list[LossPoint]), default=list)

    ended_at: Mapped[datetime | None]
    scores: Mapped[Scores | None] = mapped_column(Json(Scores))
    rival: Mapped[str | None]  # The model that was in use, and its scores on the same images.
    rival_scores: Mapped[Scores | None] = mapped_column(Json(Scores))
    locating: Mapped[Locating | None] = mapped_column(Json(Locating))  # SCS has these in place of scores.
    rival_locating: Mapped[Locating | None] = mapped_column(Json(Locating))
    verdict: Mapped[str] = mapped_column(default="")

    is_in_use: Mapped[bool] = mapped_column(default=False)
    replaced_id: Mapped[int | None] = mapped_column(ForeignKey("rounds.id"))  # None for the stock models.

    @property
    def name(self) -> str:
        return f"{self.model}, round {self.number}"


class Schedule(Base):
    __tablename__ = "schedules"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), primary_key=True)
    is_on: Mapped[bool]
    time: Mapped[str]
    zone: Mapped[str | None]
    minutes: Mapped[float]
    due_at: Mapped[datetime] = mapped_column(index=True)
