"""Our own exports, damaged at random. REA_FUZZ_ROUNDS=5000 makes it a long run."""

import math
import os
from random import Random

import pytest
from pydantic import TypeAdapter

from rea.formats.record import ExpressionRecord, ImageRecord, RegionRecord
from rea.geometry.box import Box, Outline
from rea.terms import Split, Status
from rea.text import Name, Sentence
from tests.support import damage
from tests.support.datasets import NAMES, READABLE, SIZE, UTM, Found, written

ROUNDS = int(os.environ.get("REA_FUZZ_ROUNDS", "60"))
PATHS = "f/a.jpg", "f/b.jpg"
PLACES = {path: UTM.moved(5000 * number, 0) for number, path in enumerate(PATHS)}
# Any text or number is a possible value of these.
FREE_FIELDS = {"name", "image_id", "model_version", "predictions", "expressions"}
STORABLE = TypeAdapter(tuple[list[tuple[Name, Box, Outline | None]], list[Sentence], str])


def exported(folder, name):
    def image(path, shift):
        outline = [[(480.0, 90.0), (520.0, 95.0), (515.0, 110.0), (500.0, 108.0), (482.0, 110.0)]]
        regions = [
            RegionRecord("car", Box(120 + shift, 210, 40, 20, 30), attributes={"state": "parked"}),
            RegionRecord("van", Box(500, 100, 40, 20), outline if shift else None),
            RegionRecord("bus", Box(700 + shift, 300, 90, 30), status=Status.PROPOSED, score=0.5),
            RegionRecord("car", Box(900, 400 + shift, 60, 60), is_ignore=True),
        ]
        said = [ExpressionRecord("the car", [0], target_span=(4, 7)), ExpressionRecord("a van, é", [1])]
        return ImageRecord(path, SIZE, NAMES, "f", Split.TEST, regions, said, georeference=PLACES[path])

    written(folder, name, [image(path, 9 * n) for n, path in enumerate(PATHS)], include_proposed=True)
    return {p: p.read_bytes() for p in sorted(folder.rglob("[!.]*.*")) if p.suffix != ".p"}


def read(folder):
    return Found(folder, PATHS, places=PLACES.values())


def require_storable(found):
    for image in found.images.values():
        regions = [(region.category, region.box, region.outline) for region in image.regions]
        value = regions, [*(e.text for e in image.expressions), *image.unplaced], (image.flight or "f")[:100]
        STORABLE.validate_json(STORABLE.dump_json(value))
        assert all(math.isfinite(region.score or 0) for region in image.regions)
        for expression in image.expressions:
            assert all(place in range(len(regions)) for place in expression.targets)
            start, end = expression.target_span or (0, 1)
            assert 0 <= start < end <= len(expression.text)
    assert all(len(str(problem)) < 1000 for problem in found.problems)


def misreadings(found, clean, field, junk):
    """What junk in one place must never lead to."""
    is_reported = bool(found.problems or found.notes) or None in found.images  # None: an unknown image.
    # The file may now say something else that is just as sound, such as that a box has no sentence.
    is_sound = junk in {"missing", "None", "[]", "{}", "", "['x', 'y']"} or field in FREE_FIELDS
    for path, true in clean.images.items():
        if (image := found.images.get(path)) is None:
            continue
        boxes = [region.box for region in image.regions]
        if not all(any(is_alike(box, t.box) for t in true.regions) for box in boxes) and field != "rotation":
            yield "a box that is not in the file"
        if len(boxes) < len(true.regions) and image.complete and not is_sound:
            yield "complete, though it has lost a box"
        if not (is_reported or is_sound) and gist(image) != gist(true):
            yield "another reading, with no word of it"


def gist(image):
    return len(image.regions), len(image.expressions), image.split


def is_alike(first, second):
    return math.dist(first.bounds, second.bounds) < 1.5


@pytest.mark.parametrize("name", READABLE)
def test_a_damaged_file_gives_sound_records_or_a_problem(tmp_path, name):
    files, random = exported(folder := tmp_path / "out", name), Random(name)
    clean = read(folder)
    assert (clean.problems, len(clean.images)) == ([], 2)
    for _ in range(ROUNDS):
        [path] = random.choices([*files], [*map(len, files.values())])
        path.write_bytes(damage.in_bytes(files[path], random))
        require_storable(read(folder))

        text, change = damage.in_structure(files[path].decode(), path.suffix, random)
        path.write_text(text)
        require_storable(found := read(folder))
        assert [*misreadings(found, clean, *change)] == [], change
        path.write_bytes(files[path])


def test_a_damaged_list_of_sentences_gives_sound_ones_or_a_problem(tmp_path):
    content, random = 'image,sentence\nf/a.jpg,"the car, in red"\nf/b.jpg,a van é\n'.encode(), Random(0)
    for _ in range(ROUNDS):
        (tmp_path / "list.csv").write_bytes(damage.in_bytes(content, random))
        require_storable(read(tmp_path))
