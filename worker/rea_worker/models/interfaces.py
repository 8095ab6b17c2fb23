"""What the pipeline asks of its models. Importing this loads none of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from rea.geometry.overlap import Floats
from rea.language.colour import Pixels

type Masks = NDArray[np.bool_]  # (N, height, width)


@dataclass(frozen=True, slots=True)
class Detections:
    bounds: Floats  # (N, 4): left, top, right, bottom in the given pixels
    scores: Floats  # (N, labels), for the labels that were asked for
    objectness: Floats  # (N,): the score of its best label, asked for or not


class Detector(Protocol):
    @property
    def labels(self) -> Sequence[str] | None:
        """In lower case. None for a zero-shot detector, which takes any."""

    def detect(self, pixels: Pixels, labels: Sequence[str]) -> Detections: ...


class Segmenter(Protocol):
    @property
    def size(self) -> int:
        """The side of the square pictures that it takes, and of the masks that it gives."""

    def in_boxes(self, pixels: Pixels, bounds: Floats) -> Masks:
        """One mask for each box."""

    def at_points(self, pixels: Pixels, points: Floats) -> tuple[Masks, Floats]:
        """The masks under the points that it is sure of, and how good each is, from 0 to 1."""


class Namer(Protocol):
    def choose(self, crops: Sequence[Pixels], *questions: Sequence[Sequence[str]]) -> list[Floats]:
        """For each question, the probabilities (crops, options). An option is one answer's wordings."""


class Models(Protocol):
    """Each is loaded when it is first asked for."""

    @property
    def names(self) -> tuple[str, str, str]:
        """Those of the detector, the segmenter and the namer."""

    @property
    def detector(self) -> Detector: ...

    @property
    def segmenter(self) -> Segmenter: ...

    @property
    def namer(self) -> Namer: ...
