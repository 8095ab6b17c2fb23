"""Where a writer puts its files, and says what it had to change."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO

from rea.formats.names import Family
from rea.formats.record import ImageRecord, RegionRecord
from rea.geometry.box import Bounds
from rea.text import fold

_USUAL_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".tif", ".tiff"})


@dataclass
class Output:
    root: Path
    add_picture: Callable[[ImageRecord, str], None] = lambda _image, _name: None
    family: Family | None = None
    counts: Counter[str] = field(default_factory=Counter)  # By the fields of an export's summary.
    _stems: set[str] = field(default_factory=set)

    def open(self, name: str) -> IO[bytes]:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        return (self.root / name).open("wb")

    def write_lines(self, name: str, lines: list[str]) -> None:
        with self.open(name) as file:
            file.write("".join(f"{line}\n" for line in lines).encode())

    def flat_name(self, image: ImageRecord) -> tuple[str, str]:
        """A stem that no other image has, and a suffix, for formats that pair files by their stems."""
        path = PurePosixPath(image.path)
        stem = wanted = flattened(image.path) if image.has_namesake else path.stem
        while fold(stem) in self._stems:
            stem = f"{wanted}-{len(self._stems)}" if stem == wanted else f"{stem}-"
        self._stems.add(fold(stem))
        return stem, suffix if (suffix := path.suffix.lower()) in _USUAL_SUFFIXES else ".png"

    def clipped(self, region: RegionRecord, image: ImageRecord) -> Bounds:
        """The upright box around the region, cut to the image."""
        width, height = size_of(image)
        bounds = left, top, right, bottom = region.box.bounds
        inside = max(left, 0), max(top, 0), min(right, width), min(bottom, height)
        self.counts["boxes_clipped"] += any(abs(a - b) > 0.01 for a, b in zip(bounds, inside, strict=True))
        return inside

    def whole_pixels(self, region: RegionRecord, image: ImageRecord) -> tuple[int, int, int, int]:
        """Likewise, and at least a pixel wide and high."""
        width, height = size_of(image)
        left, top, right, bottom = map(round, self.clipped(region, image))
        left, top = min(left, width - 1), min(top, height - 1)
        return left, top, max(right, left + 1), max(bottom, top + 1)


def size_of(image: ImageRecord) -> tuple[int, int]:
    if image.size is None:
        raise ValueError(f"{image.path} cannot be written without its size.")
    return image.size


def flattened(path: str) -> str:
    """`flight-3/a.jpg` as the stem `flight-3__a_jpg`, short enough for any disk."""
    return path.replace("/", "__").replace(".", "_").encode()[-220:].decode(errors="ignore")
