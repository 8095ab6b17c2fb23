"""Log lines as text or as JSON, each with the ids of the request and the job that it belongs to."""

import json
import logging
import re
from collections.abc import Mapping
from contextlib import AbstractContextManager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any, Literal

type Format = Literal["text", "json"]
type Level = Literal["debug", "info", "warning", "error"]

_ids: ContextVar[Mapping[str, Any]] = ContextVar("ids", default=frozendict())

# A session's, token's or link's secret, or the password in a URL.
_SECRET = re.compile(r"(?<=rea_)[\w-]{43}|(?P<user>://[^\s:/@]*:)[^\s/]+(?=@)")
_WORD = re.compile(r"[\w./:@-]+")


def belonging_to(**ids: str | int | None) -> AbstractContextManager[object]:
    """Lines logged inside the block carry these ids."""
    return _ids.set(frozendict(_ids.get()) | {name: id_ for name, id_ in ids.items() if id_ is not None})


def request_id() -> str | None:
    """Of the request in hand, or of the one that the job in hand comes from."""
    return _ids.get().get("request_id")


def fields(**values: object) -> dict[str, object]:
    """For a line's `extra`."""
    return {"fields": values}


def configure(style: Format, level: Level) -> None:
    """Libraries are heard from warnings up: below that, some log what users typed."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Json() if style == "json" else _Text())
    handler.setLevel(level.upper())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in ("rea", "rea_worker"):
        logging.getLogger(package).setLevel(level.upper())


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _hide_secrets(record.getMessage()),
            **_fields_of(record),
        }
        if record.exc_info:
            line["traceback"] = _hide_secrets(self.formatException(record.exc_info))
        return json.dumps(line, default=str)


class _Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        words = [self.formatTime(record, "%Y-%m-%d %H:%M:%S"), record.levelname, record.getMessage()]
        for name, value in _fields_of(record).items():
            words.append(f"{name}={value}" if _WORD.fullmatch(str(value)) else f"{name}={value!r}")
        lines = [" ".join(words)]
        if record.exc_info:
            lines += self.formatException(record.exc_info).split("\n")
        # Only a line of its own starts at the margin, so no text can pass for one.
        return "\n    ".join(_printable(_hide_secrets(line)) for line in lines)


def _fields_of(record: logging.LogRecord) -> dict[str, object]:
    given = (*getattr(record, "fields", {}).items(), *_ids.get().items())
    return {
        name: _hide_secrets(value) if isinstance(value, str) else value
        for name, value in given
        if value is not None
    }


def _hide_secrets(text: str) -> str:
    return _SECRET.sub(r"\g<user>***", text) if "rea_" in text or "@" in text else text


def _printable(text: str) -> str:
    """Line breaks and a terminal's escape codes are spelled out."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
