"""A call as the pipeline sees it: words and pictures in, a typed reply out."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Protocol

from PIL.Image import Image
from pydantic import BaseModel, ConfigDict

from rea.errors import ReaError


class CallFailed(ReaError):
    """This call gave nothing to use. The next may."""


class Halted(ReaError):
    """No call can work until a person does something."""


class Answer(BaseModel):
    """A reply, or part of one. Its schema is strict, as OpenAI asks; fields that others add are ignored."""

    model_config = ConfigDict(json_schema_extra={"additionalProperties": False}, allow_inf_nan=False)


@dataclass(frozen=True)
class Question[Shape: Answer]:
    step: str
    text: str
    pictures: Sequence[Image]
    shape: type[Shape]
    most_tokens: int  # Of the reply.

    @property
    def tokens(self) -> int:
        """About what it costs to send: four characters a token, and OpenAI's rule for pictures."""
        tiles = (ceil(picture.width / 512) * ceil(picture.height / 512) for picture in self.pictures)
        return ceil(len(self.text) / 4) + sum(85 + 170 * count for count in tiles)


class Ask(Protocol):
    def __call__[Shape: Answer](self, question: Question[Shape]) -> Shape:
        """Raises `CallFailed` or `Halted`."""
