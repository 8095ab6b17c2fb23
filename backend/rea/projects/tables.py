from datetime import datetime
from enum import StrEnum, auto

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from rea.db.columns import FRESH_IDS, Base, Json, now
from rea.language.nouns import Noun
from rea.language.vocabulary import Term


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

    categories: Mapped[list[Category]] = relationship(order_by="Category.id", cascade="all, delete-orphan")


class Category(Base):
    __tablename__ = "categories"
    __table_args__ = (UniqueConstraint("project_id", "name_key"), FRESH_IDS)

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    name: Mapped[str]  # As exported.
    name_key: Mapped[str]
    singular: Mapped[str]  # As said in sentences.
    plural: Mapped[str]
    colour: Mapped[str]
    detector_labels: Mapped[list[str]] = mapped_column(Json(list[str]))
    is_landmark: Mapped[bool] = mapped_column(default=False)

    @property
    def term(self) -> Term:
        return Term(self.id, Noun(self.singular, self.plural), tuple(self.detector_labels), self.is_landmark)
