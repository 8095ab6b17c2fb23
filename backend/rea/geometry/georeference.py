"""Where the pixels of a GeoTIFF lie on the Earth."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

lazy import numpy as np
lazy import pyproj

from rea.errors import Invalid
from rea.geometry.box import Point

LON_LAT = "OGC:CRS84"


@dataclass(frozen=True, slots=True)
class Georeference:
    crs: str  # WKT.
    # The point (x, y) of the image lies at (a x + b y + c, d x + e y + f). (0, 0) is a pixel's corner.
    affine: tuple[float, float, float, float, float, float]

    def to_lon_lat(self, points: Sequence[Point]) -> list[Point]:
        matrix = np.reshape(self.affine, (2, 3))
        xs, ys = matrix[:, :2] @ np.reshape(points, (-1, 2)).T + matrix[:, 2:]
        return list(zip(*_transformer(self.crs, LON_LAT).transform(xs.tolist(), ys.tolist()), strict=True))

    def to_pixels(self, points: Sequence[Point], crs: str = LON_LAT) -> list[Point]:
        """Easting or longitude comes first, whatever `crs` says. A point out of its reach is not finite."""
        matrix = np.reshape(self.affine, (2, 3))
        xs, ys = np.reshape(points, (-1, 2)).T.tolist()
        projected = np.array(_transformer(crs, self.crs).transform(xs, ys))
        return [(x, y) for x, y in np.linalg.solve(matrix[:, :2], projected - matrix[:, 2:]).T.tolist()]

    def moved(self, left: float, top: float) -> Georeference:
        """That of a window which starts at this point of the image."""
        a, b, c, d, e, f = self.affine
        return Georeference(self.crs, (a, b, c + a * left + b * top, d, e, f + d * left + e * top))


@lru_cache(maxsize=32)
def _transformer(source: str, target: str) -> pyproj.Transformer:
    try:
        return pyproj.Transformer.from_crs(source, target, always_xy=True)
    except pyproj.exceptions.ProjError as error:
        raise Invalid(f"Coordinates in {source[:80]} cannot be converted: the system is unknown.") from error
