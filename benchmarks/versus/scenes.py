"""Made-up labels with the shape of RefAerial: 11.4 pairs an image, 32 categories, 12.5 words a sentence."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from rea.geometry.box import Box

IMAGES, PAIRS = 10_056, 114_517
WIDTH, HEIGHT = 1920, 1080
CATEGORIES = (
    *("car", "van", "truck", "bus", "person", "bicycle", "motorcycle", "tricycle", "boat", "ship", "tent"),
    *("tractor", "crane", "excavator", "trailer", "container", "bench", "umbrella", "kiosk", "tank", "dog"),
    *("fountain", "statue", "billboard", "lamp", "tower", "chimney", "plane", "train", "tram", "cow", "kite"),
)
# Phrases to filter by: in one sentence of 7, of 150 and of 5,000, and of common words but in none.
PHRASES = "parked", "red truck", "with a dent", "red blue"

_COLOURS = "white", "black", "red", "blue", "green", "yellow", "grey", "silver", "orange", "brown"
_STATES = "parked", "standing", "moving", "waiting", "lying", "stopped", "turning"
_RELATIONS = "left of", "right of", "behind", "in front of", "next to", "close to", "opposite", "just above"
_GROUNDS = "road", "car park", "crossing", "lawn", "square", "bridge", "pier", "roof", "bank", "field"


@dataclass(frozen=True, slots=True)
class Pair:
    category: str
    box: Box
    text: str | None


@dataclass(frozen=True, slots=True)
class Scene:
    name: str
    pairs: list[Pair]


def labelled(scale: float) -> Iterator[Scene]:
    images, pairs, random = round(IMAGES * scale), round(PAIRS * scale), Random(0)
    for number in range(images):
        numbers = range(number * pairs // images, (number + 1) * pairs // images)
        yield Scene(f"flight-{number // 100}/{number:06}.jpg", [_pair(random, n) for n in numbers])


def unlabelled(count: int, boxes: int) -> Iterator[Scene]:
    """Boxes that wait for sentences, of few categories, so that each has rivals."""
    random = Random(boxes)
    for number in range(count):
        pairs = [Pair(random.choice(CATEGORIES[:8]), _box(random), None) for _ in range(boxes)]
        yield Scene(f"drafts-{boxes}/{number:06}.jpg", pairs)


def _pair(random: Random, number: int) -> Pair:
    pick = random.choice
    category, landmark = pick(CATEGORIES), f"{pick(_COLOURS)} {pick(CATEGORIES)}"
    text = f"the {pick(_COLOURS)} {category} {pick(_STATES)} {pick(_RELATIONS)} the {landmark}"
    text += f" on the {pick(_GROUNDS)}" + " with a dent" * (number % 5000 == 4999)
    return Pair(category, _box(random), text)


def _box(random: Random) -> Box:
    between = random.uniform
    place = between(60, WIDTH - 60), between(60, HEIGHT - 60)
    return Box(*place, between(25, 80), between(15, 50), between(0, 180)).rounded()
