"""The one way from a file to pixels. The browser's tiles, the models and exports all come through here."""

import logging
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pyvips

from rea import limits
from rea.errors import Invalid, TooLarge
from rea.images.camera import Camera, read_camera
from rea.language.colour import Pixels

type Picture = Any  # A pyvips image: a recipe for pixels, run only when they are asked for.

# libvips reads far more, SVG and PDF included. Nobody's upload should reach those parsers.
pyvips.operation_block_set("VipsForeignLoad", True)
for _loader in ("Jpeg", "Png", "Tiff", "Webp"):
    pyvips.operation_block_set(f"VipsForeignLoad{_loader}", False)
pyvips.cache_set_max(0)  # The cache goes by file name, and holds files open.
logging.getLogger("pyvips").setLevel(logging.ERROR)  # It warns of every GeoTIFF tag.

_METADATA = ("exif", "xmp", "iptc", "png-comment", "jpeg-thumbnail", "gainmap")
_ENCODINGS = frozendict(
    {".jpg": ".jpg[Q=97]", ".jpeg": ".jpg[Q=97]", ".tif": ".tif[compression=deflate]"}
    | {".tiff": ".tif[compression=deflate]", ".webp": ".webp[lossless]"}
)


def open_file(path: Path, *, once: bool = False) -> Picture:
    """Reads the header only. With `once`, pixels can be taken only once, and need little memory."""
    source = pyvips.Source.new_from_file(str(path))  # Else `[...]` in a name would be read as options.
    try:
        picture = pyvips.Image.new_from_source(
            source, "", access="sequential" if once else "random", fail_on="truncated"
        )
    except pyvips.Error as error:
        raise Invalid("It is not a JPEG, PNG, TIFF or WebP image, or its header is damaged.") from error
    if picture.width * picture.height > limits.IMAGE_PIXELS:
        raise TooLarge(
            f"At {picture.width:,} x {picture.height:,} pixels it is over the limit of 1 gigapixel."
        )
    return picture


def upright(path: Path) -> Picture:
    """8-bit RGB, turned as the camera's tag says. Its pixels can be taken once."""
    picture = open_file(path, once=True)
    if picture.format != "uchar" or _field(picture, "orientation", 1) != 1:
        picture = open_file(path).autorot()
    if picture.interpretation == "cmyk":
        picture = picture.colourspace("srgb")
    # A TIFF's fourth band is as often infrared as alpha, and showing what lies under alpha does no harm.
    picture = picture[:3] if picture.bands >= 3 else picture[0]
    if picture.format != "uchar":
        picture = _stretched(picture)
    if picture.bands == 1:
        picture = picture.bandjoin([picture, picture])
    return picture.copy(interpretation="srgb")


def read(path: Path) -> Pixels:
    return np.asarray(upright(path).numpy(), dtype=np.uint8).reshape(*reversed(upright_size(path)), 3)


def upright_size(path: Path) -> tuple[int, int]:
    picture = open_file(path).autorot()
    return picture.width, picture.height


def camera(path: Path) -> Camera:
    picture = open_file(path)
    return read_camera(_field(picture, "exif-data", b""), _field(picture, "xmp-data", b""))


def write_without_tags(original: Path, target: Path) -> None:
    """Upright 8-bit pixels with no position, serial number or preview. Copies where that is the same."""
    picture = open_file(original)
    is_plain = (
        picture.format == "uchar"
        and picture.bands in {1, 3}
        and picture.get("vips-loader")[:3] in {"jpe", "png"}
    )
    if is_plain and not any(field.startswith(_METADATA) for field in picture.get_fields()):
        shutil.copyfile(original, target)
    else:
        encoding = _ENCODINGS.get(target.suffix.lower(), ".png")
        upright(original).write_to_target(pyvips.Target.new_to_file(str(target)), encoding, keep="none")


def _stretched(picture: Picture) -> Picture:
    """Deep images use a sliver of their range, so the middle 99% of their values fill the 8 bits."""
    step = max(1, max(picture.width, picture.height) // 1000)
    sample = picture.subsample(min(step, picture.width), min(step, picture.height)).numpy().astype(np.float64)
    sample = sample[np.isfinite(sample)]
    # The lowest value, where it is not simply dark ground, marks missing data.
    values = sample[sample > sample.min()] if sample.size and np.ptp(sample) else np.array([0, 1])
    low, high = np.quantile(values, [0.005, 0.995])
    if low == high:
        low = sample.min()
    return ((picture - float(low)) * float(255 / (high - low))).cast("uchar")


def _field[Value](picture: Picture, name: str, default: Value) -> Value:
    return picture.get(name) if picture.get_typeof(name) else default
