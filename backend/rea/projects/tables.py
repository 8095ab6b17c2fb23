from datetime import datetime
from enum import StrEnum, auto
from uuid import UUID, uuid4

from sqlalchemy import BigInteger, Connection, ForeignKey, UniqueConstraint, event, update
from sqlalchemy.orm import Mapped, mapped_column, relationship

from rea.db.columns import FRESH_IDS, Base, Json, now
from rea.language.attributes import Attribute
from rea.language.confidence import Calibration
from rea.language.nouns import Noun
from rea.language.vocabulary import Term
from rea.terms import Split


class BoxKind(StrEnum):
    UPRIGHT = auto()
    ORIENTED = auto()


class Project(Base):
    __tablename__ = "projects"
    __table_args__ = FRESH_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    name_key: Mapped[str] = mapped_column(unique=True)
    box_kind: Mapped[BoxKind]
    is_sample: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime] = mapped_column(default=now)
    deleted_at: Mapped[datetime | None]  # Set while it is in the trash.

    categories_stamp: Mapped[UUID] = mapped_column(default=uuid4)  # New whenever one of them changes.
    guidelines: Mapped[str] = mapped_column(default="")
    # These get no drafts.
    written_splits: Mapped[list[Split]] = mapped_column(Json(list[Split]), default=list)

    calibration: Mapped[Calibration | None] = mapped_column(Json(Calibration))
    token_cap: Mapped[int] = mapped_column(BigInteger, default=5_000_000)
    has_go_ahead: Mapped[bool] = mapped_column(default=False)  # For the large run that is now waiting.
    declined_names: Mapped[list[str]] = mapped_column(Json(list[str]), default=list)  # Offered as categories.

    categories: Mapped[list[Category]] = relationship(
        primaryjoin="(Project.id == Category.project_id) & ~Category.is_removed", order_by="Category.id"
    )

    @property
    def calibrated_on(self) -> int:
        return self.calibration.verdicts if self.calibration else 0


class Category(Base):
    __tablename__ = "categories"
    __table_args__ = (UniqueConstraint("project_id", "name_key"), FRESH_IDS)

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    name: Mapped[str]  # As exported.
    name_key: Mapped[str | None]  # A merged category gives its name up.
    singular: Mapped[str]  # As said in sentences.
    plural: Mapped[str]
    colour: Mapped[str]
    detector_labels: Mapped[list[str]] = mapped_column(Json(list[str]))
    is_landmark: Mapped[bool] = mapped_column(default=False)
    attributes: Mapped[list[Attribute]] = mapped_column(Json(list[Attribute]), default=list)
    # A row is never deleted: history, undo and edits on their way go on naming it.
    is_removed: Mapped[bool] = mapped_column(default=False)
    merged_into: Mapped[int | None]  # Of one that is removed.

    @property
    def term(self) -> Term:
        return Term(
            self.id,
            Noun(self.singular, self.plural),
            tuple(self.detector_labels),
            self.is_landmark,
            tuple(self.attributes),
        )


@event.listens_for(Category, "after_insert")
@event.listens_for(Category, "after_update")
def _restamp(_mapper: object, connection: Connection, category: Category) -> None:
    connection.execute(
        update(Project).where(Project.id == category.project_id).values(categories_stamp=uuid4())
    )
