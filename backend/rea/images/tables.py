from datetime import UTC, datetime
from enum import StrEnum, auto

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from rea.db.columns import FRESH_IDS, Base, Json, now, only_where
from rea.geometry.box import Box
from rea.geometry.georeference import Georeference
from rea.images.conditions import Condition, Conditions, overlaid
from rea.images.expansion import Expansion, Level
from rea.language.scene import Patch, WeakDetection
from rea.terms import Split

PURGED = datetime(1970, 1, 1, tzinfo=UTC)  # As a time of deletion, it says that an owner wants it gone now.


class Flight(Base):
    """Images that were taken together, and so must stay on one side of a split."""

    __tablename__ = "flights"
    __table_args__ = (UniqueConstraint("project_id", "name"), FRESH_IDS)

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    name: Mapped[str]
    split: Mapped[Split]
    is_split_stated: Mapped[bool] = mapped_column(default=False)  # By an import or a person, so it stays.


class Drafting(StrEnum):
    WAITING = auto()
    DONE = auto()
    FAILED = auto()


def _text(level: Level) -> property:
    """One of the expander's texts. A person's correction lies over it, so no later run can overwrite that."""

    def drafted(image: Image) -> str:
        return image.expansion.texts.get(level, "") if image.expansion else ""

    def correct(image: Image, text: str) -> None:
        others = {key: value for key, value in image.corrected_texts.items() if key != level}
        image.corrected_texts = others if text == drafted(image) else others | {level: text}

    return property(lambda image: image.corrected_texts.get(level, drafted(image)), correct)


def _condition(name: Condition) -> property:
    """Setting it is a person's correction, which lies over whatever drafting finds, then or later."""

    def correct(image: Image, value: str | None) -> None:
        others = {key: text for key, text in image.corrected_conditions.items() if key != name}
        is_as_drafted = value == getattr(image.drafted_conditions, name, None)
        image.corrected_conditions = others if is_as_drafted else others | {name: value}

    return property(lambda image: getattr(image.conditions, name, None), correct)


class Image(Base):
    __tablename__ = "images"
    __table_args__ = (
        UniqueConstraint("project_id", "sha256"),
        UniqueConstraint("project_id", "export_key"),
        Index(None, "project_id", "id"),
        Index(None, "sha256"),
        Index(None, "deleted_at", **only_where("deleted_at IS NOT NULL")),
        Index(None, "flight_id", "duplicate_of", "id"),
        Index(None, "project_id", "drafting", "id"),
        Index(None, "project_id", "enriching", "id"),
        Index(None, "project_id", "rank", **only_where("rank >= 0")),
        Index(None, "project_id", "most_confident", **only_where("open_pairs > 0")),
        Index(None, "project_id", "least_confident", **only_where("open_pairs > 0")),
        Index("ix_images_open", "project_id", "id", **only_where("open_pairs > 0")),
        Index(None, "duplicate_of", **only_where("duplicate_of IS NOT NULL")),
        FRESH_IDS,
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    flight_id: Mapped[int] = mapped_column(ForeignKey("flights.id"))
    sha256: Mapped[str]
    name: Mapped[str]  # The first relative path that it came under, made unique. Exports use it.
    export_key: Mapped[str]  # The name, folded: Windows and macOS do not tell case apart.
    width: Mapped[int]
    height: Mapped[int]
    altitude: Mapped[float | None]
    camera_altitude: Mapped[float | None]  # As its tags had it. A referee may have corrected the other.
    pitch: Mapped[float | None]
    latitude: Mapped[float | None]
    longitude: Mapped[float | None]
    georeference: Mapped[Georeference | None] = mapped_column(Json(Georeference))
    created_at: Mapped[datetime] = mapped_column(default=now)
    deleted_at: Mapped[datetime | None]  # In the trash since then.
    is_frozen: Mapped[bool] = mapped_column(default=False)  # A manifest names it, so the trash keeps it.
    fingerprint: Mapped[str | None]
    # An earlier image that shows nearly the same, so that this one can be skipped.
    duplicate_of: Mapped[int | None]

    # What a person or an import has said.
    complete_category_ids: Mapped[list[int]] = mapped_column(Json(list[int]), default=list)
    label_keys: Mapped[list[str]] = mapped_column(Json(list[str]), default=list)  # Of the labels imported.
    # Faces, number plates and the like. They are blurred in all pixels that leave.
    redactions: Mapped[list[Box]] = mapped_column(Json(list[Box]), default=list)
    corrected_texts: Mapped[dict[Level, str]] = mapped_column(Json(dict[Level, str]), default=dict)
    corrected_conditions: Mapped[dict[Condition, str | None]] = mapped_column(
        Json(dict[Condition, str | None]), default=dict
    )

    # What drafting has stored. A step whose value is missing has yet to run.
    drafting: Mapped[Drafting] = mapped_column(default=Drafting.WAITING)
    drafting_error: Mapped[str | None]
    drafted_conditions: Mapped[Conditions | None] = mapped_column(Json(Conditions))
    proposed_with: Mapped[str | None]  # The models and categories that the draft regions came from.
    weak: Mapped[list[WeakDetection]] = mapped_column(Json(list[WeakDetection]), default=list, deferred=True)
    patches: Mapped[list[Patch] | None] = mapped_column(Json(list[Patch]), deferred=True)
    signature: Mapped[list[float] | None] = mapped_column(Json(list[float]), deferred=True)  # Of its look.
    doubt: Mapped[float] = mapped_column(
        default=0
    )  # The mistakes that its drafts' scores lead one to expect.
    rank: Mapped[int | None]  # Its place among the images that a model would learn most from.
    held_out: Mapped[bool | None]  # From training, for validation. None until a round has needed to know.

    # What the endpoint has added. Without one, every image stays waiting.
    enriching: Mapped[Drafting] = mapped_column(default=Drafting.WAITING)
    expansion: Mapped[Expansion | None] = mapped_column(Json(Expansion))
    attempts: Mapped[list[str]] = mapped_column(Json(list[str]), default=list, deferred=True)  # Fingerprints.

    # Derived after every change to its regions and expressions.
    revision: Mapped[int] = mapped_column(default=0)
    is_complete: Mapped[bool] = mapped_column(default=False)
    open_regions: Mapped[int] = mapped_column(default=0)
    accepted_regions: Mapped[int] = mapped_column(default=0)
    open_pairs: Mapped[int] = mapped_column(default=0)
    accepted_pairs: Mapped[int] = mapped_column(default=0)
    flagged_pairs: Mapped[int] = mapped_column(default=0)  # Accepted, and now in doubt. They are open too.
    most_confident: Mapped[float | None]  # Of its open pairs.
    least_confident: Mapped[float | None]

    flight: Mapped[Flight] = relationship(lazy="joined", innerjoin=True)

    scene_text, objects_text, details_text = _text("scene_text"), _text("objects_text"), _text("details_text")
    view, scene = _condition("view"), _condition("scene")
    light, weather = _condition("light"), _condition("weather")

    @property
    def conditions(self) -> Conditions | None:
        return overlaid(self.drafted_conditions, self.corrected_conditions)

    @property
    def is_top_down(self) -> bool:
        return self.conditions is not None and self.conditions.is_top_down

    @property
    def thumbnail_url(self) -> str:
        return f"/api/images/{self.id}/thumbnail?v={self.sha256[:12]}"

    @property
    def crop_url(self) -> str:
        return f"/api/images/{self.id}/crop?v={self.sha256[:12]}"

    @property
    def tile_url(self) -> str:
        # Browsers keep these for good, and another installation may reuse the address and the id.
        return f"/api/images/{self.id}/tiles/{{z}}/{{x}}/{{y}}?v={self.sha256[:12]}"


class Alias(Base):
    """A path that an image has come under. Label files find their images through these."""

    __tablename__ = "aliases"

    image_id: Mapped[int] = mapped_column(ForeignKey("images.id"), primary_key=True)
    path: Mapped[str] = mapped_column(primary_key=True)
