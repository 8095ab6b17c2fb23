"""Finds the flights that went over the same ground. It knows no database."""

from collections.abc import Iterable, Iterator
from math import cos, floor, isfinite, radians

import numpy as np
lazy import shapely

from rea.geometry.box import Bounds
from rea.geometry.georeference import Georeference

_CELL = 100 / 111_320  # 100 m, in degrees of latitude: about what a drone sees from its usual height.


def ground_around(latitude: float, longitude: float) -> Bounds:
    """The grid's cell under a camera, in degrees, a little enlarged so that it overlaps its neighbours."""
    row = floor(latitude / _CELL)
    width = _CELL / max(cos(radians(row * _CELL)), 0.01)
    column = floor(longitude / width)
    return (column - 0.01) * width, (row - 0.01) * _CELL, (column + 1.01) * width, (row + 1.01) * _CELL


def ground_of(place: Georeference, width: int, height: int) -> Bounds | None:
    """None for a map that reaches off the Earth, or across the date line."""
    corners = np.array(place.to_lon_lat([(0, 0), (width, 0), (width, height), (0, height)]))
    (west, south), (east, north) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    return (west, south, east, north) if isfinite(south + north) and east - west < 180 else None


def links(sightings: Iterable[tuple[int, Bounds]]) -> Iterator[tuple[int, int]]:
    """From flights and the ground that they saw, enough pairs to connect all flights that share some."""
    first: dict[Bounds, int] = {}
    for flight, ground in sightings:
        yield first.setdefault(ground, flight), flight
    if first:
        flights, boxes = np.array(list(first.values())), shapely.box(*np.transpose(list(first)))
        yield from map(tuple, flights[shapely.STRtree(boxes).query(boxes)].T.tolist())
