from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from rea.db.columns import Base, Json


class ProjectTally(Base):
    """The sum of a project's image tallies."""

    __tablename__ = "project_tallies"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"), primary_key=True)
    counts: Mapped[dict[str, int]] = mapped_column(Json(dict[str, int]))


class ImageTally(Base):
    """What an image has added to its project's tally, to be taken out again when it changes or goes."""

    __tablename__ = "image_tallies"
    __table_args__ = (Index(None, "project_id", "image_id", "revision"),)

    image_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)  # It outlives the image.
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"))
    revision: Mapped[int]
    counts: Mapped[dict[str, int]] = mapped_column(Json(dict[str, int]))
