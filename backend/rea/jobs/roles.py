from enum import StrEnum, auto


class Role(StrEnum):
    """A background process: a worker for each queue, and the clock that starts periodic work."""

    INTERACTIVE = auto()
    FILES = auto()
    BATCH = auto()
    LANGUAGE = auto()
    TRAINING = auto()
    BEAT = auto()
