"""Tunes SAM's decoder on the two kinds of picture that it is shown: mosaics of boxes, and clicks' windows.

The encoder stays as it is, so each picture is encoded once.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import batched, zip_longest
from statistics import mean
from time import monotonic

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from rea.geometry.box import Box
from rea.geometry.overlap import Floats, bounds_of
from rea.language.colour import Pixels
from rea.training.examples import Example, Label
from rea_worker.models.device import Device
from rea_worker.models.interfaces import Role
from rea_worker.models.sam.loss import agreement, loss
from rea_worker.models.sam.predictor import Sam
from rea_worker.pipeline.outline import IN_A_MOSAIC, Cell, mosaic
from rea_worker.pipeline.pointing import click_window
from rea_worker.pipeline.windows import scaled, view_of
from rea_worker.training import loop

_ENCODING = 0.45  # Of the time.
_MOST_LESSONS, _EXAM = 600, 12
_PROMPTS, _RATE = 6, 1.5e-4
_SMALLEST = 12  # Pixels.
_GUESSED = 0.4  # How far an outline counts that SAM itself drew in the box. It keeps masks from turning boxy.
_CORNERS = Role.TOP_LEFT, Role.BOTTOM_RIGHT


@dataclass(frozen=True, slots=True)
class Lesson:
    """One picture, with N objects on it."""

    features: list[Tensor]
    by_click: bool
    bounds: Floats  # (N, 4), as shares of the side
    masks: Tensor  # (N, s, s)
    trust: Tensor  # (N,)


@dataclass(frozen=True)
class Tuner:
    stock: Sam
    read: Callable[[Example], Pixels]
    device: Device
    random: np.random.Generator

    def tune(
        self,
        train: Sequence[Example],
        val: Sequence[Example],
        start: Mapping[str, Tensor],
        *,
        seconds: float,
        report: Callable[[float], None],
    ) -> Mapping[str, Tensor]:
        """The weights that do best on `val`: new ones, or else those that it started from."""
        started, lessons = monotonic(), []
        for lesson in self._lessons(train):
            lessons.append(lesson)
            report(elapsed := monotonic() - started)
            if elapsed > _ENCODING * seconds or len(lessons) == _MOST_LESSONS:
                break
        exam = [lesson for lesson, _ in zip(self._lessons(val), range(_EXAM), strict=False)]
        if not lessons or not exam:
            return start
        sam, spent = self.stock.tuned(start or self.stock.decoder.state_dict()), monotonic() - started
        before = self._grade(sam, exam)
        rates = dict.fromkeys(sam.decoder.parameters(), _RATE)
        learner = loop.Learner(sam.decoder, partial(self._loss, sam, lessons), rates)
        left = max(seconds - spent, seconds / 4)
        loop.train(learner, self.device, seconds=left, report=lambda done, _: report(spent + done))
        return sam.decoder.state_dict() if self._grade(sam, exam) > before else start

    def _loss(self, sam: Sam, lessons: Sequence[Lesson]) -> Tensor:
        lesson = lessons[int(self.random.integers(len(lessons)))]
        chosen = self.random.integers(len(lesson.bounds), size=min(_PROMPTS, 2 * len(lesson.bounds))).tolist()
        logits, quality = _ask(sam, lesson, lesson.bounds[chosen], self.random)
        return loss(
            logits,
            quality,
            logits.new_tensor(lesson.bounds[chosen]),
            lesson.masks[chosen],
            lesson.trust[chosen],
        )

    def _grade(self, sam: Sam, exam: Sequence[Lesson]) -> float:
        grades, random = [], np.random.default_rng(0)
        for lesson in exam:
            with self.device.inference():
                logits, quality = _ask(sam, lesson, lesson.bounds, random)
                fits = agreement(logits, logits.new_tensor(lesson.bounds), lesson.masks, lesson.trust)
            grades.append(fits.gather(1, quality.argmax(1, keepdim=True)).mean().item())
        return mean(grades)

    def _lessons(self, examples: Sequence[Example]) -> Iterator[Lesson]:
        """Images come round again, with other objects, until every object has had its turn."""
        turns = []
        for example in examples:
            plain = [label for label in example.objects if label.box.size >= _SMALLEST]
            shuffled = (plain[i] for i in self.random.permutation(len(plain)))
            turns.append([(example, some) for some in batched(shuffled, IN_A_MOSAIC // 2, strict=False)])
        size, waiting = self.stock.size, list[tuple[Pixels, Label]]()
        for example, labels in filter(None, (*turn for turn in zip_longest(*turns))):
            pixels, box = self.read(example), labels[0].box
            window = click_window((box.cx, box.cy), max(box.w, box.h), self.random.uniform(-0.1, 0.1, 2))
            large = (label for label in example.objects if label.box.size >= _SMALLEST)
            near = [label for label in large if _holds(window, label.box)][:IN_A_MOSAIC]
            if near:
                cells = [Cell(window, (0, 0), size)] * len(near)
                yield self._lesson(scaled(pixels, window, size), near, cells, by_click=True)
            waiting += [(pixels, label) for label in labels]
            if len(waiting) >= IN_A_MOSAIC:
                some, waiting = waiting[:IN_A_MOSAIC], waiting[IN_A_MOSAIC:]
                picture, cells = mosaic([(view_of(image), label.box) for image, label in some], size)
                yield self._lesson(picture, [label for _, label in some], cells, by_click=False)

    def _lesson(
        self, picture: Pixels, labels: Sequence[Label], cells: Sequence[Cell], *, by_click: bool
    ) -> Lesson:
        size, corners = len(picture), bounds_of([label.box for label in labels]).reshape(-1, 2, 2)
        bounds = np.array([cell.place(two).ravel() for cell, two in zip(cells, corners, strict=True)]) / size
        drawn = np.zeros((len(labels), size, size), dtype=np.uint8)
        for mask, label, cell in zip(drawn, labels, cells, strict=True):
            rings = [
                (16 * (cell.place(np.array(ring)) - 0.5)).astype(np.int32) for ring in label.outline or ()
            ]
            cv2.fillPoly(mask, rings, 1, shift=4)
        masks = functional.avg_pool2d(torch.tensor(drawn, device=self.device.place).float(), 4)
        trust = masks.new_tensor([1 if label.outline else _GUESSED for label in labels])
        with torch.no_grad(), self.device.mixed_precision():
            features = self.stock.encode(picture)
            if bare := [i for i, label in enumerate(labels) if not label.outline]:
                logits, _ = self.stock.decode(features, bounds[bare].reshape(-1, 2, 2), _CORNERS)
                masks[bare] = (2 * logits[:, 0]).sigmoid()
        return Lesson(features, by_click, bounds, masks, trust)


def _ask(sam: Sam, lesson: Lesson, bounds: Floats, random: np.random.Generator) -> tuple[Tensor, Tensor]:
    """With a click off the centre, or a box as rough as a hand or a detector draws it."""
    corners = bounds.reshape(-1, 2, 2)
    sizes = corners[:, 1:] - corners[:, :1]  # (N, 1, 2)
    if lesson.by_click:
        clicks = corners[:, :1] + sizes * random.uniform(0.3, 0.7, sizes.shape)
        return sam.decode(lesson.features, clicks, [Role.ON])
    return sam.decode(lesson.features, corners + sizes * random.normal(0, 0.09, corners.shape), _CORNERS)


def _holds(window: Sequence[float], box: Box) -> bool:
    return bool(np.all(np.subtract(box.bounds, window) * (1, 1, -1, -1) > 0))
