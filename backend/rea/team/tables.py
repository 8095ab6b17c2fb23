from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from uuid import UUID, uuid4

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from rea.accounts.roles import Role
from rea.accounts.tables import User
from rea.db.columns import Base, Json
from rea.geometry.box import Box, Coordinate
from rea.images.tables import Image
from rea.language.windows import Window
from rea.projects.tables import Project


class Member(Base):
    __tablename__ = "members"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"), primary_key=True)
    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id"), primary_key=True, index=True)
    role: Mapped[Role]

    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)


class Invitation(Base):
    __tablename__ = "invitations"

    id: Mapped[UUID] = mapped_column(primary_key=True, default=uuid4)
    secret_hash: Mapped[str] = mapped_column(unique=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"), index=True)
    role: Mapped[Role]
    inviter_id: Mapped[UUID] = mapped_column(ForeignKey("users.id"))
    expires_at: Mapped[datetime]

    project: Mapped[Project] = relationship()
    inviter: Mapped[User] = relationship()


class Lease(Base):
    """An image that the queues give to no one else for now."""

    __tablename__ = "leases"

    image_id: Mapped[int] = mapped_column(ForeignKey("images.id", ondelete="CASCADE"), primary_key=True)
    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id"))
    expires_at: Mapped[datetime]


class Sampling(Base):
    """A project's share of pairs for second referees, once an owner has changed it."""

    __tablename__ = "samplings"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"), primary_key=True)
    share: Mapped[float]


class Finding(StrEnum):
    """What a second referee says of a sentence."""

    TRUE = auto()  # Of what they clicked, in every detail. With no click: of nothing in the image.
    FALSE_DETAIL = auto()
    AMBIGUOUS = auto()


class Ruling(StrEnum):
    RIGHT = auto()
    WRONG = auto()


@dataclass(frozen=True, slots=True)
class Spot:
    x: Coordinate
    y: Coordinate


class SecondLook(Base):
    """One accepted pair before one second referee. Until it is answered, it is their lease on the pair."""

    __tablename__ = "second_looks"
    __table_args__ = (Index(None, "project_id", "referee_id", "answered_at"),)

    id: Mapped[UUID] = mapped_column(primary_key=True)  # Its own, since the sentence's would name the target.
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"))
    image_id: Mapped[int] = mapped_column(ForeignKey("images.id", ondelete="CASCADE"), index=True)
    expression_id: Mapped[UUID | None] = mapped_column(unique=True)  # None once the pair was sent back.
    referee_id: Mapped[UUID] = mapped_column(ForeignKey("users.id"))
    expires_at: Mapped[datetime]

    # The pair as it was handed out.
    text: Mapped[str]
    targets: Mapped[list[Box]] = mapped_column(Json(list[Box]))
    window: Mapped[Window | None] = mapped_column(Json(Window))
    judged_by: Mapped[UUID | None]  # None for an imported pair.
    judged_at: Mapped[datetime | None]

    answered_at: Mapped[datetime | None]
    clicks: Mapped[list[Spot]] = mapped_column(Json(list[Spot]), default=list)
    finding: Mapped[Finding | None]
    comment: Mapped[str] = mapped_column(default="")
    agrees: Mapped[bool | None]

    ruling: Mapped[Ruling | None]
    ruling_comment: Mapped[str] = mapped_column(default="")

    image: Mapped[Image] = relationship()
    referee: Mapped[User] = relationship()
    first_referee: Mapped[User | None] = relationship(
        primaryjoin="foreign(SecondLook.judged_by) == User.id", viewonly=True
    )
