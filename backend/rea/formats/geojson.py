"""GeoJSON: polygons on the Earth, which become regions on whichever georeferenced images they lie on."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Annotated, Any

from msgspec import Meta, Struct
lazy import shapely

from rea.errors import Invalid
from rea.formats import json_stream
from rea.formats.collector import Collector, Page
from rea.formats.entries import Number, Word, as_list, is_rectangle, parsed, rounded, stated_split
from rea.formats.output import Output
from rea.formats.record import Dataset, ImageRecord, Size
from rea.formats.source import LabelSet, SourceFile, Surroundings
from rea.geometry.box import Box, Outline, Point
from rea.geometry.georeference import LON_LAT, Georeference
from rea.storage.paths import parts_of
from rea.terms import Split, Status
from rea.text import fold

FILE = "annotations.geojson"
_CATEGORY_KEYS = ("label", "category", "class", "class_name", "classname", "category_name")
_RESERVED = frozenset({"label", "image", "split", "status", "ignore", "expressions", "score"})
_VERDICTS = frozendict({status.value: status for status in (Status.PROPOSED, Status.REJECTED)})

type _Position = Annotated[list[Annotated[float, Meta(ge=-1e9, le=1e9)]], Meta(min_length=2)]
type _Rings = Annotated[list[Annotated[list[_Position], Meta(min_length=3)]], Meta(min_length=1)]


class _Polygon(Struct, tag="Polygon"):
    coordinates: _Rings


class _MultiPolygon(Struct, tag="MultiPolygon"):
    coordinates: Annotated[list[_Rings], Meta(min_length=1)]


class _Said(Struct):
    """The properties that have a meaning here."""

    split: str | None = None
    status: object = None  # Other maps have their own, such as "under construction".
    ignore: bool | None = False
    score: Number | None = None
    confidence: object = None  # Likewise, such as "high".
    expressions: Word | list[Word] | None = None
    proposed_expressions: Word | list[Word] | None = None


class _Feature(Struct):
    geometry: _Polygon | _MultiPolygon
    properties: dict[str, Any] | None = None

    @property
    def rings(self) -> Outline:
        """The outer ones, not closed."""
        shape = self.geometry
        outer = [shape.coordinates[0]] if isinstance(shape, _Polygon) else [p[0] for p in shape.coordinates]
        return [[(x, y) for x, y, *_ in ring[: -1 if ring[0] == ring[-1] else None]] for ring in outer]


def collect(labels: LabelSet, around: Surroundings, into: Collector) -> None:
    [file] = labels.files
    with into.reading(file):
        rasters, crs = around.rasters(), _crs(file)
        if not rasters:
            raise Invalid("It needs a GeoTIFF, and none came with it or is in the project.")
        index = shapely.STRtree([_footprint(size, place) for _, size, place in rasters])
        system = Georeference(crs, (1, 0, 0, 0, 1, 0))
        pages = [into.page(path, size, is_complete=False) for path, size, _ in rasters]
        for line, raw in _features(file):
            with into.entry(line):
                feature = parsed(raw, _Feature)
                rings, stated = feature.rings, {k.lower(): v for k, v in (feature.properties or {}).items()}
                if crs == LON_LAT and any(abs(x) > 180 or abs(y) > 90 for x, y in rings[0]):
                    raise Invalid("It is not in longitude and latitude, and the file names no other `crs`.")
                near = sorted(index.query(shapely.MultiPoint(system.to_lon_lat(rings[0])).envelope).tolist())
                # Rasters may overlap, and a feature that names its own belongs to that one alone.
                named = [i for i in near if _is_named(rasters[i][0], stated.get("image"))]
                shapes = {i: _shape([rasters[i][2].to_pixels(r, crs) for r in rings]) for i in named or near}
                touched = [i for i, (box, _) in shapes.items() if box.touches(*rasters[i][1])]
                if not touched:
                    raise Invalid("It lies on none of the GeoTIFFs.")
                for i in touched:
                    _add(pages[i], *shapes[i], stated, line, into)
        into.pages[:] = [page for page in pages if page.regions]


def _is_named(path: str, stated: object) -> bool:
    ends = (parts_of(fold(text))[::-1] for text in (path, stated if isinstance(stated, str) else "?"))
    return all(ours == theirs for ours, theirs in zip(*ends, strict=False))


def _add(
    page: Page, box: Box, outline: Outline | None, stated: dict[str, Any], line: int, into: Collector
) -> None:
    key, said = page.regions, parsed(stated, _Said)
    score = parsed(said.confidence, Number) if isinstance(said.confidence, float) else None
    status = _VERDICTS.get(str(said.status).strip().lower())
    page.split = Split.strictest([page.split, stated_split(said.split)])
    into.region(
        *(page, _category(stated), box),
        key=key,
        outline=outline,
        is_ignore=bool(said.ignore),
        status=status,
        score=score if said.score is None else said.score,
        attributes={k: v for k, v in stated.items() if v and isinstance(v, str) and k not in _RESERVED},
    )
    for texts, says in ((said.expressions, status), (said.proposed_expressions, Status.PROPOSED)):
        for text in as_list(texts or []):
            into.expression(page, str(text), [key], line, status=says)


def _crs(file: SourceFile) -> str:
    """RFC 7946 allows only longitude and latitude, but GDAL and QGIS still name other systems."""
    with closing(json_stream.members(file)) as members:
        for key, value in members:
            if key == "crs" and isinstance(value, dict) and isinstance(value.get("properties"), dict):
                name = str(value["properties"].get("name"))[:80]
                # Only a code reaches the projection library, which would open any file that it was given.
                if code := re.fullmatch(
                    r"(?:urn:ogc:def:crs:)?(EPSG|ESRI):[\d.]*?:?(\d+)", name, re.IGNORECASE
                ):
                    return LON_LAT if code[2] == "4326" else f"{code[1].upper()}:{code[2]}"
                if not name.upper().endswith("CRS84"):
                    raise Invalid(f"Its `crs` must be an EPSG code, but is {name}.")
    return LON_LAT


def _features(file: SourceFile) -> json_stream.Entries:
    lone = {}
    for key, value in json_stream.members(file):
        if key == "features":
            yield from json_stream.listed(key, value)
        elif key in {"geometry", "properties"}:
            lone[key] = value
    if "geometry" in lone:
        yield 1, lone


def _footprint(size: Size, place: Georeference) -> shapely.Polygon:
    """The image's bounds in longitude and latitude, with room for edges that the projection bends."""
    grid = [(size[0] * x, size[1] * y) for x in (-0.1, 0.5, 1.1) for y in (-0.1, 0.5, 1.1)]
    points = [(x, y) for x, y in place.to_lon_lat(grid) if math.isfinite(x + y)]
    return shapely.box(*Box.around(points).bounds) if points else shapely.Polygon()


def _shape(rings: Outline) -> tuple[Box, Outline | None]:
    if not all(abs(x) + abs(y) < 1e7 for ring in rings for x, y in ring):
        raise Invalid("It lies far outside the GeoTIFF.")
    if len(rings) == 1 and is_rectangle(rings[0], tolerance=0.05):
        box = Box.from_corners(rings[0])
        is_upright = abs(math.remainder(box.angle, 360)) * max(box.w, box.h) < 1  # By a fiftieth of a pixel.
        return Box(box.cx, box.cy, box.w, box.h, 0 if is_upright else box.angle), None
    outline = [[(round(x, 3), round(y, 3)) for x, y in ring] for ring in rings]
    return Box.around([*ring for ring in outline]), outline


def _category(stated: dict[str, Any]) -> str:
    names = [
        stated[key] for key in _CATEGORY_KEYS if isinstance(stated.get(key), str | int) and stated[key] != ""
    ]
    return str(names[0]) if names else "building" if stated.get("building") else "object"  # OpenStreetMap's.


def emit(dataset: Dataset, out: Output) -> None:
    head: dict[str, object] = {"type": "FeatureCollection"}
    with out.open(FILE) as file, json_stream.writing_object(file, head, "features") as [features]:
        for image in dataset.images:
            out.add_picture(image, image.path)
            features.extend(_written(image))


def _written(image: ImageRecord) -> Iterator[dict[str, object]]:
    if image.georeference is None:
        raise ValueError(f"{image.path} is not georeferenced.")
    place = image.georeference.moved(*image.window[:2]) if image.window else image.georeference
    stated: list[dict[str, Any]] = [
        {"label": region.category, "image": image.path, "split": image.split, "status": region.status}
        | {"ignore": region.is_ignore, "expressions": []}
        | ({} if region.score is None else {"score": round(region.score, 4)})
        | {key: value for key, value in region.attributes.items() if key.lower() not in _RESERVED}
        for region in image.regions
    ]
    for expression in image.expressions:
        key = "proposed_expressions" if expression.status == Status.PROPOSED else "expressions"
        stated[expression.targets[0]].setdefault(key, []).append(expression.text)
    for region, properties in zip(image.regions, stated, strict=True):
        outline = None if region.box.angle else region.outline
        polygons = [[_closed(place.to_lon_lat(ring))] for ring in outline or [region.box.corners]]
        geometry = (
            {"type": "Polygon", "coordinates": polygons[0]}
            if len(polygons) == 1
            else {"type": "MultiPolygon", "coordinates": polygons}
        )
        yield {"type": "Feature", "properties": properties, "geometry": geometry}


def _closed(ring: Sequence[Point]) -> list[list[float]]:
    """Anticlockwise, from the same first corner, which keeps a box's heading."""
    first, *rest = ring
    turned = rest if shapely.LinearRing(ring).is_ccw else rest[::-1]
    return [rounded(position, 11) for position in (first, *turned, first)]
