"""The one way from a file to pixels. The browser's tiles, the models and exports all come through here."""

import logging
from dataclasses import dataclass, replace
from enum import Enum, auto
from math import isfinite
from pathlib import Path

import pyvips

from rea import limits
from rea.errors import Invalid, TooLarge
from rea.geometry.georeference import Georeference
from rea.images import rasters
from rea.images.camera import Camera, read_camera, read_tiff_tags
from rea.images.strips import Picture, array_of
from rea.language.colour import Pixels

# libvips reads far more, SVG and PDF included. Nobody's upload should reach those parsers.
pyvips.operation_block_set("VipsForeignLoad", True)
for _loader in ("Jpeg", "Png", "Webp"):
    pyvips.operation_block_set(f"VipsForeignLoad{_loader}", False)
pyvips.cache_set_max(0)  # The cache goes by file name, and holds files open.
pyvips.concurrency_set(2)  # Each thread holds rows of its own, which on a mosaic is 30 MB.
logging.getLogger("pyvips").setLevel(logging.ERROR)


class Kind(Enum):
    JPEG = auto()
    PNG = auto()
    WEBP = auto()
    TIFF = auto()


@dataclass(frozen=True, slots=True)
class Header:
    kind: Kind
    width: int  # Of the upright image.
    height: int
    orientation: int  # As in EXIF: 1 is upright, and 5 to 8 swap the sides.
    is_deep: bool
    camera: Camera
    georeference: Georeference | None = None


def inspect(path: Path) -> Header:
    """All that is known without decoding. The kind comes from the content, whatever the name says."""
    with path.open("rb") as file:
        is_tiff = file.read(4) in {b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"}
    header = _tiff_header(path) if is_tiff else _photo_header(path)
    if header.width * header.height > limits.IMAGE_PIXELS:
        raise TooLarge(f"At {header.width:,} x {header.height:,} pixels it is over the limit of 1 gigapixel.")
    if max(header.width, header.height) > limits.IMAGE_SIDE:
        raise TooLarge(f"It is over the limit of {limits.IMAGE_SIDE:,} pixels a side.")
    return replace(header, width=header.height, height=header.width) if header.orientation > 4 else header


def upright(path: Path, *, once: bool = True) -> Picture:
    """8-bit RGB, turned as the camera's tag says. With `once`, it must be read once, from the top down."""
    header = inspect(path)
    if header.kind == Kind.TIFF or header.is_deep:
        with rasters.opened(path) as raster:
            picture = rasters.picture(raster).copy()
        picture.set_type(pyvips.GValue.gint_type, "orientation", header.orientation)
    else:
        picture = open_photo(path, once=once and header.orientation == 1).colourspace("srgb")
        if picture.hasalpha():
            picture = picture.flatten()
    return picture.autorot()


def read(path: Path) -> Pixels:
    return array_of(upright(path))


def camera(path: Path) -> Camera:
    return inspect(path).camera


def open_photo(path: Path, *, once: bool = False) -> Picture:
    source = pyvips.Source.new_from_file(str(path))  # Else `[...]` in a name would be read as options.
    try:
        access = "sequential" if once else "random"
        return pyvips.Image.new_from_source(source, "", access=access, fail_on="truncated")
    except pyvips.Error as error:
        raise Invalid(
            "It is not a JPEG, PNG, TIFF or WebP image, nor a video, or its header is damaged."
        ) from error


def _photo_header(path: Path) -> Header:
    picture = open_photo(path)

    def field[Value](name: str, default: Value) -> Value:
        return picture.get(name) if picture.get_typeof(name) else default

    # libjpeg holds all of a progressive file, at up to 6 bytes a pixel, and libpng an interlaced one.
    if (
        field("interlaced", 0)
        and limits.WHOLE_IMAGE_PIXELS < picture.width * picture.height <= limits.IMAGE_PIXELS
    ):
        raise TooLarge(
            f"It is a progressive JPEG or an interlaced PNG, for which the limit is "
            f"{limits.WHOLE_IMAGE_PIXELS // 10**6} megapixels. Save it without that option, or as a TIFF."
        )
    return Header(
        Kind[picture.get("vips-loader").partition("load")[0].upper()],
        picture.width,
        picture.height,
        orientation=field("orientation", 1),
        is_deep=picture.format != "uchar",
        camera=read_camera(field("exif-data", b""), field("xmp-data", b"")),
    )


def _tiff_header(path: Path) -> Header:
    with rasters.opened(path) as raster:
        width, height, place = raster.width, raster.height, rasters.georeference(raster)
        is_deep = raster.dtypes[0] != "uint8"
    orientation, camera = read_tiff_tags(path)
    if place:
        [(longitude, latitude)] = place.to_lon_lat([(width / 2, height / 2)])
        if isfinite(longitude) and abs(latitude) <= 90:
            camera = replace(camera, latitude=latitude, longitude=longitude)
        # A map looks straight down, and its georeference speaks of the pixels as they are stored.
        orientation, camera = 1, replace(camera, pitch=-90)
    return Header(Kind.TIFF, width, height, orientation, is_deep, camera, place)
