"""JSON, read and written an entry at a time.

msgspec decodes whole runs of sound entries. The standard decoder takes what lies between the runs: it names a
fault's line, and reads the NaN that Python writes, so that one bad number costs one entry and not the file.
"""

import json
import re
import shutil
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, repeat
from tempfile import TemporaryFile
from typing import IO, Any, TextIO

import msgspec

from rea.errors import Invalid, TooLarge
from rea.formats.source import LONGEST_ENTRY, SourceFile

type Entries = Iterator[tuple[int, Any]]  # Each with its line.

_MARK = re.compile(r"\S")
_OPENING = re.compile(r',\s*\{\s*"[^"]*"')  # Of an object that follows another, up to its first key.
_decode = json.JSONDecoder().raw_decode
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]++|\\.?)*+"?)|,(?=\s*+[\]}])', re.DOTALL)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_encoder = msgspec.json.Encoder()
_split = msgspec.json.Decoder(list[msgspec.Raw]).decode


def entries(file: SourceFile) -> Generator[tuple[int, Any]]:
    """Of a list, or of values that follow one another."""
    with file.open() as text:
        yield from entries_in(text)


def entries_in(text: TextIO, first_line: int = 1) -> Entries:
    cursor = _Cursor(text, first_line)
    while mark := cursor.peek():
        yield from chain.from_iterable(cursor.runs()) if mark == "[" else [cursor.value()]


def members(file: SourceFile) -> Generator[tuple[str, Entries | Any]]:
    """Of an object. A list comes as an iterator over its entries, which holds until the next member."""
    with file.open() as text:
        cursor = _Cursor(text)
        for _ in cursor.between("{", "}"):
            _, key = cursor.value()
            cursor.expect(":")
            if cursor.peek() == "[":
                yield str(key), chain.from_iterable(runs := cursor.runs())
                cursor.skip(runs)
            else:
                yield str(key), cursor.value()[1]
        if cursor.peek():
            raise cursor.fault("More follows the end")


def listed(key: str, value: object) -> Entries:
    """A member's entries."""
    if isinstance(value, Iterator):
        return value
    if value is None:
        return iter(())
    raise Invalid(f"Its `{key}` must be a list.")


class _Cursor:
    def __init__(self, file: TextIO, first_line: int = 1) -> None:
        self._file = file
        self._text, self._at = "", 0
        self._line, self._counted = first_line, 0
        self._may_run, self._is_skipping = True, False

    def peek(self) -> str:
        """The next character that is not space. Empty at the end."""
        while not (mark := _MARK.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._fill():
                return ""
        self._at = mark.start()
        return mark[0]

    def expect(self, mark: str) -> None:
        if self.peek() != mark:
            raise self.fault(f"Expecting '{mark}'" if self.peek() else "It is cut short")
        self._at += 1

    def between(self, opening: str, closing: str) -> Iterator[None]:
        """Stops at each item."""
        self.expect(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self.expect(",")
        self._at += 1

    def runs(self) -> Iterator[Iterable[tuple[int, Any]]]:
        """A list's entries, some at a time."""
        for _ in self.between("[", "]"):
            yield [self.value()]
            if self._may_run and (opening := _OPENING.match(self._text, self._at)):
                self._may_run = False  # One try for each piece that is read.
                yield self._run(self._text.rfind(opening[0]))
        self._may_run = True

    def skip(self, runs: Iterator[object]) -> None:
        self._is_skipping = True
        deque(runs, maxlen=0)
        self._is_skipping = False

    def _run(self, end: int) -> Iterable[tuple[int, Any]]:
        """The entries from the next comma up to `end`. None if they are not all whole and sound."""
        if end == self._at:
            return ()
        text = f"[{self._text[self._at + 1 : end]}]".encode()
        try:
            parts = _split(text) if self._is_skipping or b"\n" in text else []
            values = [] if self._is_skipping else msgspec.json.decode(text)
        except msgspec.MsgspecError, RecursionError:
            return ()
        first, self._at = self._count_lines(), end
        return zip(_lines_of(parts, text, first) if parts else repeat(first), values, strict=False)

    def value(self) -> tuple[int, Any]:
        self.peek()
        while True:
            try:
                value, end = _decode(self._text, self._at)
            except json.JSONDecodeError as error:
                may_go_on = error.pos > len(self._text) - 16 or error.msg.startswith("Unterminated")
                if "trailing comma" in error.msg:
                    rest = _STRING_OR_LAST_COMMA.sub(r"\1", self._text[self._at :])
                    self._text = self._text[: self._at] + rest
                elif not (may_go_on and self._fill()):
                    self._at += max(error.pos - self._at, 0) * (not may_go_on)
                    raise self.fault("It is cut short" if may_go_on else error.msg) from error
            except (ValueError, RecursionError) as error:
                raise self.fault("It is nested too deeply, or a number is too long") from error
            else:
                # A number at the very end may have more digits to come.
                if isinstance(value, dict) or end < len(self._text) - 16 or not self._fill():
                    line, self._at = self._count_lines(), end
                    return line, value

    def fault(self, reason: str) -> Invalid:
        return Invalid(f"It is not valid JSON at line {self._count_lines()}: {reason}.")

    def _count_lines(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def _fill(self) -> bool:
        held = len(self._text) - self._at
        if held > LONGEST_ENTRY:
            line = self._count_lines()
            raise TooLarge(f"The entry at line {line} is over the limit of {LONGEST_ENTRY:,} characters.")
        if more := self._file.read(max(2**16, held)):
            self._count_lines()
            self._text, self._at, self._counted = self._text[self._at :] + more, 0, 0
            self._may_run = True
        return bool(more)


def _lines_of(parts: Iterable[msgspec.Raw], text: bytes, line: int) -> Iterator[int]:
    """On which each of these, the entries of a list in `text`, begins."""
    start, end = 0, 1
    for part in parts:
        counted, start = start, text.index(memoryview(part), end)
        line, end = line + text.count(b"\n", counted, start), start + len(part)
        yield line


def encoded(value: object) -> bytes:
    return _in_ascii(_encoder.encode(value))


def _in_ascii(text: bytes) -> bytes:
    """Training code opens files in the locale's encoding."""
    if text.isascii():
        return text
    return _NOT_ASCII.sub(lambda run: json.dumps(run[0])[1:-1], text.decode()).encode()


class JsonList:
    """Writes a list's entries as they come, a line each."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self._parting = b"\n"

    def extend(self, values: Iterable[object]) -> None:
        if lines := _encoder.encode_lines(values):
            self.file.write(self._parting + _in_ascii(lines[:-1].replace(b"\n", b",\n")))
            self._parting = b",\n"


@contextmanager
def writing_list(file: IO[bytes]) -> Generator[JsonList]:
    file.write(b"[")
    yield JsonList(file)
    file.write(b"]\n")


@contextmanager
def writing_object(file: IO[bytes], head: dict[str, object], *keys: str) -> Generator[list[JsonList]]:
    """An object of `head` and then these lists, which can be filled side by side."""
    lists = [JsonList(TemporaryFile()) for _ in keys]  # noqa: SIM115
    try:
        yield lists
        file.write(encoded(head)[:-1])
        for key, part in zip(keys, lists, strict=True):
            file.write(b',\n"%b":[' % key.encode())
            part.file.seek(0)
            shutil.copyfileobj(part.file, file)
            file.write(b"]")
        file.write(b"}\n")
    finally:
        for part in lists:
            part.file.close()
