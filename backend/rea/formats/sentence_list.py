"""A spreadsheet of images and sentences, with no boxes. A model finds those later."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from rea.errors import Invalid
from rea.formats.collector import Collector, Page
from rea.formats.source import LabelSet, SourceFile, Surroundings

_IMAGE = re.compile(r"(image|img|file|photo|picture|path)([ _-]?(file|name|filename|path))?")
_SENTENCE = re.compile(r"(referring[ _-])?(text|sentence|caption|expression|description|phrase|query)s?")


def header(file: SourceFile) -> tuple[int, str, int, int] | None:
    """Its line, its separator and the two columns. A title may stand above it."""
    for number, line in islice(file.lines(), 10):
        for separator in ",;\t|":
            names = [name.strip().lower() for name in _cells(line, separator)]
            found = [
                [i for i, name in enumerate(names) if kind.fullmatch(name)] for kind in (_IMAGE, _SENTENCE)
            ]
            if all(found):
                return number, separator, found[0][0], found[1][0]
    return None


def collect(labels: LabelSet, _around: Surroundings, into: Collector) -> None:
    [file] = labels.files
    pages: dict[str, Page] = {}
    with into.reading(file):
        if (found := header(file)) is None:
            raise Invalid("It needs a header with columns such as `image` and `sentence`.")
        _, _, image_column, text_column = found
        for line, cells in _rows(file, found[0], found[1]):
            path, text = (next(chain(cells[i:], [""])).strip() for i in (image_column, text_column))
            if not path:
                into.report("It names no image.", line)
            elif not (_IMAGE.fullmatch(path.lower()) and _SENTENCE.fullmatch(text.lower())):
                if path not in pages:
                    pages[path] = into.page(path, None, is_complete=False)
                into.expression(pages[path], text, None, line)


def _cells(line: str, separator: str) -> Sequence[str]:
    return [cell.strip('" ') for cell in line.split(separator)]


def _rows(file: SourceFile, header_line: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    with file.open() as text:
        rows = csv.reader(islice(text, header_line, None), delimiter=separator, skipinitialspace=True)
        try:
            yield from ((header_line + rows.line_num, row) for row in rows if any(map(str.strip, row)))
        except csv.Error as error:
            raise Invalid(f"It cannot be read at line {header_line + rows.line_num}: {error}.") from error
