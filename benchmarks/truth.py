"""A labelled folder as the benchmarks see it, and drafts held against it."""

import argparse
import os
import platform
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from uuid import UUID, uuid4

from rea.formats import coco
from rea.formats.record import ImageRecord
from rea.geometry.overlap import SAME_OBJECT, overlaps
from rea.images import pixels
from rea.language.check import Objection, objections
from rea.language.colour import Colourimeter
from rea.language.meaning import Meaning
from rea.language.nouns import noun_of, suggest_labels
from rea.language.reading import Reading
from rea.language.scene import Scene, Thing
from rea.language.vocabulary import Term, Vocabulary


@dataclass(frozen=True)
class Labelled:
    folder: Path
    names: Sequence[str]
    records: Sequence[ImageRecord]
    keep: Path | None = None
    labels: Path | None = None

    @classmethod
    def from_arguments(cls, description: str | None) -> Labelled:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("images", type=Path, help="a folder of images")
        parser.add_argument("labels", type=Path, help="their true boxes, as COCO")
        parser.add_argument("--every", type=int, default=1, help="use only every nth image")
        parser.add_argument(
            "--keep", type=Path, help="a new data folder to draft into, for looking at afterwards"
        )
        arguments = parser.parse_args()
        print(f"{os.process_cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
        return replace(cls.read(arguments.images, arguments.labels, arguments.every), keep=arguments.keep)

    @classmethod
    def read(cls, images: Path, labels: Path, every: int = 1) -> Labelled:
        dataset = coco.read(labels)
        return cls(images, [c.name for c in dataset.categories], list(dataset.images)[::every], labels=labels)

    def only(self, paths: Container[str]) -> Labelled:
        return replace(self, records=[record for record in self.records if record.path in paths])

    @property
    def vocabulary(self) -> Vocabulary:
        """Its categories are numbered from 1, as those of a new installation are."""
        nouns = enumerate(map(noun_of, self.names), 1)
        return Vocabulary(Term(number, noun, tuple(suggest_labels(noun))) for number, noun in nouns)

    def scenes(self) -> Iterator[Scene]:
        """The true boxes, with colours measured in them. Crowd regions are areas that may hold anything."""
        vocabulary = self.vocabulary
        for record in self.records:
            picture = pixels.read(self.folder / record.path)
            meter, things = Colourimeter(picture), []
            for region in record.regions:
                number = self.names.index(region.category) + 1
                colours = meter.measure(region.box, region.outline)
                thing = Thing(uuid4(), region.box, number, vocabulary.look_alikes(number), colours)
                things.append(Thing(thing.id, region.box, is_area=True) if region.is_ignore else thing)
            yield Scene(picture.shape[1], picture.shape[0], things, complete=frozenset(vocabulary.terms))


def match(drafted: Scene, truth: Scene) -> dict[UUID, UUID]:
    """Each right draft's true box: the same category, an IoU of 0.5, and the best score first."""
    drafts = sorted((thing for thing in drafted.things if thing.id), key=lambda thing: -thing.score)
    pairs = overlaps([thing.box for thing in drafts], [thing.box for thing in truth.things], SAME_OBJECT)
    found: dict[UUID, UUID] = {}
    for i, j, _ in sorted(pairs, key=lambda pair: pair[0]):
        draft, true = drafts[i], truth.things[j]
        if draft.id and true.id and draft.category_id == true.category_id and true.id not in found.values():
            found.setdefault(draft.id, true.id)
    return found


def against_truth(
    meaning: Meaning, target_ids: Sequence[UUID], drafted: Scene, truth: Scene, matches: Mapping[UUID, UUID]
) -> list[Objection]:
    """Empty if the meaning is surely true of its targets' true boxes, and surely false of all others."""
    scene = replace(truth, patches=drafted.patches, top_down=drafted.top_down)
    repointed = meaning.repointed(lambda region_id: matches.get(region_id, region_id))
    return objections(Reading(scene, scene.bounds), repointed, [matches[target] for target in target_ids])
