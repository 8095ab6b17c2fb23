from datetime import datetime
from pathlib import Path
from uuid import UUID

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from rea.db.columns import FRESH_IDS, Base, Json, now
from rea.storage.files import Storage
from rea.team.accuracy import Share
from rea.terms import Split
from rea.versions.schemas import Contents, Results


class Version(Base):
    """All that its exports say is here or in its manifest, out of reach of any change to the project."""

    __tablename__ = "versions"
    __table_args__ = FRESH_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), index=True)
    name: Mapped[str]
    title: Mapped[str]  # The project's name at the time.
    description: Mapped[str]
    licence: Mapped[str]
    creator: Mapped[str]
    url: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now)
    deleted_at: Mapped[datetime | None]  # Until upkeep has removed its file.
    error_rate: Mapped[Share | None] = mapped_column(Json(Share))
    flagged_left_out: Mapped[int]

    # Only a purge changes these.
    key: Mapped[UUID]  # Names its manifest.
    checksum: Mapped[str]
    contents: Mapped[Contents] = mapped_column(Json(Contents))
    purged: Mapped[int] = mapped_column(default=0)


def manifest_path(storage: Storage, project_id: int, key: UUID) -> Path:
    return storage.versions / str(project_id) / f"{key}.jsonl.zst"


class Evaluation(Base):
    """How an outside model did on a version."""

    __tablename__ = "evaluations"
    __table_args__ = FRESH_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id", ondelete="CASCADE"), index=True)
    model: Mapped[str]
    split: Mapped[Split]
    results: Mapped[Results] = mapped_column(Json(Results))
    created_at: Mapped[datetime] = mapped_column(default=now)
