from datetime import datetime
from uuid import UUID

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from rea.db.columns import Base


class RegionLease(Base):
    """A draft in someone's grid. One screenful spans dozens of images, too many to lease whole."""

    __tablename__ = "region_leases"

    region_id: Mapped[UUID] = mapped_column(ForeignKey("regions.id", ondelete="CASCADE"), primary_key=True)
    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id"))
    expires_at: Mapped[datetime]
