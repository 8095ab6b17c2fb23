"""What SCS learns from: accepted pairs, and sentences composed afresh for new views of accepted boxes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

import numpy as np

from rea.geometry.box import Box
from rea.language import strain
from rea.language.colour import Colourimeter, Pixels
from rea.language.compose import compose
from rea.language.meaning import Ground, Meaning
from rea.language.scene import Scene, Thing
from rea.language.search import search
from rea.language.vocabulary import Vocabulary
from rea.language.windows import windows_of
from rea.language.wording import word
from rea.training.examples import Example, Pair
from rea_worker.pipeline.windows import Lens, cut

_WHOLE, _NARROWEST = 0.35, 0.45  # The share of views that are not cropped, and a crop's least side.
_CHOOSINESS = 0.8  # How much the composer's own preferences count in drawing sentences.
_NAMED_GROUND, _CASUAL = 0.12, 0.2
_SIDES = re.compile(r"\b(left|right)(?=(?:most)?\b)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    target: Box
    landmarks: Sequence[Box] | None  # None where the text has no known meaning.


@dataclass(frozen=True)
class Lesson:
    """An image, or a window of a large one."""

    scene: Scene
    pairs: Sequence[Pair]
    vocabulary: Vocabulary

    def any_lens(self, random: np.random.Generator) -> Lens:
        size = np.array([self.scene.width, self.scene.height])
        sides = (
            size if random.random() < _WHOLE else np.ceil(size * random.uniform(_NARROWEST, 1, 2)).astype(int)
        )
        left, top = random.integers(size - sides + 1).tolist()
        axes = tuple(axis for axis in (0, 1) if random.random() < 0.5)
        return Lens((left, top, left + int(sides[0]), top + int(sides[1])), axes)

    def accepted(self, *, mirrored: bool) -> tuple[Lens, list[Sentence]]:
        """Never cropped or turned over, which could make a person's sentence false."""
        lens = Lens((0, 0, self.scene.width, self.scene.height), (1,) if mirrored else ())
        targets = lens.boxes([pair.box for pair in self.pairs])
        texts = (swap_sides(pair.text) if mirrored else pair.text for pair in self.pairs)
        return lens, [Sentence(text, box, None) for text, box in zip(texts, targets, strict=True) if box]

    def composed(self, lens: Lens, count: int, random: np.random.Generator) -> list[Sentence]:
        scene = _through(self.scene, lens)
        boxes = {thing.id: thing.box for thing in scene.things}
        found = [
            one
            for one in search(scene, self.vocabulary.nouns)
            if self._is_sure(one.meaning) and one.strain <= strain.MOST
        ]
        keys = _CHOOSINESS * np.array([one.cost for one in found]) - random.gumbel(size=len(found))
        sentences = []
        for one in (found[i] for i in keys.argsort()[:count]):
            meaning = replace(one.meaning, variety=int(random.integers(2**31)))
            if not scene.patches and random.random() < _NAMED_GROUND:
                # Nothing has looked at the ground. Named at random, it teaches that such words need not help.
                meaning = replace(meaning, ground=[*Ground][random.integers(len(Ground))])
            text = word(meaning, self.vocabulary.nouns).text + "." * (random.random() < _CASUAL)
            text = text.removeprefix("the ") if random.random() < _CASUAL else text
            sentences.append(
                Sentence(text, one.targets[0].box, [boxes[x.region_id] for x in meaning.landmarks])
            )
        return sentences

    def drafted(self) -> list[Pair]:
        """The single-target sentences that a referee would be shown."""
        boxes = {thing.id: thing.box for thing in self.scene.things}
        drafts = compose(self.scene, self.vocabulary)
        return [
            Pair(one.wording.text, boxes[one.target_ids[0]]) for one in drafts if self._is_sure(one.meaning)
        ]

    def _is_sure(self, meaning: Meaning) -> bool:
        """It has one target, and no rival can lack a box."""
        return meaning.count == 1 and meaning.category_id in self.scene.complete


def lessons(example: Example, pixels: Pixels, vocabulary: Vocabulary) -> Iterator[tuple[Pixels, Lesson]]:
    """One for each window that holds an object."""
    height, width = pixels.shape[:2]
    things = [
        Thing(UUID(int=n), label.box, label.category_id, vocabulary.look_alikes(label.category_id))
        for n, label in enumerate(example.objects)
    ]
    things += [Thing(None, box, is_area=True) for box in example.ignored]
    whole = Scene(
        width, height, things, example.patches, example.is_top_down is not False, complete=example.complete
    )
    windows = [(w.left, w.top, w.right, w.bottom) for w in windows_of(width, height)]
    for window in windows or [(0, 0, width, height)]:
        scene = _through(whole, lens := Lens(window))
        if any(thing.id for thing in scene.things):
            meter = Colourimeter(part := cut(pixels, window))
            painted = [replace(x, colours=meter.measure(x.box)) if x.id else x for x in scene.things]
            boxes = zip(example.pairs, lens.boxes([pair.box for pair in example.pairs]), strict=True)
            yield (
                part,
                Lesson(replace(scene, things=painted), [Pair(p.text, b) for p, b in boxes if b], vocabulary),
            )


def swap_sides(text: str) -> str:
    """Whole words only, so that "bright" stays as it is."""
    return _SIDES.sub(lambda match: "right" if match[0].lower() == "left" else "left", text)


def _through(scene: Scene, lens: Lens) -> Scene:
    boxes = lens.boxes([thing.box for thing in scene.things])
    things = [replace(thing, box=box) for thing, box in zip(scene.things, boxes, strict=True) if box]
    grounds = lens.boxes([Box.from_bounds(*patch.bounds) for patch in scene.patches])
    patches = [replace(x, bounds=box.bounds) for x, box in zip(scene.patches, grounds, strict=True) if box]
    return replace(scene, width=lens.size[0], height=lens.size[1], things=things, patches=patches)
