"""TIFFs and 16-bit PNGs, read through GDAL: it knows every layout, sample type and mark for missing data."""

import logging
import warnings
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass
from math import isfinite, log
from pathlib import Path
from typing import Any

import numpy as np
lazy import rasterio

from rea.errors import Invalid
from rea.geometry.georeference import Georeference
from rea.images.strips import Picture, assemble
from rea.language.colour import Pixels

type Raster = Any  # An open rasterio data set.

logging.getLogger("rasterio").setLevel(logging.ERROR)  # It warns of every camera maker's tag.

_SAMPLE_SIDE = 1000
_CLIPPED = 0.002  # At each end. In a thermal image, the people may be little more than this.
_MIDDLE = 0.35  # A darker median is lifted towards this: sensors are linear, and eyes are not.


@contextmanager
def opened(path: Path) -> Generator[Raster]:
    warnings.filterwarnings("ignore", category=rasterio.errors.NotGeoreferencedWarning)
    warnings.filterwarnings("ignore", category=rasterio.errors.NodataShadowWarning)
    try:
        # Only the file itself is stored, so nothing that lies beside it may bear on it.
        with (
            rasterio.Env(
                GDAL_DISABLE_READDIR_ON_OPEN="EMPTY_DIR", GDAL_PAM_ENABLED=False, GDAL_CACHEMAX=2**27
            ),
            rasterio.DatasetReader(path.absolute(), driver=["GTiff", "PNG"]) as raster,
        ):
            yield raster
    except rasterio.errors.RasterioError as error:
        reason = str(error.__cause__ or error).rpartition(path.name)[2].strip(":, ")
        raise Invalid(f"It is damaged or cut short ({reason}).") from error


def georeference(raster: Raster) -> Georeference | None:
    points, crs = raster.gcps
    affine, crs = (rasterio.transform.from_gcps(points), crs) if points else (raster.transform, raster.crs)
    if not crs or not (crs.is_geographic or crs.is_projected) or affine.is_identity:
        return None
    is_sound = isfinite(sum(affine)) and affine.determinant != 0
    return Georeference(crs.to_wkt(), tuple(affine)[:6]) if is_sound else None


def place(path: Path, where: Georeference) -> None:
    """Makes a TIFF a GeoTIFF."""
    with rasterio.open(path, "r+", driver="GTiff") as raster:
        raster.crs, raster.transform = where.crs, rasterio.Affine(*where.affine)


def picture(raster: Raster) -> Picture:
    """8-bit RGB, black where data is missing."""
    if raster.dtypes[0].startswith("complex"):
        raise Invalid("Its samples are complex numbers. Save their magnitude instead.")
    bands = _shown_bands(raster)
    palette = _palette(raster)
    stretch = None if palette is not None or _is_eight_bit(raster) else _Stretch.of(raster, bands)

    def rows(top: int, bottom: int) -> Pixels:
        window = (top, bottom), (0, raster.width)
        pixels = np.empty((bottom - top, raster.width, len(bands)), dtype=np.uint8)
        is_known = np.zeros(pixels.shape[:2], dtype=bool)
        for place, band in enumerate(bands):
            values = raster.read(band, window=window)
            is_known |= raster.read_masks(band, window=window) > 0
            if palette is not None:
                pixels = palette[values]
            else:
                pixels[..., place] = stretch(values, place) if stretch else values
        pixels[~is_known] = 0
        return pixels if pixels.shape[2] == 3 else pixels.repeat(3, axis=2)

    return assemble(raster.width, raster.height, rows)


def _shown_bands(raster: Raster) -> list[int]:
    """Red, green and blue, or one band to show as grey."""
    for names in (raster.descriptions, [meaning.name for meaning in raster.colorinterp]):
        bands = {str(name).strip().lower(): band for band, name in enumerate(names, 1)}
        if bands.keys() >= {"red", "green", "blue"}:
            return [bands["red"], bands["green"], bands["blue"]]
    if raster.count == 4 and not _is_eight_bit(raster):
        return [3, 2, 1]  # Most satellites' four bands run blue, green, red and near infrared.
    return [1, 2, 3] if raster.count >= 3 else [1]


def _is_eight_bit(raster: Raster) -> bool:
    return raster.dtypes[0] == "uint8" and "NBITS" not in raster.tags(1, ns="IMAGE_STRUCTURE")


def _palette(raster: Raster) -> Pixels | None:  # (values, 3)
    if raster.colorinterp[0].name != "palette":
        return None
    colours = raster.colormap(1)
    return np.array([colours.get(value, (0, 0, 0))[:3] for value in range(2**16)], dtype=np.uint8)


@dataclass(frozen=True, slots=True)
class _Stretch:
    """Deep images use a sliver of their range. Each band has its own black, which takes away the haze."""

    blacks: list[float]
    span: float  # From black to white. The bands share it, so that colours stay true.
    gamma: float

    @classmethod
    def of(cls, raster: Raster, bands: list[int]) -> _Stretch:
        shape = len(bands), min(raster.height, _SAMPLE_SIDE), min(raster.width, _SAMPLE_SIDE)
        levels = np.array(
            [_levels(band.compressed()) for band in raster.read(bands, out_shape=shape, masked=True)]
        )
        blacks, middles, whites = levels.T
        span = float((whites - blacks).max())
        middle = float(np.clip((middles - blacks).mean() / span, 0.01, _MIDDLE))
        return cls(blacks.tolist(), span, max(0.5, log(_MIDDLE) / log(middle)))

    def __call__(self, values: Any, place: int) -> Pixels:
        with np.errstate(over="ignore"):
            shares = values.astype(np.float32)
            shares -= self.blacks[place]
            shares /= self.span
        np.nan_to_num(shares, copy=False).clip(0, 1, out=shares)
        shares **= self.gamma
        shares *= 255
        return np.asarray(shares.round(out=shares), dtype=np.uint8)


def _levels(values: Any) -> tuple[float, float, float]:
    """A band's black, median and white."""
    values = values[np.isfinite(values)].astype(np.float64).clip(-1e30, 1e30)
    least, most = (values.min(), values.max()) if values.size else (0, 0)
    if least == most:
        return least - abs(least) - 1, least, least + abs(least) + 1
    # Many files mark missing data with an extreme value, and do not say so.
    inner = values[(values > least) & (values < most)]
    black, middle, white = np.quantile(inner, [_CLIPPED, 0.5, 1 - _CLIPPED]) if inner.size else (0, 0, 0)
    return (black, middle, white) if black < white else (least, (least + most) / 2, most)
