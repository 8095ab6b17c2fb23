"""Takes a file into the store. This is the slow half of adding an image, and needs no database."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import pyvips
from PIL import Image

from rea import limits
from rea.errors import Invalid, TooLarge
from rea.geometry.georeference import Georeference
from rea.images import pixels, tiles, video
from rea.images.camera import Camera
from rea.images.fingerprints import fingerprint
from rea.images.strips import minding_the_disk, picture_of
from rea.storage.files import Storage, replacing, sha256_of

EVERY_SECONDS = 2.0


@dataclass(frozen=True, slots=True)
class Stored:
    sha256: str
    width: int
    height: int
    camera: Camera
    georeference: Georeference | None = None
    fingerprint: str | None = None


def is_video(file: Path) -> bool:
    return video.container_of(file) is not None


def take(
    storage: Storage, file: Path, name: PurePosixPath, *, every_seconds: float = EVERY_SECONDS
) -> Iterator[tuple[PurePosixPath, Stored]]:
    """A picture under its own name, or a video's frames in a folder of that name: one flight."""
    if not is_video(file):
        yield name, store(storage, file)
        return
    with watched(storage, file), storage.workspace() as workspace:
        for frame in video.frames(file, every_seconds):
            (workspace / "frame").write_bytes(picture_of(frame.pixels).jpegsave_buffer(Q=95, keep="none"))
            stored = replace(store(storage, workspace / "frame"), camera=frame.camera)
            yield name / f"{name.stem[:50]}-{frame.number:06}.jpg", stored


def store(storage: Storage, file: Path) -> Stored:
    size = file.stat().st_size
    if size == 0:
        raise Invalid("It is empty.")
    if size > limits.IMAGE_BYTES:
        raise TooLarge(f"It is over the limit of {limits.IMAGE_BYTES // limits.GB} GB an image.")
    with watched(storage, file):
        return _store(storage, file)


def header_of(storage: Storage, file: Path) -> pixels.Header:
    with watched(storage, file, "inspect"):
        return pixels.inspect(file)


def watched(storage: Storage, file: Path, step: str = "decode") -> AbstractContextManager[None]:
    """Raises `Crashing` for a file that keeps killing whoever opens it."""
    size, sample = file.stat().st_size, hashlib.sha256()
    with file.open("rb") as stream:  # Not by its path, which is new each time that a zip is unpacked.
        for third in range(3):
            stream.seek(size * third // 3)
            sample.update(stream.read(2**14))
    return storage.crashes.watching(f"{step} {size} {sample.hexdigest()}")


def _store(storage: Storage, file: Path) -> Stored:
    header, sha256 = pixels.inspect(file), sha256_of(file)
    if not all(path.exists() for path in storage.image_files(sha256)):
        try:
            with minding_the_disk():
                tiles.render(pixels.upright(file), storage, sha256)
        except pyvips.Error as error:
            reason = error.detail.strip().partition("\n")[0]
            raise Invalid(f"It is damaged or cut short ({reason}).") from error
        with replacing(storage.original(sha256)) as partial:
            shutil.copyfile(file, partial)
    with Image.open(storage.thumbnail(sha256)) as thumbnail:
        look = fingerprint(thumbnail)
    return Stored(sha256, header.width, header.height, header.camera, header.georeference, look)
