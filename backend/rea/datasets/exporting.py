"""Writes a data set in a format. `write` needs no database, and gives the same bytes for the same records."""

import shutil
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath

from sqlalchemy import func, select

from rea.annotations import backlog
from rea.datasets import packing
from rea.datasets.choices import ExportOptions, Summary
from rea.datasets.gathering import gather
from rea.datasets.pacing import ahead, rows_in, some_at_a_time
from rea.datasets.shaping import Shaper
from rea.db.database import Database, require
from rea.errors import Invalid
from rea.formats.names import Format
from rea.formats.output import Output
from rea.formats.record import Dataset, ImageRecord
from rea.images import outgoing
from rea.images.tables import Image
from rea.projects.tables import Project
from rea.storage.files import Storage, replacing, sha256_of

type Progress = Callable[[str, int | None, int | None], None]  # As a task's `report`.
type Extras = Callable[[Mapping[str, str]], Mapping[str, bytes]]  # More files, given the SHA-256 of the rest.

_REPORT_SECONDS = 0.5


def export(
    db: Database,
    storage: Storage,
    project_id: int,
    target: Path,
    options: ExportOptions,
    *,
    image_ids: Collection[int] | None = None,
    report: Progress | None = None,
) -> Summary:
    """A project's work as it now is."""
    backlog.work_off(db, project_id)
    with db.read() as session:
        left_out = Counter[str]()
        dataset = gather(
            *(session, require(session, Project, project_id)),
            include_proposed=options.include_proposed,
            image_ids=image_ids,
            left_out=left_out,
        )
        total = session.scalar(select(func.count(Image.id)).where(Image.project_id == project_id))
        with closing(ahead(some_at_a_time(dataset.images, rows_in))) as portions:
            dataset = replace(dataset, images=chain.from_iterable(portions))
            summary = write(dataset, storage, target, options, report=report, total=total)
    return summary.model_copy(update=left_out)


def is_one_file(options: ExportOptions) -> bool:
    return options.codec.file is not None and not options.has_pixels


def write(
    dataset: Dataset,
    storage: Storage,
    target: Path,
    options: ExportOptions,
    *,
    extras: Extras | None = None,
    report: Progress | None = None,
    total: int | None = None,
) -> Summary:
    """One file where the format is one, and otherwise a folder; a zip if the target is named so.

    With `extras` it is never one file. `total` is the number of images, for `report`.
    """
    is_zip = target.suffix.lower() == ".zip"
    lone_file = options.codec.file if is_one_file(options) and not (is_zip or extras) else None
    if target.exists() and target.is_dir() == bool(is_zip or lone_file):
        wanted = "a folder. Name a file" if target.is_dir() else "a file, but this export is a folder"
        raise Invalid(f"{target} is {wanted}.")
    with storage.keeping_files(), storage.workspace() as workspace:
        out = Output(workspace / "labels", family=options.family)
        shaped = replace(dataset, images=_shaped(dataset, options, out.counts, report, total))
        if lone_file:
            options.codec.emit(shaped, out)
            with replacing(target) as unfinished:
                shutil.move(out.root / lone_file, unfinished)
        else:
            with (packing.into_zip if is_zip else packing.into_folder)(target) as put:
                _fill(put, shaped, out, storage, options, extras)
    return Summary(**out.counts)


def _fill(
    put: packing.Put,
    dataset: Dataset,
    out: Output,
    storage: Storage,
    options: ExportOptions,
    extras: Extras | None,
) -> None:
    hashes, spare = {}, out.root.parent

    def add(name: str, path: Path) -> None:
        if extras:
            hashes[name] = sha256_of(path)
        put(name, path)

    if options.has_pixels:
        out.add_picture = partial(_add_picture, storage, options, spare, add)
    options.codec.emit(dataset, out)
    for name in sorted(
        path.relative_to(out.root).as_posix() for path in out.root.rglob("*") if path.is_file()
    ):
        add(name, out.root / name)
    for name, content in extras(hashes).items() if extras else ():
        (spare / "extra").write_bytes(content)
        put(name, spare / "extra")


def _shaped(
    dataset: Dataset, options: ExportOptions, counts: Counter[str], report: Progress | None, total: int | None
) -> Iterator[ImageRecord]:
    shaper, reported, has_place = Shaper(dataset, options, counts), 0.0, False
    for done, image in enumerate(dataset.images):
        has_place |= image.georeference is not None
        for part in shaper.shape(image):
            if report and time.monotonic() > reported + _REPORT_SECONDS:
                report("Exporting", done, total)
                reported = time.monotonic()
            yield part
    if options.format == Format.GEOJSON and not has_place:
        raise Invalid("GeoJSON needs GeoTIFFs, and there are none. A photo's GPS tag places only the camera.")


def _add_picture(
    storage: Storage, options: ExportOptions, workspace: Path, put: packing.Put, image: ImageRecord, name: str
) -> None:
    suffix = PurePosixPath(name).suffix.lower()
    file = workspace / f"picture{suffix}"
    is_whole = image.window is None and suffix == PurePosixPath(image.path).suffix.lower()
    place = image.georeference if options.format == Format.GEOJSON else None
    with storage.crashes.watching(image.sha256, image.path):
        if options.originals and is_whole:
            outgoing.write_original(storage, image.sha256, file, redactions=image.redactions)
        else:
            outgoing.write(
                storage,
                image.sha256,
                file,
                redactions=image.redactions,
                window=image.window,
                georeference=place,
            )
    put(name, file)
