"""Takes a file into the store. This is the slow half of adding an image, and needs no database."""

import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path

import pyvips

from rea import limits
from rea.errors import Invalid, TooLarge
from rea.images import pixels, tiles
from rea.images.camera import Camera
from rea.storage.files import Storage, replacing


@dataclass(frozen=True, slots=True)
class Stored:
    sha256: str
    width: int
    height: int
    camera: Camera


def store(storage: Storage, file: Path) -> Stored:
    size = file.stat().st_size
    if size == 0:
        raise Invalid("It is empty.")
    if size > limits.IMAGE_BYTES:
        raise TooLarge(f"It is over the limit of {limits.IMAGE_BYTES // limits.GB} GB an image.")
    width, height = pixels.upright_size(file)
    with file.open("rb") as stream:
        sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
    # The original is written last, so its presence says that the rest is there.
    if not storage.original(sha256).exists():
        try:
            tiles.render(pixels.upright(file), storage, sha256)
        except pyvips.Error as error:
            reason = error.detail.strip().partition("\n")[0]
            raise Invalid(f"It is damaged or cut short ({reason}).") from error
        with replacing(storage.original(sha256)) as partial:
            shutil.copyfile(file, partial)
    return Stored(sha256, width, height, pixels.camera(file))
