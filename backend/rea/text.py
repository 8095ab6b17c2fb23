"""Users' text: what is allowed in, and how it is compared."""

import hashlib
import re
import unicodedata
from typing import Annotated

from pydantic import AfterValidator, StringConstraints
from pydantic_core import to_json

from rea import limits


def fold(text: str) -> str:
    """The form in which names are compared: `STRASSE` equals `Straße`."""
    return unicodedata.normalize("NFKC", text).casefold()


def words_of(text: str) -> list[str]:
    """Folded, as they are counted and searched. `two-wheeler` is one word."""
    return re.findall(r"\w+(?:['\u2019-]\w+)*", fold(text))


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    if not line.isprintable() and any(unicodedata.category(character) == "Cc" for character in line):
        raise ValueError("must not hold control characters")
    if not line:
        raise ValueError("must not be blank")
    return line


def printable(text: str) -> str:
    """Its lines, without what a terminal would obey or a database refuse."""
    lines = (" ".join(line.split()) for line in text.strip().splitlines())
    return "\n".join(
        "".join(c for c in line if unicodedata.category(c) not in {"Cc", "Cs"}) for line in lines
    )


type Name = Annotated[str, StringConstraints(max_length=100), AfterValidator(_one_line)]
type Sentence = Annotated[
    str, StringConstraints(max_length=limits.EXPRESSION_CHARACTERS), AfterValidator(_one_line)
]


type Passage = Annotated[
    str, StringConstraints(max_length=limits.PASSAGE_CHARACTERS), AfterValidator(printable)
]


def digest(*values: object) -> str:
    """A short fingerprint, the same in every process, for telling whether something has changed."""
    return hashlib.sha256(to_json(values)).hexdigest()[:24]


def counted(number: int, noun: str) -> str:
    """`1 image`, `1,200 images`: for the product's own regular nouns."""
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('x') else 's'}"
