"""What SCS starts from, its batches, and how fast it learns."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from math import nan
from time import monotonic

import numpy as np
import torch
from torch import Tensor

from rea.errors import Conflict
from rea.geometry.box import Box
from rea.language.colour import Pixels
from rea.language.vocabulary import Vocabulary
from rea.training.examples import Example
from rea_worker.models.device import Device
from rea_worker.models.generator.weights import Generator
from rea_worker.models.scs.network import Sight
from rea_worker.models.scs.weights import Fetch, Recipe, Scs
from rea_worker.training.lessons import Lesson, Sentence, lessons
from rea_worker.training.loop import Learner
from rea_worker.training.prompter import carry_over

_RATE, _FULL_RATE, _ENCODERS_RATE = 2.5e-3, 1e-4, 1e-5
_VIEWS, _SENTENCES = 4, 8  # In a batch, and from each of its views.
_COMPOSED = 32  # For a new view, which is kept for later batches, since describing it is slow.
_VIEWS_KEPT, _LESSONS_KEPT = 60, 2000
_READING = 0.35  # The share of the time that may go on looking at further images.
_MOST_ACCEPTED, _HALF_AT = 0.8, 2000  # The share of views with accepted pairs grows with their number.
_BARREN = 200  # Views in a row.


def begin(recipe: Recipe, detector: Generator | None, earlier: Scs | None, fetch: Fetch) -> Scs:
    """From the earlier one's weights if it is built alike."""
    model = Scs.new(recipe, detector, fetch)
    if earlier and (earlier.recipe.design, earlier.recipe.text_encoder) == (
        recipe.design,
        recipe.text_encoder,
    ):
        old, new = (one.detector.recipe.category_ids if one.detector else [] for one in (earlier, model))
        carry_over(earlier.network, old, model.network, new, by_category=("kinds",))
    return model


@dataclass(frozen=True)
class _View:
    sight: Sight
    side: int
    sentences: Sequence[Sentence]


class Views:
    """It looks at the images one by one as training goes, so that a large project starts at once."""

    def __init__(
        self,
        examples: Sequence[Example],
        vocabulary: Vocabulary,
        read: Callable[[Example], Pixels],
        look: Callable[[Pixels], Sight],
        random: np.random.Generator,
    ) -> None:
        # Where they do not all fit in memory, it goes round and round.
        again = cycle(examples) if len(examples) > _LESSONS_KEPT else examples
        self._unread: Iterator[tuple[Sight, Lesson]] = (
            (look(pixels), lesson) for e in again for pixels, lesson in lessons(e, read(e), vocabulary)
        )
        self._lessons = deque[tuple[Sight, Lesson]](maxlen=_LESSONS_KEPT)
        self._views = deque[_View](maxlen=_VIEWS_KEPT)
        pairs = sum(len(example.pairs) for example in examples)
        self._accepted_share = _MOST_ACCEPTED * pairs / (pairs + _HALF_AT) + 0.1 * bool(pairs)
        self._random, self._started, self._reading = random, monotonic(), 0.0

    def batch(self) -> list[_View]:
        """One new view, and others of late."""
        if self._reading <= _READING * (monotonic() - self._started):
            self._read_one()
        self._views.append(self._new_view())
        chosen = [
            self._views[-1],
            *(self._views[i] for i in self._random.integers(len(self._views), size=_VIEWS - 1)),
        ]
        return [replace(view, sentences=self._some(view.sentences)) for view in chosen]

    def _some(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        return [sentences[i] for i in self._random.permutation(len(sentences))[:_SENTENCES].tolist()]

    def _read_one(self) -> bool:
        started = monotonic()
        if found := next(self._unread, None):
            self._lessons.append(found)
        self._reading += monotonic() - started
        return found is not None

    def _new_view(self) -> _View:
        random, barren = self._random, 0
        while self._lessons and barren < _BARREN:
            sight, lesson = self._lessons[random.integers(len(self._lessons))]
            if not lesson.scene.complete or (lesson.pairs and random.random() < self._accepted_share):
                lens, sentences = lesson.accepted(mirrored=random.random() < 0.5)
            else:
                sentences = lesson.composed(lens := lesson.any_lens(random), _COMPOSED, random)
            if sentences:
                return _View(sight.through(lens), max(lens.size), sentences)
            barren = 0 if not self._views and self._read_one() else barren + 1
        if self._views:
            return self._views[0]
        raise Conflict("No sentence picks out any of these objects. Write or accept a few pairs first.")


def learner(model: Scs, views: Views, device: Device) -> Learner:
    network = model.network.to(device.place)

    def rate(name: str) -> float:
        if model.detector:
            return _RATE
        return _ENCODERS_RATE if name.startswith(("detr", "bert")) else _FULL_RATE

    rates = {parameter: rate(name) for name, parameter in network.named_parameters()}

    def batch_loss() -> Tensor:
        batch = views.batch()
        rows = [(n, view.side, sentence) for n, view in enumerate(batch) for sentence in view.sentences]
        questions = model.questions([one.text for _, _, one in rows], [n for n, _, _ in rows], device.place)
        boxes = torch.tensor([_boxes(one, side) for _, side, one in rows], device=device.place)
        return network.loss(network.see([view.sight for view in batch]), questions, *boxes.unbind(1))

    return Learner(network, batch_loss, rates)


def _boxes(sentence: Sentence, side: int) -> list[list[float]]:
    def shares(box: Box) -> list[float]:
        return [value / side for value in (box.cx, box.cy, box.w, box.h)]

    landmarks = [[nan] * 4] if sentence.landmarks is None else [*map(shares, sentence.landmarks), [0.0] * 4]
    return [shares(sentence.target), landmarks[0]]
