"""Pixels and sentences in, boxes out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import batched

import numpy as np
from torchvision.ops import box_convert

from rea.geometry.box import Box
from rea.geometry.overlap import SAME_OBJECT, ious
from rea.language.colour import Pixels
from rea_worker.models.device import Device
from rea_worker.models.generator.predictor import Predictor as Detector
from rea_worker.models.interfaces import Located, Locator
from rea_worker.models.scs.network import Sight
from rea_worker.models.scs.proposals import Proposals
from rea_worker.models.scs.weights import Scs
from rea_worker.pipeline.windows import Lens
lazy from rea_worker.models.scs.full import Frame

_SENTENCES_AT_ONCE, _MOST_ANSWERS = 32, 5


def eyes(model: Scs, device: Device) -> Callable[[Pixels, Callable[[], None]], Sight]:
    """What the model keeps of an image. Its detector is taken as it now is."""
    if model.detector is None:
        return lambda pixels, _checkpoint: Frame.of(pixels)
    recipe = model.detector.recipe
    detector = Detector(model.detector.network, recipe, device)
    return lambda pixels, checkpoint: Proposals.of(
        pixels, detector.find(pixels, checkpoint), recipe.category_ids
    )


class Predictor:
    def __init__(self, model: Scs, device: Device) -> None:
        self._model, self._device, self._look = model, device, eyes(model, device)
        model.network.to(device.place).eval()

    def encode(self, pixels: Pixels, checkpoint: Callable[[], None]) -> Locator:
        size = pixels.shape[1], pixels.shape[0]
        sight, kinds = self._look(pixels, checkpoint).through(Lens((0, 0, *size))), []
        if isinstance(sight, Proposals) and self._model.detector:
            kinds = [self._model.detector.recipe.category_ids[kind] for kind in sight.kinds]
        with self._device.inference():
            return partial(self._locate, _Encoded(self._model.network.see([sight]), size, kinds))

    def _locate(self, image: _Encoded, texts: Sequence[str]) -> list[list[Located]]:
        answers: list[list[Located]] = []
        for some in batched(texts, _SENTENCES_AT_ONCE, strict=False):
            questions = self._model.questions(some, [0] * len(some), self._device.place)
            with self._device.inference():
                answer = self._model.network.answer(image.seen, questions)
            bounds = box_convert(answer.boxes, "cxcywh", "xyxy").cpu().double().numpy() * max(image.size)
            answers += map(
                image.distinct, bounds.clip(0, image.size * 2).tolist(), answer.chances.tolist(), strict=True
            )
        return answers


@dataclass(frozen=True)
class _Encoded:
    seen: object
    size: tuple[int, int]
    category_ids: Sequence[int]  # Of each query, where they are proposals.

    def distinct(self, bounds: Sequence[Sequence[float]], chances: Sequence[float]) -> list[Located]:
        """Best first. Boxes on one object pool their chances."""
        edges, left = np.array(bounds), np.array(chances)
        left[(edges[:, 2:] - edges[:, :2]).min(axis=1) < 1] = 0
        found: list[Located] = []
        while left.any() and len(found) < _MOST_ANSWERS:
            best = int(left.argmax())
            is_same = ious(edges[[best]], edges)[0] >= SAME_OBJECT
            category_id = self.category_ids[best] if self.category_ids else None
            found.append(
                Located(Box.from_bounds(*bounds[best]), min(float(left[is_same].sum()), 1), category_id)
            )
            left[is_same] = 0
        return sorted(found, key=lambda one: -one.score)
