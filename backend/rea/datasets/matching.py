"""Finds the image that a label file means by a path."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import PurePosixPath

from rea.errors import Invalid
from rea.storage.paths import parts_of
from rea.text import fold


class Matcher[Found]:
    """Label files name images from another folder, on another system, so only the path's end is sure."""

    def __init__(self, known: Iterable[tuple[str, Found]]) -> None:
        self._by_name: defaultdict[str, list[tuple[list[str], Found]]] = defaultdict(list)
        for path, found in known:
            parts = parts_of(path)
            self._by_name[fold(parts[-1])].append((parts, found))

    def find(self, path: str, *, label_file: PurePosixPath) -> Found | None:
        """The longest common end wins, then the folder nearest the label file, then the exact spelling."""
        wanted = parts_of(path) or [""]
        ranked: defaultdict[tuple[int, bool, int, bool], dict[Found, str]] = defaultdict(dict)
        for parts, found in self._by_name.get(fold(wanted[-1]), ()):
            end = _common(wanted[::-1], parts[::-1])
            rank = end, end == len(parts), _common(label_file.parent.parts, parts), parts[-1] == wanted[-1]
            ranked[rank][found] = "/".join(parts)
        if not ranked:
            return None
        best = ranked[max(ranked)]
        if len(best) > 1:
            first, second, *_ = best.values()
            raise Invalid(
                f"It could be either of two images, {first} and {second}. Import the labels with the image."
            )
        return next(iter(best))


def _common(first: Sequence[str], second: Sequence[str]) -> int:
    return len(list(takewhile(lambda pair: fold(pair[0]) == fold(pair[1]), zip(first, second, strict=False))))
