"""What the browser draws: a pyramid of JPEG tiles in one zip, and a thumbnail."""

from functools import lru_cache
from pathlib import Path
from zipfile import ZipFile

import pyvips

from rea.errors import NotFound
from rea.images.pixels import Picture
from rea.storage.files import Storage, replacing

TILE_SIZE = 1024  # Level 0 is one tile; each further level doubles, up to the full size.
_THUMBNAIL_SIZE = 512


def render(picture: Picture, storage: Storage, sha256: str) -> None:
    with replacing(storage.tiles(sha256)) as partial:
        picture.dzsave_target(
            pyvips.Target.new_to_file(str(partial)),
            imagename="image",
            container="zip",
            tile_size=TILE_SIZE,
            overlap=0,
            depth="onetile",
            suffix=".jpeg[Q=90,keep=none]",
        )
        with ZipFile(partial) as pyramid:
            smallest = pyramid.read(_name(0, 0, 0))
    with replacing(storage.thumbnail(sha256)) as partial:
        thumbnail = pyvips.Image.thumbnail_buffer(smallest, _THUMBNAIL_SIZE, size="down")
        partial.write_bytes(thumbnail.jpegsave_buffer(Q=80, keep="none"))


def read_tile(storage: Storage, sha256: str, level: int, column: int, row: int) -> bytes:
    try:
        return _pyramid(storage.tiles(sha256)).read(_name(level, column, row))
    except KeyError:
        raise NotFound("This image has no such tile.") from None


@lru_cache(maxsize=32)
def _pyramid(path: Path) -> ZipFile:
    """A large image's directory takes longer to read than its tiles."""
    return ZipFile(path)


def _name(level: int, column: int, row: int) -> str:
    return f"image_files/{level}/{column}_{row}.jpeg"
