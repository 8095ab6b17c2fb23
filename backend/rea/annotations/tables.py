from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto
from typing import Self
from uuid import UUID, uuid7

from sqlalchemy import ARRAY, JSON, ForeignKey, Index, Integer
from sqlalchemy.orm import Mapped, mapped_column

from rea.annotations.schemas import Change, CheckedBy, Flag
from rea.db.columns import Base, Json, now, only_where
from rea.geometry.box import Box, Outline
from rea.language.meaning import Meaning
from rea.language.scene import Colours
from rea.language.windows import Window
from rea.language.wording import Span
from rea.terms import Authorship, Origin, Status
from rea.text import digest


class Presence(StrEnum):
    LIVE = auto()
    # A draft is never changed, only replaced. A verdict on what a referee was shown brings it back.
    REPLACED = auto()
    REMOVED = auto()  # By a person, as a rule by undoing its creation.
    # A region while its category is removed; a draft sentence while a target of it is rejected or shelved.
    SHELVED = auto()


class Annotation(Base):
    """What regions and expressions share."""

    __abstract__ = True

    id: Mapped[UUID] = mapped_column(primary_key=True, default=uuid7)
    image_id: Mapped[int] = mapped_column(ForeignKey("images.id"))
    presence: Mapped[Presence] = mapped_column(default=Presence.LIVE)
    status: Mapped[Status]
    origin: Mapped[Origin]
    made_by: Mapped[str]  # The model, label file or person.
    touched: Mapped[bool] = mapped_column(default=False)  # By a person.
    created_at: Mapped[datetime] = mapped_column(default=now)
    # Who last accepted or rejected it, or changed it once accepted. None for an import's own verdict.
    judged_by: Mapped[UUID | None] = mapped_column(ForeignKey("users.id"))
    judged_at: Mapped[datetime | None]
    authorship: Mapped[Authorship] = mapped_column(default=Authorship.IMPORTED)  # Derived.

    @property
    def is_draft(self) -> bool:
        """Only these may be replaced by a model's newer work."""
        return self.origin == Origin.MODEL and not self.touched

    @property
    def stands(self) -> bool:
        return self.presence == Presence.LIVE and self.status != Status.REJECTED


@dataclass(frozen=True, slots=True)
class Paint:
    """Colours, and the box that they were measured in."""

    box: Box
    colours: Colours


@dataclass(frozen=True, slots=True)
class Look:
    """SigLIP's chances for what is in a box. The categories' leave room for none of them."""

    box: Box
    categories: dict[int, float]
    colours: dict[str, float]
    attributes: dict[str, dict[str, float]] = field(default_factory=dict)  # Each one's values.
    asked: str | None = None  # A fingerprint of the attributes that it was asked about.


MOST_RIVALS = 50  # More count as this many, so that a new box in a crowd rewrites no other row.
_SUGGESTED_FROM = 0.7


class Region(Annotation):
    __tablename__ = "regions"
    __table_args__ = (
        Index(None, "image_id", "presence"),
        Index("ix_regions_grid", "category_id", "presence", "status", "score", "id", "is_ignore", "image_id"),
        Index(
            "ix_regions_unwritten", "image_id", **only_where("needs_sentence", on_sqlite="needs_sentence = 1")
        ),
    )

    category_id: Mapped[int]  # No foreign key: they are dear to check, and a category's row is never deleted.
    cx: Mapped[float]
    cy: Mapped[float]
    w: Mapped[float]
    h: Mapped[float]
    angle: Mapped[float]
    is_ignore: Mapped[bool] = mapped_column(default=False)
    merged_into: Mapped[UUID | None]  # A rejection with this is a duplicate; without, "no such object".
    attributes: Mapped[dict[str, str]] = mapped_column(Json(dict[str, str]), default=dict)
    is_indescribable: Mapped[bool] = mapped_column(default=False)

    score: Mapped[float | None]
    runners_up: Mapped[list[int]] = mapped_column(Json(list[int]), default=list)  # The model's other guesses.
    source_key: Mapped[str | None]  # What it was in the label file, so that it is imported only once.
    source_box: Mapped[Box] = mapped_column(Json(Box))  # As first made.
    source_category_id: Mapped[int]  # Likewise. The category may since have been removed.
    source_outline: Mapped[Outline | None] = mapped_column(Json(Outline), deferred=True)
    outline_box: Mapped[Box | None] = mapped_column(Json(Box))  # The one that it fits, if not the first.
    is_corrected: Mapped[bool] = mapped_column(default=False)  # Its box or its category is not the first.
    paint: Mapped[Paint | None] = mapped_column(Json(Paint))
    last_look: Mapped[Look | None] = mapped_column(Json(Look))
    is_for_people: Mapped[bool] = mapped_column(default=False)  # The composer has left it to be written.

    # Derived after every change to the sheet.
    needs_sentence: Mapped[bool] = mapped_column(default=False)
    is_described: Mapped[bool] = mapped_column(default=False)  # By an accepted sentence with no flag.
    rivals: Mapped[int] = mapped_column(default=0)  # The other regions of its category, in its window.

    @property
    def box(self) -> Box:
        return Box(self.cx, self.cy, self.w, self.h, self.angle)

    @box.setter
    def box(self, box: Box) -> None:
        self.cx, self.cy, self.w, self.h, self.angle = box.cx, box.cy, box.w, box.h, box.angle

    @property
    def outline(self) -> Outline | None:
        """Gone once the box has been corrected, and back if that is undone."""
        return self.source_outline if self.box == (self.outline_box or self.source_box) else None

    @outline.setter
    def outline(self, outline: Outline | None) -> None:
        """Set the box first."""
        self.source_outline, self.outline_box = outline, self.box

    @property
    def colours(self) -> Colours | None:
        """None until the box has been measured where it now is."""
        return self.paint.colours if self.paint and self.paint.box == self.box else None

    @property
    def look(self) -> Look | None:
        return self.last_look if self.last_look and self.last_look.box == self.box else None

    @property
    def suggested_attributes(self) -> dict[str, str]:
        return {
            name: value
            for name, chances in (self.look.attributes if self.look else {}).items()
            for value, chance in chances.items()
            if chance >= _SUGGESTED_FROM
        }


@dataclass(frozen=True, slots=True)
class Source:
    """What came with a sentence. It holds for as long as the text is unchanged."""

    text: str
    target_span: Span | None = None
    meaning: Meaning | None = None
    risk: float = 0
    facts: str | None = None  # The composed sentence that an endpoint's has taken the place of.


@dataclass(frozen=True, slots=True)
class BlindReading:
    """What an endpoint made of a sentence, with nothing to go by but numbered candidates."""

    text: str
    target_ids: list[UUID]
    surroundings: str  # A fingerprint of the targets and their rivals.
    model: str
    picked: (
        list[UUID | None] | None
    )  # None in it has no region. None for it: the reader was not to be trusted.

    @property
    def has_passed(self) -> bool:
        return self.picked is not None and {*self.picked} == {*self.target_ids}


class Expression(Annotation):
    __tablename__ = "expressions"
    __table_args__ = (
        Index(None, "image_id", "presence"),
        Index(None, "corrected_at", **only_where("corrected_at IS NOT NULL")),
        Index(None, "judged_at", **only_where("judged_at IS NOT NULL")),
    )

    text: Mapped[str]
    target_ids: Mapped[list[UUID]] = mapped_column(Json(list[UUID]))
    window: Mapped[Window | None] = mapped_column(Json(Window))  # Where it holds, if not in the whole image.
    confirmed: Mapped[list[str]] = mapped_column(Json(list[str]), default=list)  # Overruled objections.
    source: Mapped[Source] = mapped_column(Json(Source))
    prompt_version: Mapped[int | None]
    corrected_at: Mapped[datetime | None]  # When a person last changed its text.
    source_target_ids: Mapped[list[UUID] | None] = mapped_column(
        Json(list[UUID])
    )  # Kept when they first change.
    chosen: Mapped[Source | None] = mapped_column(Json(Source))  # Another wording that a person has taken.

    # What the model referee has found.
    reading: Mapped[BlindReading | None] = mapped_column(Json(BlindReading))
    suggestion: Mapped[Source | None] = mapped_column(Json(Source))
    agreement: Mapped[float | None]  # From -1 to 1: how far SCS agrees that the text picks out the target.
    agreement_round_id: Mapped[int | None]

    # Derived after every change to the sheet.
    flag: Mapped[Flag | None] = mapped_column(Json(Flag))
    checked_by: Mapped[CheckedBy | None]
    evidence: Mapped[dict[str, float] | None] = mapped_column(
        Json(dict[str, float])
    )  # As it was when judged.
    confidence: Mapped[float | None]

    @classmethod
    def composed(cls, source: Source, target_ids: Iterable[UUID], window: Window | None) -> Self:
        return cls(
            status=Status.PROPOSED,
            origin=Origin.MODEL,
            made_by="composer",
            text=source.text,
            target_ids=list(target_ids),
            window=window,
            source=source,
        )

    @property
    def current(self) -> Source:
        """What is known of the text as it now is: its own source, or a wording that was taken."""
        sources = self.chosen, self.source, self.suggestion
        known = (source for source in sources if source and source.text == self.text)
        return next(known, None) or Source(self.text)

    @property
    def meaning(self) -> Meaning | None:
        return self.current.meaning

    @property
    def target_span(self) -> Span | None:
        return self.current.target_span

    @property
    def is_refereed(self) -> bool:
        """Whether models pass judgement on it. Labels that came in as accepted are taken at their word."""
        return self.stands and (
            self.origin != Origin.IMPORT or self.touched or self.status == Status.PROPOSED
        )

    @property
    def landmark_ids(self) -> list[UUID]:
        return [landmark.region_id for landmark in self.meaning.landmarks] if self.meaning else []


class PairEntry(Base):
    """What searches and statistics ask of a live pair, in a row so narrow that a million are soon read.

    It is derived after every change to the sheet. Of several targets, the first stands for them all.
    """

    __tablename__ = "pair_entries"
    __table_args__ = (
        Index(
            "ix_pair_entries_unaccepted",
            "project_id",
            "status",
            "image_id",
            "id",
            **only_where("status <> 'accepted'"),
        ),
        Index("ix_pair_entries_lots", "project_id", "lot", "status", "is_flagged", "judged_by"),
        Index(None, "project_id", "judged_at", **only_where("judged_at IS NOT NULL")),
        Index(
            "ix_pair_entries_flagged",
            "project_id",
            "image_id",
            "id",
            **only_where("is_flagged", on_sqlite="is_flagged = 1"),
        ),
        {"sqlite_with_rowid": False},
    )

    project_id: Mapped[int] = mapped_column(primary_key=True)
    image_id: Mapped[int] = mapped_column(
        primary_key=True
    )  # No foreign key, so a purge deletes these itself.
    id: Mapped[UUID] = mapped_column(primary_key=True)  # The expression's.
    status: Mapped[Status]
    is_flagged: Mapped[bool]
    confidence: Mapped[float | None]
    authorship: Mapped[Authorship]
    judged_by: Mapped[UUID | None]
    judged_at: Mapped[datetime | None]
    lot: Mapped[float]  # From 0 up to 1, fixed by its id: the order in which second referees sample pairs.
    words: Mapped[int]
    targets: Mapped[int]
    category_id: Mapped[int | None]
    size: Mapped[float | None]  # Pixels, as `Box.size`.
    x: Mapped[float | None]  # The centre, from 0 up to 1 across the window.
    y: Mapped[float | None]
    rivals: Mapped[int | None]
    text_key: Mapped[str]  # Its words, folded, with a space before and after each.


class ImageTerms(Base):
    """The terms of an image's live sentences, as `words` makes them.

    The migration gives each database its own inverted index of them: GIN, or an FTS5 table kept by triggers.
    """

    __tablename__ = "image_terms"

    image_id: Mapped[int] = mapped_column(ForeignKey("images.id", ondelete="CASCADE"), primary_key=True)
    terms: Mapped[list[int]] = mapped_column(JSON().with_variant(ARRAY(Integer), "postgresql"))


class Offer(Base):
    """A wording that a referee was offered. An edit that takes its text takes its meaning too."""

    __tablename__ = "offers"

    image_id: Mapped[int] = mapped_column(ForeignKey("images.id", ondelete="CASCADE"), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    source: Mapped[Source] = mapped_column(Json(Source))

    @staticmethod
    def key_of(text: str, window: Window | None, target_ids: Iterable[UUID]) -> str:
        return digest(text, window, sorted(target_ids))


class Overdue(Base):
    """An image whose sheet has been changed wholesale, and has yet to be rechecked."""

    __tablename__ = "backlog"

    image_id: Mapped[int] = mapped_column(ForeignKey("images.id", ondelete="CASCADE"), primary_key=True)


class Edit(Base):
    __tablename__ = "edits"
    __table_args__ = (Index(None, "image_id", "revision"),)

    id: Mapped[UUID] = mapped_column(primary_key=True)
    image_id: Mapped[int] = mapped_column(ForeignKey("images.id"))
    revision: Mapped[int]  # The image's, after this edit.
    author_id: Mapped[UUID] = mapped_column(ForeignKey("users.id"), index=True)
    author_name: Mapped[str]
    changes: Mapped[list[Change]] = mapped_column(Json(list[Change]))
    created_at: Mapped[datetime] = mapped_column(default=now)
