"""Words that every layer shares."""

import re
import unicodedata
from collections.abc import Iterable
from enum import StrEnum, auto
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

type Id = Annotated[int, Field(ge=0, lt=2**31)]


class Status(StrEnum):
    PROPOSED = auto()
    ACCEPTED = auto()
    REJECTED = auto()


class Origin(StrEnum):
    MODEL = auto()
    IMPORT = auto()
    PERSON = auto()


class Authorship(StrEnum):
    """How much of a region or a sentence is a person's own."""

    WRITTEN = auto()  # Drawn or typed.
    CORRECTED = auto()
    ACCEPTED = auto()  # A model's or a label file's, which a person has accepted as it was.
    IMPORTED = auto()  # No referee here has accepted or changed it.
    DRAFTED = auto()  # Likewise.


class Split(StrEnum):
    TRAIN = auto()
    VAL = auto()
    TEST = auto()

    @classmethod
    def named(cls, name: str) -> Split | None:
        """The split that other tools mean by a name such as `Validation`, `val2017` or `testA`."""
        match = re.fullmatch(
            r"(?:(train)(?:ing)?|(val)(?:id(?:ation)?)?|(test)(?:ing|[abc]|[-_]dev)?)(?:\d{4}|\.)?",
            unicodedata.normalize("NFKC", name).strip().lower(),
        )
        return match and cls(next(filter(None, match.groups())))

    @classmethod
    def strictest(cls, splits: Iterable[Split | None]) -> Split | None:
        """For an image that a file puts in several: nothing may learn from `test`."""
        return max(filter(None, splits), key=list(cls).index, default=None)


class Input(BaseModel):
    """A request's body. A misspelt field is an error, never a silent default."""

    # Any limit makes pydantic read a text as UTF-8, and so refuse half of a surrogate pair.
    model_config = ConfigDict(extra="forbid", str_min_length=0)


class Output(BaseModel):
    """A reply's body, read from a row."""

    model_config = ConfigDict(from_attributes=True, json_schema_serialization_defaults_required=True)
