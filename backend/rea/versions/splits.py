"""Which flight is in which split."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import func, select
from sqlalchemy.orm import Session
lazy from scipy.cluster.hierarchy import DisjointSet

from rea.annotations.tables import Presence, Region
from rea.db.database import require
from rea.drafts import service as drafts
from rea.errors import Conflict, NotFound
from rea.geometry.box import Bounds
from rea.images.fingerprints import matches_across
from rea.images.tables import Flight, Image
from rea.projects.tables import Project
from rea.terms import Split, Status
from rea.text import counted
from rea.versions import balance, places
from rea.versions.schemas import FlightRow, Leak, Leaks, LeakSide, Plan, Shares, SplitCounts

_SPLITS = list(Split)
_LEAKS_LISTED = 100


@dataclass(frozen=True, slots=True)
class Dealing:
    plan: Plan
    moves: Mapping[int, Split]  # By flight.


def flights(session: Session, project_id: int) -> list[FlightRow]:
    """Those that have images, by name."""
    columns = select(
        *(Flight.id, Flight.name, Flight.split, Flight.is_split_stated),
        func.count(Image.id).label("images"),
        func.sum(Image.accepted_regions).label("regions"),
        func.sum(Image.accepted_pairs).label("pairs"),
        (func.count(Image.held_out) > 0).label("is_learnt_from"),
    )
    rows = session.execute(columns.join(Image).where(Flight.project_id == project_id).group_by(Flight.id))
    return sorted(map(FlightRow.model_validate, rows), key=lambda flight: flight.name)


def set_split(session: Session, project_id: int, flight_id: int, split: Split, *, is_stated: bool) -> None:
    project, flight = require(session, Project, project_id, lock=True), session.get(Flight, flight_id)
    if flight is None or flight.project_id != project_id:
        raise NotFound(f"This project has no flight {flight_id}.")
    flight.is_split_stated = is_stated
    _move(session, project, {flight_id: split})


def plan(session: Session, project_id: int, shares: Shares) -> Dealing:
    """It changes nothing, and takes seconds on a large project."""
    rows = flights(session, project_id)
    if not rows:
        raise Conflict("This project has no images to split.")
    groups, objects = _groups(session, project_id, rows), _objects(session, project_id)
    names = {category.id: category.name for category in require(session, Project, project_id).categories}
    # A flight that stays where it is has a row of its own, since its group may already straddle two splits.
    units = [*([flight] for flight in group if flight.is_split_stated) for group in groups]
    units += [
        free for group in groups if (free := [flight for flight in group if not flight.is_split_stated])
    ]
    group_of = {flight.id: group for group in groups for flight in group}
    counts = [
        [sum(f.images for f in unit), *(sum(objects[f.id][key] for f in unit) for key in names)]
        for unit in units
    ]
    sides = balance.deal(
        np.array(counts, dtype=float),
        np.array([100 - shares.val - shares.test, shares.val, shares.test]) / 100,
        np.array([_allowed(unit, group_of[unit[0].id]) for unit in units]),
        np.array([_SPLITS.index(unit[0].split) for unit in units]),
    )
    dealt = {flight.id: _SPLITS[side] for unit, side in zip(units, sides, strict=True) for flight in unit}
    moves = {flight.id: dealt[flight.id] for flight in rows if dealt[flight.id] != flight.split}
    totals = {}
    for split in Split:
        inside = [flight for flight in rows if dealt[flight.id] == split]
        by_category = {name: sum(objects[flight.id][key] for flight in inside) for key, name in names.items()}
        totals[split] = SplitCounts(
            flights=len(inside),
            images=sum(flight.images for flight in inside),
            pairs=sum(flight.pairs for flight in inside),
            regions={name: count for name, count in by_category.items() if count},
        )
    notes = list(_notes(rows, groups, dealt, shares))
    return Dealing(Plan(splits=totals, flights_moved=len(moves), notes=notes), moves)


def apply(session: Session, project_id: int, dealing: Dealing) -> None:
    project = require(session, Project, project_id, lock=True)
    stated = session.scalars(select(Flight.id).where(Flight.project_id == project_id, Flight.is_split_stated))
    if dealing.moves.keys() & set(stated):
        raise Conflict("Someone set a flight's split meanwhile. Split again.")
    _move(session, project, dealing.moves)


def leaks(session: Session, project_id: int) -> Leaks:
    """Images of val and test that have a near-identical one in a split that comes before theirs."""
    columns = select(Image.id, Image.name, Image.sha256, Image.fingerprint, Flight.split).join(Flight)
    known = columns.where(Image.project_id == project_id, Image.fingerprint.is_not(None))
    rows = session.execute(known.order_by(Image.id)).all()
    pairs = leaking([row.fingerprint for row in rows], [row.split for row in rows])

    def side(place: int) -> LeakSide:
        row = rows[place]
        url = Image(id=row.id, sha256=row.sha256).thumbnail_url
        return LeakSide(id=row.id, name=row.name, split=row.split, thumbnail_url=url)

    listed = [Leak(image=side(one), twin=side(other)) for one, other in list(pairs.items())[:_LEAKS_LISTED]]
    return Leaks(total=len(pairs), leaks=listed)


def leaking(fingerprints: Sequence[str], splits: Sequence[Split]) -> dict[int, int]:
    """The same by places: each such image's twin."""
    found: dict[int, int] = {}
    for split, earlier in ((Split.VAL, {Split.TRAIN}), (Split.TEST, {Split.TRAIN, Split.VAL})):
        at = [place for place, one in enumerate(splits) if one == split or one in earlier]
        matches = matches_across(
            [fingerprints[place] for place in at], [splits[place] == split for place in at]
        )
        found |= {at[one]: at[other] for one, other in matches.items() if splits[at[one]] == split}
    return found


def _move(session: Session, project: Project, moves: Mapping[int, Split]) -> None:
    learnt = select(Image.flight_id).where(Image.project_id == project.id, Image.held_out.is_not(None))
    learnt_ids = set(session.scalars(learnt.distinct()))
    for flight in session.scalars(select(Flight).where(Flight.project_id == project.id)):
        if (split := moves.get(flight.id, flight.split)) != flight.split:
            if split == Split.TEST and flight.id in learnt_ids:
                raise Conflict(
                    f"A model has learnt from {flight.name or 'this flight'}, so it cannot be a test."
                )
            flight.split = split
    session.flush()
    drafts.follow_splits(session, project)


def _groups(session: Session, project_id: int, rows: Sequence[FlightRow]) -> list[list[FlightRow]]:
    """Flights that went over the same place, as their positions or their pictures show."""
    where = Image.latitude, Image.longitude, Image.georeference, Image.width, Image.height
    columns = select(Image.flight_id, Image.fingerprint, *where)
    images = session.execute(columns.where(Image.project_id == project_id).order_by(Image.id)).all()

    def sightings() -> Iterator[tuple[int, Bounds]]:
        for flight_id, _, latitude, longitude, place, width, height in images:
            if place and (ground := places.ground_of(place, width, height)):
                yield flight_id, ground
            elif latitude is not None and longitude is not None:
                yield flight_id, places.ground_around(latitude, longitude)

    seen = [image for image in images if image.fingerprint]
    twins = matches_across([image.fingerprint for image in seen], [image.flight_id for image in seen])
    joined = DisjointSet(flight.id for flight in rows)
    for pair in {
        *places.links(sightings()),
        *((seen[a].flight_id, seen[b].flight_id) for a, b in twins.items()),
    }:
        joined.merge(*pair)
    groups = defaultdict(list)
    for flight in rows:
        groups[joined[flight.id]].append(flight)
    return list(groups.values())


def _objects(session: Session, project_id: int) -> defaultdict[int, Counter[int]]:
    """Accepted ones, by flight and category."""
    accepted = Region.presence == Presence.LIVE, Region.status == Status.ACCEPTED, ~Region.is_ignore
    counts = select(Image.flight_id, Region.category_id, func.count()).join(Image)
    counts = counts.where(Image.project_id == project_id, *accepted)
    objects = defaultdict[int, Counter[int]](Counter)
    for flight_id, category_id, count in session.execute(
        counts.group_by(Image.flight_id, Region.category_id)
    ):
        objects[flight_id][category_id] = count
    return objects


def _allowed(unit: Sequence[FlightRow], group: Sequence[FlightRow]) -> list[bool]:
    """For each split. A place that a model has learnt from stays out of val and test."""
    if unit[0].is_split_stated:
        only = {unit[0].split}
    elif learnt := {flight.split for flight in unit if flight.is_learnt_from}:
        only = learnt
    else:
        only = {flight.split for flight in group if flight.is_split_stated}
    return [not only or split == min(only, key=_SPLITS.index) for split in Split]


def _notes(
    rows: Sequence[FlightRow],
    groups: Sequence[Sequence[FlightRow]],
    dealt: Mapping[int, Split],
    shares: Shares,
) -> Iterator[str]:
    if stated := sum(flight.is_split_stated for flight in rows):
        yield f"Kept as imported or set by hand: {counted(stated, 'flight')}."
    if learnt := sum(flight.is_learnt_from and not flight.is_split_stated for flight in rows):
        yield f"Kept because a model has learnt from them: {counted(learnt, 'flight')}."
    if shared := [group for group in groups if len(group) > 1]:
        yield f"{counted(sum(map(len, shared)), 'flight')} share {counted(len(shared), 'place')}."
    if torn := [group for group in shared if len({dealt[flight.id] for flight in group}) > 1]:
        names = ", ".join(flight.name or "(top folder)" for flight in torn[0][:4])
        yield f"Kept flights leave {counted(len(torn), 'place')} in several splits, as with {names}."
    for split, share in ((Split.VAL, shares.val), (Split.TEST, shares.test)):
        if share and split not in dealt.values():
            yield f"No flight could be spared for {split}. A flight is a folder or a video, and is never cut."
