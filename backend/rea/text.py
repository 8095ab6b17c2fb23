"""Users' text: what is allowed in, and how it is compared."""

import unicodedata
from typing import Annotated

from pydantic import AfterValidator, StringConstraints

from rea import limits


def fold(text: str) -> str:
    """The form in which names are compared: `STRASSE` equals `Straße`."""
    return unicodedata.normalize("NFKC", text).casefold()


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    if any(unicodedata.category(character) == "Cc" for character in line):
        raise ValueError("must not hold control characters")
    if not line:
        raise ValueError("must not be blank")
    return line


type Name = Annotated[str, StringConstraints(max_length=100), AfterValidator(_one_line)]
type Sentence = Annotated[
    str, StringConstraints(max_length=limits.EXPRESSION_CHARACTERS), AfterValidator(_one_line)
]


def counted(number: int, noun: str) -> str:
    """`1 image`, `1,200 images`: for the product's own regular nouns."""
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('x') else 's'}"
