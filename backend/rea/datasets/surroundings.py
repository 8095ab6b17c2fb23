"""The images that labels may mean: those that came with them, those beside them, and the project's."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath

from sqlalchemy import select

from rea.datasets.matching import Matcher
from rea.datasets.sources import is_labels, scan
from rea.db.database import Database
from rea.errors import Invalid, ReaError
from rea.formats.collector import Page
from rea.formats.record import Size, shared_size
from rea.formats.source import SourceFile
from rea.geometry.georeference import Georeference
from rea.images import intake
from rea.images.tables import Alias, Image
from rea.storage.files import Storage

_IMAGE_FOLDERS = ("images", "JPEGImages")


@dataclass(frozen=True, slots=True)
class Known:
    """An image that is in the project already."""

    id: int
    size: Size


type Picture = SourceFile | Known


def size_of(storage: Storage, picture: Picture) -> Size:
    if isinstance(picture, Known):
        return picture.size
    header = intake.header_of(storage, picture.path)
    return header.width, header.height


class Surroundings:
    def __init__(
        self,
        db: Database,
        storage: Storage,
        project_id: int,
        files: Sequence[SourceFile],
        *,
        home: Path | None,
    ) -> None:
        """`home` is the labels' folder on the user's own disk, if they may look beyond `files`."""
        self._db, self._storage, self._project_id, self._home = db, storage, project_id, home
        self._pictures = [file for file in files if not is_labels(file.name)]
        self._came = Matcher((str(file.name), file) for file in self._pictures)
        self._path_of = lru_cache(1)(PurePosixPath)  # Thousands of pages may be of one file.
        self._listed: dict[str, list[SourceFile]] = {}
        self._others: defaultdict[str, list[SourceFile]] = defaultdict(list)
        for file in files:
            if is_labels(file.name):
                self._others[str(file.name.parent)].append(file)

    def picture_of(self, page: Page) -> Picture:
        label_file = self._path_of(page.label_file)
        try:
            return self._find(page.path, label_file)
        except Invalid:
            with suppress(Invalid):
                return self._find(page.other_path, label_file)
            raise

    def size_of(self, path: str, label_file: PurePosixPath) -> Size:
        return size_of(self._storage, self._find(path, label_file))

    def files_in(self, folder: PurePosixPath) -> Sequence[SourceFile]:
        name = os.path.normpath(folder)
        if name not in self._listed:
            paths = sorted((self._home / name).glob("[!.]*")) if self._home else []
            on_disk = (SourceFile(PurePosixPath(name, path.name), path) for path in paths)
            found = [file for file in on_disk if is_labels(file.name) and file.path.is_file()]
            self._listed[name] = list(dict.fromkeys([*self._others.get(name, ()), *found]))
        return self._listed[name]

    def rasters(self) -> Sequence[tuple[str, Size, Georeference]]:
        if found := list(_georeferenced(self._storage, self._pictures or self._beside_files)):
            return found
        columns = select(Image.name, Image.width, Image.height, Image.georeference)
        with self._db.read() as session:
            rows = session.execute(
                columns.where(Image.project_id == self._project_id, Image.georeference.is_not(None))
            )
            return [(name, (width, height), place) for name, width, height, place in rows if place]

    def _find(self, path: str, label_file: PurePosixPath) -> Picture:
        found = (
            self._came.find(path, label_file=label_file)
            or self._beside.find(path, label_file=label_file)
            or self._earlier.find(path, label_file=label_file)
        )
        if found is None:
            raise Invalid("No such image came with the labels, or is in the project.")
        return found

    @cached_property
    def _beside_files(self) -> list[SourceFile]:
        """Labels that came with no images bring those in their folder, or in the usual one near it."""
        if self._home is None or self._pictures:
            return []
        folder = self._home.resolve()
        near = [folder.parent / name for name in _IMAGE_FOLDERS]
        near += [folder.parent.parent / name / folder.name for name in _IMAGE_FOLDERS]
        found = [entry for entry in scan(folder) if isinstance(entry, SourceFile)]
        found += [
            SourceFile(path.name / entry.name, entry.path)
            for path in near
            if path.is_dir()
            for entry in scan(path)
            if isinstance(entry, SourceFile)
        ]
        return [file for file in found if not is_labels(file.name)]

    @cached_property
    def _beside(self) -> Matcher[SourceFile]:
        return Matcher((str(file.name), file) for file in self._beside_files)

    @cached_property
    def _earlier(self) -> Matcher[Known]:
        query = select(Alias.path, Image.id, Image.width, Image.height).join(Image)
        with self._db.read() as session:
            rows = session.execute(
                query.where(Image.project_id == self._project_id).execution_options(yield_per=2000)
            )
            return Matcher((path, Known(key, shared_size(w, h))) for path, key, w, h in rows)


def _georeferenced(storage: Storage, files: Sequence[SourceFile]) -> Iterator[tuple[str, Size, Georeference]]:
    for file in files:
        with suppress(ReaError, OSError):  # Reported when it is imported.
            header = intake.header_of(storage, file.path)
            if header.georeference:
                yield str(file.name), (header.width, header.height), header.georeference
