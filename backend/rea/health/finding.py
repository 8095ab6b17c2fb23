from dataclasses import dataclass
from enum import StrEnum, auto


class Severity(StrEnum):
    OK = auto()
    NOTE = auto()  # It works, but may not be what was meant.
    FAULT = auto()


@dataclass(frozen=True)
class Finding:
    """A line of `rea doctor`. Unless all is well, its text says what to do."""

    severity: Severity
    subject: str
    text: str
