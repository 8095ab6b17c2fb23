"""Trains each kind of model, from the moment that its recipe has reached, with checkpoints on the way."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rea.language.colour import Pixels
from rea.language.vocabulary import Vocabulary
from rea.training.examples import Example, Snapshot
from rea_worker.models.ars_detr.weights import ArsDetr
from rea_worker.models.device import Device
from rea_worker.models.generator.weights import Generator
from rea_worker.models.sam.predictor import Sam
from rea_worker.models.scs.predictor import eyes
from rea_worker.models.scs.weights import Scs
from rea_worker.training import ars_detr, loop, prompter, scs
from rea_worker.training.crops import Crops, plates
from rea_worker.training.decoder import Tuner

_DECODERS_SHARE = 0.07
_CHECKPOINT_SECONDS = 30

type Model = Generator | ArsDetr | Scs


@dataclass(frozen=True)
class Trainer:
    snapshot: Snapshot
    read: Callable[[Example], Pixels]
    device: Device
    report: Callable[[str, float, float | None], None]  # Hears the step, the seconds done and the loss.
    save: Callable[[Model], None]
    seconds: float
    random: np.random.Generator

    def generator(self, model: Generator, sam: Callable[[], Sam]) -> None:
        """First SAM's decoder, and then the dense prompter."""
        first = _DECODERS_SHARE * self.seconds
        if model.recipe.seconds < first:
            model.decoder = Tuner(sam(), self.read, self.device, self.random).tune(
                self._examples,
                self.snapshot.val,
                model.decoder,
                seconds=first,
                report=lambda done: self.report("Tuning SAM", min(done, first), None),
            )
            self._checkpoint(model, seconds=first)
        self._stage(model, "Training", first, self.seconds, lambda: self._prompter(model))

    def ars_detr(self, model: ArsDetr, *, is_oriented: bool) -> None:
        def learner() -> loop.Learner:
            manner = ars_detr.ORIENTED if is_oriented else ars_detr.UNTURNED
            crops = Crops(
                list(plates(self._examples, model.recipe, self.read)), model.recipe, self.random, manner
            )
            return ars_detr.learner(model.network, crops, self.device)

        self._stage(model, "Training", 0, self.seconds, learner)

    def scs(self, model: Scs) -> None:
        """First its detector, unless that has had as much training elsewhere."""
        first = model.recipe.detector_seconds
        if detector := model.detector:
            self._stage(model, "Learning to find objects", 0, first, lambda: self._prompter(detector))

        def learner() -> loop.Learner:
            look, vocabulary = eyes(model, self.device), Vocabulary(self.snapshot.terms)
            views = scs.Views(
                self._examples, vocabulary, self.read, lambda one: look(one, lambda: None), self.random
            )
            return scs.learner(model, views, self.device)

        self._stage(model, "Learning sentences", first, self.seconds, learner)

    @cached_property
    def _examples(self) -> list[Example]:
        return [self.snapshot.train[i] for i in self.random.permutation(len(self.snapshot.train)).tolist()]

    def _prompter(self, model: Generator) -> loop.Learner:
        examples = self._examples
        if not any(example.complete for example in examples):
            # Only SCS trains on pairs alone. Proposals need just an order, so unboxed objects harm little.
            examples = [
                replace(example, complete=frozenset(self.snapshot.categories)) for example in examples
            ]
        crops = Crops(list(plates(examples, model.recipe, self.read)), model.recipe, self.random)
        return prompter.learner(model.network, crops, self.device)

    def _stage(
        self, model: Model, title: str, start: float, end: float, learner: Callable[[], loop.Learner]
    ) -> None:
        if model.recipe.seconds >= end:
            return

        def report(done: float, loss: float) -> None:
            self.report(f"{title} on {self.device.place.type.upper()}", start + done, loss)
            if start + done - model.recipe.seconds > min(_CHECKPOINT_SECONDS, self.seconds / 10):
                self._checkpoint(model, seconds=start + done)

        done = model.recipe.seconds - start
        steps = loop.train(learner(), self.device, seconds=end - start, done=done, report=report)
        self._checkpoint(model, seconds=end, steps=steps)

    def _checkpoint(self, model: Model, **progress: float) -> None:
        model.recipe = replace(model.recipe, **progress)  # type: ignore[arg-type]
        self.save(model)
