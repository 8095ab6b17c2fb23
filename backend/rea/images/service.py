import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import PurePosixPath

from sqlalchemy import ColumnElement, func, select, true
from sqlalchemy.orm import Session

from rea.db.database import upsert
from rea.db.trash import including_deleted
from rea.images import duplicates
from rea.images.intake import Stored
from rea.images.schemas import Show
from rea.images.tables import Alias, Drafting, Flight, Image
from rea.projects.schemas import Progress
from rea.terms import Split
from rea.text import fold

_SHOWN: frozendict[Show, ColumnElement[bool]] = frozendict(
    {
        Show.ALL: true(),
        Show.TO_REVIEW: Image.open_pairs > 0,
        Show.FLAGGED: Image.flagged_pairs > 0,
        Show.INCOMPLETE: ~Image.is_complete,
        Show.COMPLETE: Image.is_complete.is_(True),
        Show.DUPLICATE: Image.duplicate_of.is_not(None),
        Show.FAILED: Image.drafting == Drafting.FAILED,
    }
)


def add(session: Session, project_id: int, path: PurePosixPath, stored: Stored) -> tuple[Image, bool]:
    """The project's image with these bytes, and whether it is new. Lock the project first.

    One that was in the trash comes back with its work, and counts as new.
    """
    here = Image.project_id == project_id
    with including_deleted(session):
        image = session.scalar(select(Image).where(here, Image.sha256 == stored.sha256))
        is_name_taken = session.scalar(select(Image.id).where(here, Image.export_key == fold(str(path))))
    is_new = image is None or image.deleted_at is not None
    if image is None:
        name = str(path.with_stem(f"{path.stem[:50]}-{stored.sha256[:12]}") if is_name_taken else path)
        image = Image(
            project_id=project_id,
            flight=flight(session, project_id, "/".join(path.parent.parts)),
            sha256=stored.sha256,
            name=name,
            export_key=fold(name),
            width=stored.width,
            height=stored.height,
            georeference=stored.georeference,
            fingerprint=stored.fingerprint,
            camera_altitude=stored.camera.altitude,
            **asdict(stored.camera),
        )
        session.add(image)
        session.flush()
    if is_new:
        image.deleted_at = None
        duplicates.mark(session, image)
    aliases = [{"image_id": image.id, "path": alias} for alias in {str(path), image.name}]
    session.execute(upsert(session, Alias).on_conflict_do_nothing(), aliases)
    return image, is_new


def flight(session: Session, project_id: int, name: str, split: Split | None = None) -> Flight:
    """Made where it is missing. With no split given, a folder such as `val` or `test2017` names it."""
    found = session.scalar(select(Flight).where(Flight.project_id == project_id, Flight.name == name))
    if found is None:
        stated = filter(None, (Split.named(re.sub(r"\d+$", "", folder)) for folder in name.split("/")))
        found = Flight(project_id=project_id, name=name, split=Split.TRAIN, is_split_stated=False)
        if split := split or next(stated, None):
            state_split(found, split)
        session.add(found)
    return found


def state_split(flight: Flight, split: Split) -> None:
    """Automatic splitting then leaves the flight where it is."""
    flight.split, flight.is_split_stated = split, True


def page(
    session: Session, project_id: int, show: Show, *, offset: int, limit: int
) -> tuple[Sequence[Image], int]:
    which = (Image.project_id == project_id) & _SHOWN[show]
    images = session.scalars(select(Image).where(which).order_by(Image.id).offset(offset).limit(limit)).all()
    return images, session.scalar(select(func.count(Image.id)).where(which)) or 0


def count_waiting(session: Session, project_id: int) -> int:
    return (
        session.scalar(
            select(func.count()).where(Image.project_id == project_id, Image.drafting == Drafting.WAITING)
        )
        or 0
    )


def progress(session: Session, project_id: int) -> Progress:
    totals = select(
        func.count(Image.id).label("images"),
        func.count(Image.id).filter(Image.drafting == Drafting.WAITING).label("images_waiting"),
        func.count(Image.id).filter(Image.is_complete).label("images_complete"),
        *(
            func.coalesce(func.sum(column), 0).label(column.key)
            for column in (Image.open_pairs, Image.accepted_pairs, Image.accepted_regions)
        ),
    )
    return Progress.model_validate(session.execute(totals.where(Image.project_id == project_id)).one())


def cover_url(session: Session, project_id: int) -> str | None:
    first = session.scalar(select(Image).where(Image.project_id == project_id).order_by(Image.id).limit(1))
    return first.thumbnail_url if first else None
