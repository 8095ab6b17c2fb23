"""Finds the image that a label file means by a path."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from rea import limits
from rea.errors import Invalid
from rea.formats.output import flattened
from rea.storage.paths import parts_of
from rea.text import fold

type _Parts = tuple[str, ...]


class Matcher[Found]:
    """Label files name images from another folder, on another system, so only the path's end is sure.

    The name may lack its suffix. The longest common end wins, then the folder nearest the label file,
    then the exact spelling. Every flight may have a `DJI_0001.JPG`, so none of this tries each in turn.
    """

    def __init__(self, known: Iterable[tuple[str, Found]]) -> None:
        self._by_end: defaultdict[_Parts, list[tuple[str, Found]]] = defaultdict(list)
        self._by_start: dict[_Parts, defaultdict[_Parts, list[tuple[str, Found]]]] = {}
        for entry in known:
            *folders, name = fold(entry[0]).split("/")
            self._by_end[fold(flattened(entry[0])),].append(entry)
            for last in {name, name.rpartition(".")[0] or name}:
                for start in range(len(folders) + 1):
                    self._by_end[*folders[start:], last].append(entry)

    def find(self, path: str, *, label_file: PurePosixPath) -> Found | None:
        if not self._by_end:
            return None
        wanted = parts_of(path[-2 * limits.PATH_CHARACTERS :]) or [""]
        folded = tuple(map(fold, wanted))
        end = next((folded[i:] for i in range(len(folded)) if folded[i:] in self._by_end), None)
        if end is None:
            return None
        best = self._by_end[end]
        if len(best) > 1:
            best = self._nearest(end, tuple(map(fold, label_file.parent.parts)))
            best = [entry for entry in best if entry[0].count("/") == len(end) - 1] or best
            best = [e for e in best if wanted[-1] in {*_spellings(e[0])}] or best
        paths = {found: path for path, found in best}
        if len(paths) > 1:
            first, second, *_ = paths.values()
            raise Invalid(
                f"It could be either of two images, {first} and {second}. Import the labels with the image."
            )
        return best[0][1]

    def _nearest(self, end: _Parts, folder: _Parts) -> list[tuple[str, Found]]:
        if end not in self._by_start:
            self._by_start[end] = defaultdict(list)
            for entry in self._by_end[end]:
                folders = fold(entry[0]).split("/")[:-1]
                for length in range(len(folders) + 1):
                    self._by_start[end][*folders[:length],].append(entry)
        by_start = self._by_start[end]
        return next(by_start[folder[:n]] for n in range(len(folder), -1, -1) if folder[:n] in by_start)


def _spellings(path: str) -> tuple[str, str]:
    name = path.rpartition("/")[2]
    return name, name.rpartition(".")[0]
