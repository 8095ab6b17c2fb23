"""Finds the image that a label file means by a path."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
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
        self._by_stem: defaultdict[str, list[tuple[str, Found]]] = defaultdict(list)
        self._namesakes: dict[str, _Namesakes[Found]] = {}
        for entry in known:
            self._by_stem[_stem(fold(_name(entry[0])))].append(entry)

    def find(self, path: str, *, label_file: PurePosixPath) -> Found | None:
        if not self._by_stem:
            return None
        wanted = parts_of(path[-2 * limits.PATH_CHARACTERS :]) or [""]
        name = fold(wanted[-1])
        if name not in self._namesakes:
            with_suffix = [e for e in self._by_stem.get(_stem(name), ()) if fold(_name(e[0])) == name]
            called = [*dict.fromkeys([*with_suffix, *self._by_stem.get(name, ())])] or self._flattened.get(
                name
            )
            if not called or len(called) == 1:
                return called[0][1] if called else None
            self._namesakes[name] = _Namesakes(called)
        return self._namesakes[name].choose(wanted, label_file)

    @cached_property
    def _flattened(self) -> dict[str, list[tuple[str, Found]]]:
        """By the stems that our exports give to images that share their own."""
        found = defaultdict(list)
        for entry in chain.from_iterable(self._by_stem.values()):
            found[fold(flattened(entry[0]))].append(entry)
        return found


class _Namesakes[Found]:
    """Images that a name fits equally well, by their folders."""

    def __init__(self, entries: Iterable[tuple[str, Found]]) -> None:
        self._by_end: defaultdict[_Parts, list[tuple[str, Found]]] = defaultdict(list)
        self._by_start: dict[_Parts, defaultdict[_Parts, list[tuple[str, Found]]]] = {}
        for entry in entries:
            folders = _folders(entry[0])
            for start in range(len(folders) + 1):
                self._by_end[folders[start:]].append(entry)

    def choose(self, wanted: Sequence[str], label_file: PurePosixPath) -> Found:
        folders = tuple(map(fold, wanted[:-1]))
        end = next(folders[i:] for i in range(len(folders) + 1) if folders[i:] in self._by_end)
        best = self._by_end[end]
        if len(best) > 1:
            best = self._nearest(end, tuple(map(fold, label_file.parent.parts)))
            best = [entry for entry in best if entry[0].count("/") == len(end)] or best
            best = [e for e in best if wanted[-1] in {_name(e[0]), _stem(_name(e[0]))}] or best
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
                folders = _folders(entry[0])
                for length in range(len(folders) + 1):
                    self._by_start[end][folders[:length]].append(entry)
        by_start = self._by_start[end]
        return next(by_start[folder[:n]] for n in range(len(folder), -1, -1) if folder[:n] in by_start)


def _folders(path: str) -> _Parts:
    return tuple(fold(path).split("/")[:-1])


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _stem(name: str) -> str:
    return name.rpartition(".")[0] or name
