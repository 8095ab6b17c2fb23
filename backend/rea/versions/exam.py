"""One split of a version, as its COCO export shows it, and what predictions mean by their names and ids."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from pathlib import PurePosixPath

from rea.datasets.choices import ExportOptions
from rea.datasets.shaping import Shaper
from rea.errors import Invalid
from rea.formats.dota import class_of
from rea.formats.record import ImageRecord
from rea.manifests.manifest import Manifest
from rea.storage.paths import parts_of
from rea.terms import Split
from rea.text import fold, words_of
from rea.versions.predictions import Prediction

type Sentence = tuple[int, int]  # The place of an image, and of an expression in it.


class Exam:
    """Its methods give None for what lies in another split."""

    def __init__(self, manifest: Manifest, split: Split, predictions: Sequence[Prediction]) -> None:
        dataset = manifest.dataset()
        self.categories = [category.name for category in dataset.categories]
        self.images: list[ImageRecord] = []
        self._places = defaultdict[str, list[int | None]](list)  # By every name that an image may go by.
        images, sentences = list[int | None](), list[Sentence | None]()  # As the whole version numbers them.
        shaper = Shaper(dataset, ExportOptions(), Counter())
        for image in (*shaper.shape(whole) for whole in dataset.images):
            place = len(self.images) if image.split == split else None
            self.images += [image] * (place is not None)
            images.append(place)
            sentences += [None if place is None else (place, n) for n in range(len(image.expressions))]
            path = PurePosixPath(fold(image.path))
            for name in {f"/{path}", path.name, path.stem}:
                self._places[name].append(place)
        if not self.images:
            raise Invalid(f"This version has no {split} images. Choose another split.")
        self._image_ids = _numbering(images, (one.image for one in predictions), "image")
        self._sentence_ids = _numbering(sentences, (one.sentence for one in predictions), "expression")
        self._sentences = defaultdict[tuple[str, ...], dict[int, list[Sentence]]](dict)
        for place, image in enumerate(self.images):
            for number, expression in enumerate(image.expressions):
                self._sentences[tuple(words_of(expression.text))].setdefault(place, []).append(
                    (place, number)
                )
        self._names = {fold(class_of(name)): place for place, name in enumerate(self.categories)}

    def image(self, key: int | str | None) -> int | None:
        if isinstance(key, int):
            return self._image_ids[key]
        parts = parts_of(fold(key or ""))
        # The longest end of its path that is an image's; else its name alone.
        for name in (*(f"/{'/'.join(parts[start:])}" for start in range(len(parts))), *parts[-1:]):
            if places := self._places.get(name):
                if len(own := [place for place in places if place is not None]) > 1:
                    raise Invalid(f"Several images are called {key}. Give its whole path, or its id.")
                return next(iter(own), None)
        raise Invalid(f"This version has no image called {key}.")

    def category(self, key: int | str | None) -> int:
        """Its place."""
        place = key - 1 if isinstance(key, int) else self._names.get(fold(class_of(key or "")), -1)
        if place not in range(len(self.categories)):
            known = ", ".join(f"{number} {name}" for number, name in enumerate(self.categories[:30], 1))
            raise Invalid(f"This version has no category {key}. It has: {known}.")
        return place

    def sentences(self, prediction: Prediction) -> list[Sentence]:
        """Those that it answers."""
        if isinstance(prediction.sentence, int):
            return list(filter(None, [self._sentence_ids[prediction.sentence]]))
        by_image = self._sentences.get(tuple(words_of(prediction.sentence or "")), {})
        if prediction.image is None:
            if len(by_image) > 1:
                raise Invalid(
                    f"Several images have the sentence “{prediction.sentence}”. Give its file_name."
                )
            place: int | None = next(iter(by_image), None)
        elif (place := self.image(prediction.image)) is None:
            return []
        if place is None or place not in by_image:
            raise Invalid(f"{prediction.image or 'This split'} has no sentence “{prediction.sentence}”.")
        return by_image[place]


def _numbering[Item](
    items: Sequence[Item | None], keys: Iterable[object], noun: str
) -> Mapping[int, Item | None]:
    """Ids are those of the split's own export, or of the whole version's: whichever they fit."""
    ids = {key for key in keys if isinstance(key, int)}
    whole = dict(zip(count(1), items, strict=False))
    own = dict(zip(count(1), (item for item in items if item is not None), strict=False))
    if unknown := ids - whole.keys():
        raise Invalid(f"This version's COCO export has no {noun} {min(unknown)}. Its ids start at 1.")
    if not ids <= own.keys():
        return whole
    if all(whole[key] is not None for key in ids) and any(whole[key] != own[key] for key in ids):
        raise Invalid(
            f"These {noun} ids fit both this split's export and the whole version's. Use file_name."
        )
    return own
