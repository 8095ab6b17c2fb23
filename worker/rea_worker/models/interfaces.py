"""What the pipeline asks of its models. Importing this loads none of them."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from rea.geometry.box import Box
from rea.geometry.overlap import Floats
from rea.language.colour import Pixels

type Masks = NDArray[np.bool_]  # (N, height, width)


@dataclass(frozen=True, slots=True)
class Detections:
    bounds: Floats  # (N, 4): left, top, right, bottom in the given pixels
    scores: Floats  # (N, labels), for the labels that were asked for
    objectness: Floats  # (N,): the score of its best label, asked for or not


@dataclass(frozen=True, slots=True)
class Found:
    category_id: int
    box: Box
    score: float
    is_shown: bool = True


@dataclass(frozen=True, slots=True)
class Located:
    box: Box
    score: float
    category_id: int | None


# For each sentence about one image, best first.
type Locator = Callable[[Sequence[str]], list[list[Located]]]


class Detector(Protocol):
    @property
    def labels(self) -> Sequence[str] | None:
        """In lower case. None for a zero-shot detector, which takes any."""

    def detect(self, pixels: Pixels, labels: Sequence[str]) -> Detections: ...


# A prompter also sees each image reduced by this, where it looks for objects of this many pixels and more.
REDUCTION, SMALLEST_WHEN_REDUCED = 0.4, 20
PADDING = 114  # The grey that it sees past an image's border.


class Prompter(Protocol):
    """A project's own detector."""

    name: str
    is_oriented: bool  # `find` gives turned boxes. Otherwise their angles come from outlines.
    scale: float  # It works on images resized by this.
    reach: int  # The side, at that scale, of a picture that holds all but its largest objects.
    thresholds: dict[int, float]  # For each category that it knows, the score from which a box is shown.

    def find(self, pixels: Pixels, checkpoint: Callable[[], None]) -> list[Found]:
        """On a whole image: best first, down to the faintest."""

    def glance(self, pixels: Pixels) -> list[Found]:
        """Every likely box around the middle of a small picture, which is taken at the scale it has."""


class Grounder(Hashable, Protocol):
    def encode(self, pixels: Pixels, checkpoint: Callable[[], None]) -> Locator:
        """The slow part, done once for all of an image's sentences."""


class Matcher(Protocol):
    stride: int

    def features(self, pixels: Pixels, pool: Sequence[int]) -> NDArray[np.float32]:
        """A map (h, w, D) in which look-alikes have like vectors, averaged over `pool` rows and columns."""


class Role(IntEnum):
    """Of a point in a prompt."""

    OFF = 0
    ON = 1
    TOP_LEFT = 2
    BOTTOM_RIGHT = 3


class Segmenter(Protocol):
    """It takes square pictures, and gives masks of their size."""

    @property
    def size(self) -> int:
        """The side that suits it. Half and double will do too."""

    def tuned(self, weights: Mapping[str, Any]) -> Segmenter: ...

    def prompted(self, pixels: Pixels, points: Floats, roles: Sequence[Role]) -> tuple[Masks, Floats]:
        """The masks that one prompt could mean, and how good each is."""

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
    def names(self) -> tuple[str, ...]:
        """Those of the detector, the segmenter and the namer, and then of any trained weights."""

    @property
    def detector(self) -> Detector: ...

    @property
    def prompter(self) -> Prompter | None:
        """None where nothing has been trained."""

    @property
    def matcher(self) -> Matcher: ...

    @property
    def segmenter(self) -> Segmenter: ...

    @property
    def namer(self) -> Namer: ...
