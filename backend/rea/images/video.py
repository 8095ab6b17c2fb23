"""Samples the frames of a video."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import floor
from pathlib import Path

import numpy as np
lazy import av

from rea import limits
from rea.errors import Invalid, TooLarge
from rea.images.camera import Camera
from rea.language.colour import Pixels

# FFmpeg opens far more, playlists that name other files included, so it is told which of these to expect.
_CONTAINERS = frozendict(
    {
        "mov": rb"....(ftyp(?!hei|hev|mif1|msf1|avi[fs]|crx)|moov|mdat|wide)",
        "matroska": rb"\x1a\x45\xdf\xa3",
        "avi": rb"RIFF....AVI ",
        "mpegts": rb"(G.{187}){3}|(....G.{187}){3}",
    }
)
_ISO_6709 = re.compile(r"([+-]\d\d?\.\d+)([+-]\d{1,3}\.\d+)")


@dataclass(frozen=True, slots=True)
class Frame:
    number: int  # From 0.
    pixels: Pixels
    camera: Camera  # As the video began.


def container_of(path: Path) -> str | None:
    with path.open("rb") as file:
        start = file.read(1024)
    return next((name for name, magic in _CONTAINERS.items() if re.match(magic, start, re.DOTALL)), None)


def frames(path: Path, every_seconds: float) -> Iterator[Frame]:
    """The first frame of each interval, upright. What comes before a damaged part is still given."""
    if path.stat().st_size > limits.VIDEO_BYTES:
        raise TooLarge(f"It is over the limit of {limits.VIDEO_BYTES // limits.GB} GB a video.")
    taken = None
    try:
        with (
            path.open("rb") as file,
            av.open(file, "r", container_of(path)) as video,
        ):
            if (stream := video.streams.best("video")) is None:
                raise Invalid("It holds no video: it is only sound, or damaged or cut short.")
            assert isinstance(stream, av.VideoStream)
            stream.cctx.thread_type = "AUTO"
            camera, start = _camera(video.metadata.get("location", "")), None
            for number, frame in enumerate(video.decode(stream)):
                time = number / float(stream.guessed_rate or 25) if frame.time is None else frame.time
                start = time if start is None else start
                if (interval := floor((time - start) / every_seconds + 1e-6)) != taken:
                    taken = interval
                    pixels = np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90))
                    yield Frame(number, np.asarray(pixels, dtype=np.uint8), camera)
    except av.FFmpegError as error:
        kept = "" if taken is None else " The frames before that were added."
        raise Invalid(f"This video is damaged or cut short ({error.strerror}).{kept}") from error
    if taken is None:
        raise Invalid("This video has no frame that can be decoded.")


def _camera(location: str) -> Camera:
    match = _ISO_6709.match(location)
    latitude, longitude = map(float, match.groups()) if match else (0, 0)
    has_fix = (latitude, longitude) != (0, 0) and abs(latitude) <= 90 and abs(longitude) <= 180
    return Camera(latitude=latitude, longitude=longitude) if has_fix else Camera()
