"""Altitude, camera angle and position, from EXIF and DJI's XMP. A broken tag counts as a missing one."""

import math
import warnings
from collections.abc import Generator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring
from PIL import ExifTags, Image

_DJI = "{http://www.dji.com/drone-dji/1.0/}"


@dataclass(frozen=True, slots=True)
class Camera:
    altitude: float | None = None  # Metres above take-off.
    pitch: float | None = None  # Degrees: -90 looks straight down, 0 at the horizon.
    latitude: float | None = None
    longitude: float | None = None


def read_camera(exif: bytes, xmp: bytes) -> Camera:
    tags, gps = Image.Exif(), dict[int, Any]()
    with _forgiving():
        tags.load(exif)
        gps = tags.get_ifd(ExifTags.IFD.GPSInfo)
    return _camera(gps, xmp)


def read_tiff_tags(path: Path) -> tuple[int, Camera]:
    """With its orientation. A TIFF holds among its own tags what a JPEG holds in EXIF and XMP blocks."""
    tags, orientation, gps, xmp = Image.Exif(), 1, dict[int, Any](), b""
    with path.open("rb") as file, _forgiving():
        tags.load_from_fp(file)
        orientation, xmp = tags.get(ExifTags.Base.Orientation, 1), tags.get(ExifTags.Base.XMLPacket, b"")
        gps = tags.get_ifd(ExifTags.IFD.GPSInfo)
    return orientation if orientation in range(1, 9) else 1, _camera(gps, xmp if type(xmp) is bytes else b"")


@contextmanager
def _forgiving() -> Generator[None]:
    """Pillow raises half a dozen kinds on damaged tags, and none should cost the image."""
    with warnings.catch_warnings(action="ignore"), suppress(Exception):
        yield


def _camera(gps: Mapping[int, Any], xmp: bytes) -> Camera:
    dji = _dji_tags(xmp)

    def number(*names: str, limit: float) -> float | None:
        return next((value for name in names if (value := _bounded(dji.get(name), limit)) is not None), None)

    # Some drones write three zeros wherever the camera points.
    has_gimbal = any(number(f"Gimbal{axis}Degree", limit=360) for axis in ("Pitch", "Yaw", "Roll"))
    latitude, longitude = _position(gps)
    if latitude is None or longitude is None:
        latitude = number("GpsLatitude", "Latitude", limit=90)
        longitude = number("GpsLongitude", "GpsLongtitude", "Longitude", limit=180)
    has_fix = latitude is not None and longitude is not None and (latitude, longitude) != (0, 0)
    return Camera(
        altitude=number("RelativeAltitude", limit=100_000),
        pitch=number("GimbalPitchDegree", limit=180) if has_gimbal else None,
        latitude=latitude if has_fix else None,
        longitude=longitude if has_fix else None,
    )


def _dji_tags(xmp: bytes) -> dict[str, str]:
    try:
        elements = fromstring(xmp.strip(b"\0 \t\r\n")).iter()
    except ParseError, DefusedXmlException:
        return {}
    # A tag is written either as an attribute or as an element.
    pairs = [*[*element.items(), (element.tag, element.text or "")] for element in elements]
    return {name.removeprefix(_DJI): value for name, value in pairs if name.startswith(_DJI)}


def _position(gps: Mapping[int, Any]) -> tuple[float | None, float | None]:
    def degrees(tag: ExifTags.GPS, hemisphere: ExifTags.GPS, limit: float) -> float | None:
        whole, minutes, seconds = map(float, gps[tag])
        sign = -1 if gps.get(hemisphere) in {"S", "W"} else 1
        return _bounded(sign * (whole + minutes / 60 + seconds / 3600), limit)

    with _forgiving():
        return (
            degrees(ExifTags.GPS.GPSLatitude, ExifTags.GPS.GPSLatitudeRef, 90),
            degrees(ExifTags.GPS.GPSLongitude, ExifTags.GPS.GPSLongitudeRef, 180),
        )
    return None, None


def _bounded(value: str | float | None, limit: float) -> float | None:
    try:
        number = math.nan if value is None else float(value)
    except ValueError:
        return None
    return number if abs(number) <= limit else None
