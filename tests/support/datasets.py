"""Writes records in a format and reads them back, with no database and no pixels."""

import os
from pathlib import PurePosixPath

import pyproj

from rea.datasets import exporting
from rea.datasets.choices import ExportOptions
from rea.datasets.matching import Matcher
from rea.datasets.sources import scan
from rea.formats import catalogue, detection
from rea.formats.names import Format
from rea.formats.record import CategoryRecord, Dataset
from rea.geometry.georeference import Georeference
from rea.storage.files import Storage

SIZE = 1000, 500
NAMES = "car", "van", "bus"
READABLE = [name for name in Format if name != Format.QWEN]
UTM = Georeference(pyproj.CRS("EPSG:32616").to_wkt(), (0.05, 0, 733_000, 0, -0.05, 3_725_000))


def written(folder, name, images, names=NAMES, **options):
    """Gives the export's summary."""
    options = ExportOptions(format=name, **options)
    target = folder / (options.codec.file or "")
    dataset = Dataset([*map(CategoryRecord, names)], images)
    return exporting.write(dataset, Storage(folder.parent / "store"), target, options)


class Found:
    """What the files in a folder say of images with these paths."""

    def __init__(self, folder, paths=("a.jpg",), stated=None, places=None):
        self._files, self._paths = list(scan(folder)), paths
        self._places = places or [UTM] * len(paths)
        self.sets, self.problems = detection.detect(self._files, stated)
        self.images, self.notes = {}, []
        matcher = Matcher((path, path) for path in paths)
        for labels in self.sets:
            found = catalogue.read(labels, self)
            self.problems += found.problems
            self.notes += found.notes
            for page in found.pages:
                near = PurePosixPath(page.label_file)
                path = matcher.find(page.path, label_file=near) or matcher.find(
                    page.other_path, label_file=near
                )
                self.images[path] = found.record(page)

    @property
    def image(self):
        assert [*map(str, self.problems)] == []
        return self.images[self._paths[0]]

    def size_of(self, _path, _label_file):
        return SIZE

    def files_in(self, folder):
        return [file for file in self._files if str(file.name.parent) == os.path.normpath(folder)]

    def rasters(self):
        return [(path, SIZE, place) for path, place in zip(self._paths, self._places, strict=False)]
