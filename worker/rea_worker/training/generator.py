"""Trains a generator: first SAM's decoder, and then the dense prompter for the rest of the time."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from rea.language.colour import Pixels
from rea.training.manifest import Example, Manifest
from rea_worker.models.backbone import Backbone
from rea_worker.models.device import Device
from rea_worker.models.generator.weights import Generator, Recipe
from rea_worker.models.sam.predictor import Sam
from rea_worker.training import loop, prompter
from rea_worker.training.crops import Crops, plates
from rea_worker.training.decoder import Tuner

_DECODERS_SHARE = 0.07
_CHECKPOINT_SECONDS = 30


def begin(
    manifest: Manifest,
    earlier: Generator | None,
    new_backbone: Callable[[], Backbone],
    segmenter: str,
    *,
    may_turn: bool,
) -> Generator:
    scale, crop = prompter.scale_and_crop(manifest.train)
    backbone = earlier.network.backbone if earlier else new_backbone()
    recipe = Recipe(list(manifest.categories), scale, crop, may_turn, backbone.width, segmenter=segmenter)
    decoder = earlier.decoder if earlier and earlier.recipe.segmenter == segmenter else {}
    return Generator(recipe, prompter.new_network(backbone, recipe, earlier), decoder)


@dataclass(frozen=True)
class Trainer:
    manifest: Manifest
    read: Callable[[Example], Pixels]
    device: Device
    report: Callable[[str, float, float | None], None]  # Hears the step, the seconds done and the loss.
    save: Callable[[Generator], None]
    seed: int

    def train(self, model: Generator, sam: Callable[[], Sam], seconds: float) -> None:
        """From the moment that its recipe has reached."""
        random = np.random.default_rng([self.seed, round(model.recipe.seconds)])
        examples = [self.manifest.train[i] for i in random.permutation(len(self.manifest.train)).tolist()]
        first = _DECODERS_SHARE * seconds
        if model.recipe.seconds < first:
            model.decoder = Tuner(sam(), self.read, self.device, random).tune(
                examples,
                self.manifest.val,
                model.decoder,
                seconds=first,
                report=lambda done: self.report("Tuning SAM", min(done, first), None),
            )
            self._checkpoint(model, first)
        if model.recipe.seconds >= seconds:
            return

        def report(done: float, loss: float) -> None:
            self.report(f"Training on {self.device.place.type.upper()}", first + done, loss)
            if first + done - model.recipe.seconds > min(_CHECKPOINT_SECONDS, seconds / 10):
                self._checkpoint(model, first + done)

        crops = Crops(list(plates(examples, model.recipe, self.read)), model.recipe, random)
        learner = prompter.learner(model.network, crops, self.device)
        steps = loop.train(
            learner, self.device, seconds=seconds - first, done=model.recipe.seconds - first, report=report
        )
        model.recipe = replace(model.recipe, steps=steps)
        self._checkpoint(model, seconds)

    def _checkpoint(self, model: Generator, seconds: float) -> None:
        model.recipe = replace(model.recipe, seconds=seconds)
        self.save(model)
