from datetime import datetime

from sqlalchemy import BigInteger, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from rea.db.columns import Base, Json, now
from rea.endpoint.schemas import Endpoint, Prompts, Step


class StoredEndpoint(Base):
    """At most one row."""

    __tablename__ = "endpoint"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    settings: Mapped[Endpoint] = mapped_column(Json(Endpoint))  # Without the key, which is in a file.


class PromptVersion(Base):
    __tablename__ = "prompt_versions"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    prompts: Mapped[Prompts] = mapped_column(Json(Prompts))
    author_name: Mapped[str | None]  # None for the product's own.
    created_at: Mapped[datetime] = mapped_column(default=now)


class Reply(Base):
    """A valid reply, by a hash of everything that was sent."""

    __tablename__ = "replies"

    key: Mapped[str] = mapped_column(primary_key=True)
    content: Mapped[str]


class Usage(Base):
    __tablename__ = "usage"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), primary_key=True)
    step: Mapped[Step] = mapped_column(primary_key=True)
    calls: Mapped[int]
    failures: Mapped[int]
    prompt_tokens: Mapped[int] = mapped_column(BigInteger)
    completion_tokens: Mapped[int] = mapped_column(BigInteger)


class Mention(Base):
    """The expander saw this kind of thing on this image."""

    __tablename__ = "mentions"

    image_id: Mapped[int] = mapped_column(ForeignKey("images.id"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
