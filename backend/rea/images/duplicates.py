"""Marks frames that show nearly the same as an earlier one of their flight, so that they can be skipped."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from rea.images.fingerprints import nearest
from rea.images.tables import Image

_LOOKED_BACK = 200  # Frames. A drone seldom returns to the very same view later than that.


def mark(session: Session, image: Image) -> None:
    """Only unmarked frames are compared with, so that a slow drift leaves one unmarked every so often."""
    if image.fingerprint is None:
        return
    earlier = session.execute(
        select(Image.id, Image.fingerprint)
        .where(Image.flight_id == image.flight_id, Image.duplicate_of.is_(None), Image.id < image.id)
        .where(Image.fingerprint.is_not(None))
        .order_by(Image.id.desc())
        .limit(_LOOKED_BACK)
    ).all()
    place = nearest(image.fingerprint, [row.fingerprint for row in earlier])
    image.duplicate_of = None if place is None else earlier[place].id


def release(session: Session, image_ids: Collection[int]) -> None:
    """Once these are in the trash or gone, one of each one's duplicates takes its place."""
    for image in session.scalars(
        select(Image).where(Image.duplicate_of.in_(image_ids)).order_by(Image.id)
    ).all():
        mark(session, image)
