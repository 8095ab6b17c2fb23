"""Exceeds each limit through `rea import`, under a memory cap: python -m benchmarks.limits"""

import json
import os
import re
import resource
import struct
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from zipfile import ZIP_DEFLATED, ZipFile

import rasterio
from PIL import Image

from benchmarks.server import REA
from rea import limits

_CAP = 2**30  # Bytes of heap and thread stacks.


@dataclass(frozen=True)
class Cost:
    said: str
    seconds: float
    cpu_seconds: float
    mebibytes: float  # Resident, at the peak.

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} CPU s, {self.mebibytes:.0f} MiB"


def measure(*arguments: object, cap: int = resource.RLIM_INFINITY) -> Cost:
    """Of one `rea` command, from its start."""
    started = time.perf_counter()
    with TemporaryFile("w+") as log:
        process = subprocess.Popen([*REA, *map(str, arguments)], stdout=log, stderr=log)
        resource.prlimit(process.pid, resource.RLIMIT_DATA, (cap, cap))
        # `ru_maxrss` would count this process's own peak too.
        peak, status = 0, Path(f"/proc/{process.pid}/status")
        while match := re.search(r"VmHWM:\s*(\d+)", status.read_text()):
            peak = int(match[1])
            time.sleep(0.02)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        log.seek(0)
        return Cost(
            log.read().strip(), time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak / 1024
        )


def _sparse(name: str, size: int, start: bytes) -> Callable[[Path], None]:
    def make(folder: Path) -> None:
        (folder / name).write_bytes(start)
        os.truncate(folder / name, size + 1)

    return make


def _jpeg(folder: Path) -> None:
    Image.new("RGB", (24, 24)).save(path := folder / "a.jpg")
    path.write_bytes(
        path.read_bytes().replace(struct.pack(">BHH", 8, 24, 24), struct.pack(">BHH", 8, 40_000, 40_000))
    )


def _tiff(folder: Path) -> None:
    options = {"dtype": "float32", "tiled": True, "sparse_ok": True, "transform": rasterio.Affine.scale(2)}
    rasterio.open(folder / "a.tif", "w", "GTiff", 40_000, 40_000, 4, **options).close()


def _coco(folder: Path, boxes: int, text: str) -> None:
    Image.new("RGB", (640, 480)).save(folder / "a.png")
    labels = {
        "categories": [{"id": 1, "name": "car"}],
        "images": [{"id": 1, "file_name": "a.png"}],
        "annotations": [
            {"id": n, "image_id": 1, "category_id": 1, "bbox": [n % 600, n // 600, 9, 9]}
            for n in range(boxes)
        ],
        "expressions": [{"id": 1, "image_id": 1, "text": text, "annotation_ids": [0]}],
    }
    (folder / "a.json").write_text(json.dumps(labels))


def _dota(folder: Path) -> None:
    Image.new("RGB", (640, 480)).save(folder / "a.png")
    (folder / "a.txt").write_text("1 1 9 1 9 9 1 9 car 0\n" * 20 * limits.REGIONS_PER_IMAGE)


def _zip(folder: Path) -> None:
    with ZipFile(folder / "a.zip", "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.jpg", b"")
        archive.filelist[0].file_size = limits.ZIP_BYTES + 1


_CASES: dict[str, Callable[[Path], object]] = {
    "None: an empty file, for the command's own start": lambda folder: (folder / "a.jpg").touch(),
    "A JPEG of 1.6 gigapixels": _jpeg,
    "A TIFF of 1.6 gigapixels": _tiff,
    "An image of 4 GB": _sparse("a.jpg", limits.IMAGE_BYTES, b"\xff\xd8\xff"),
    "A video of 100 GB": _sparse("a.mp4", limits.VIDEO_BYTES, b"\0\0\0\x18ftypisom"),
    "A label file of 1 GB": _sparse("a.json", limits.LABEL_FILE_BYTES, b'{"images": ['),
    "50,001 regions, as COCO": lambda folder: _coco(folder, limits.REGIONS_PER_IMAGE + 1, "a car"),
    "A million regions, as DOTA": _dota,
    "A sentence of 1,001 characters": lambda folder: _coco(
        folder, 1, "a" * (limits.EXPRESSION_CHARACTERS + 1)
    ),
    "A zip that unpacks to 100 GB": _zip,
}


def main() -> None:
    with TemporaryDirectory() as root:
        os.environ["REA_DATA_DIR"] = f"{root}/data"
        measure("token", "create", "nobody")  # Makes the database.
        for number, (title, make) in enumerate(_CASES.items()):
            (folder := Path(root, str(number))).mkdir()
            make(folder)
            cost = measure("import", number, folder, cap=_CAP)
            print(f"{title}: {cost}\n    {' | '.join(cost.said.splitlines())[-240:]}", flush=True)


if __name__ == "__main__":
    main()
