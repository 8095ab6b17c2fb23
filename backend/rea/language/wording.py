"""Puts a meaning into words. The same meaning and nouns always give the same sentence."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from rea.language.attributes import Placement, Quality
from rea.language.meaning import (
    Beside,
    BySize,
    Colour,
    Furthest,
    Ground,
    InGroup,
    InZone,
    Meaning,
    NearestLandmark,
    NearestPoint,
    Side,
    Within,
    Zone,
)
from rea.language.nouns import Noun, noun_of

type Span = tuple[int, int]  # Characters, the end left out.

NUMBERS = frozendict(enumerate(("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"), 2))
_SIZE_WORDS = frozenset({"small", "large", "big", "long", "little", "heavy", "other"})
# The road, its markings and a rider fill much of these objects' boxes.
_OPENWORK = frozenset({"two-wheeler", "bicycle", "bike", "motorcycle", "motorbike", "scooter", "moped"})
_OWN_GROUND = frozenset(
    {"ship", "boat", "vessel", "harbor", "harbour", "pier", "bridge", "road", "roundabout", "crosswalk"}
    | {"court", "field", "pitch", "diamond", "pool", "building", "airport"}
)
# Landmarks that are pieces of ground, and how one stands on each.
_UNDERFOOT = {
    **dict.fromkeys(("crosswalk", "crossing", "road", "street", "bridge", "overpass", "roundabout"), "on"),
    **dict.fromkeys(("sidewalk", "pavement", "path", "lawn", "court", "pitch", "track", "beach"), "on"),
    **dict.fromkeys(("runway", "taxiway", "apron", "helipad", "pier", "dock", "quay", "island"), "on"),
    **dict.fromkeys(("park", "lot", "lane", "bay", "square", "plaza", "yard", "courtyard", "field"), "in"),
    **dict.fromkeys(("intersection", "junction", "area", "zone", "playground", "marina"), "in"),
    **dict.fromkeys(("pool", "pond", "lake", "river", "harbor", "harbour"), "in"),
}
_PICTURE = ("image", "picture", "frame", "scene")
_ZONES = {
    Zone.LEFT: ("on the left side of the {}", "in the left half of the {}"),
    Zone.RIGHT: ("on the right side of the {}", "in the right half of the {}"),
    Zone.TOP: ("in the upper half of the {}", "in the top half of the {}"),
    Zone.BOTTOM: ("in the lower half of the {}", "in the bottom half of the {}"),
    Zone.CENTRE: ("in the middle of the {}", "near the centre of the {}"),
    Zone.TOP_LEFT: ("in the upper left of the {}", "at the top left of the {}", "in the top left of the {}"),
    Zone.TOP_RIGHT: (
        "in the upper right of the {}",
        "at the top right of the {}",
        "in the top right of the {}",
    ),
    Zone.BOTTOM_LEFT: ("in the lower left of the {}", "at the bottom left of the {}"),
    Zone.BOTTOM_RIGHT: ("in the lower right of the {}", "at the bottom right of the {}"),
    Zone.TOP_CENTRE: ("in the upper middle of the {}", "at the top centre of the {}"),
    Zone.BOTTOM_CENTRE: ("in the lower middle of the {}", "at the bottom centre of the {}"),
    Zone.CENTRE_LEFT: ("at the centre left of the {}", "halfway up on the left of the {}"),
    Zone.CENTRE_RIGHT: ("at the centre right of the {}", "halfway up on the right of the {}"),
    Zone.LEFT_EDGE: ("at the left edge of the {}", "on the far left of the {}"),
    Zone.RIGHT_EDGE: ("at the right edge of the {}", "on the far right of the {}"),
    Zone.TOP_EDGE: ("at the top edge of the {}", "at the very top of the {}"),
    Zone.BOTTOM_EDGE: ("at the bottom edge of the {}", "at the very bottom of the {}"),
}
_GROUNDS = {
    Ground.ROAD: ("on the road", "on the street"),
    Ground.CAR_PARK: ("in the car park", "in the parking lot"),
    Ground.CROSSWALK: ("on the crosswalk", "on the zebra crossing"),
    Ground.PAVEMENT: ("on the paved area",),
    Ground.GRASS: ("on the grass",),
    Ground.WATER: ("on the water", "in the water"),
}
_POINTS = {
    Zone.CENTRE: "centre",
    Zone.TOP_CENTRE: "middle of the top edge",
    Zone.BOTTOM_CENTRE: "middle of the bottom edge",
    Zone.CENTRE_LEFT: "middle of the left edge",
    Zone.CENTRE_RIGHT: "middle of the right edge",
}
_BESIDE = {
    None: ("next to", "beside", "close to"),
    Side.LEFT: ("just left of", "just to the left of", "immediately left of"),
    Side.RIGHT: ("just right of", "just to the right of", "immediately right of"),
    Side.TOP: ("just above", "directly above"),
    Side.BOTTOM: ("just below", "directly below"),
}
_EXTREMES = {
    Side.LEFT: ("leftmost",),
    Side.RIGHT: ("rightmost",),
    Side.TOP: ("topmost", "uppermost"),
    Side.BOTTOM: ("lowest", "bottommost"),
}
_NEAREST = ("nearest", "closest to")


@dataclass(frozen=True, slots=True)
class Wording:
    text: str
    target_span: Span  # The words that name the target, never a landmark.


def word(meaning: Meaning, nouns: Mapping[int, Noun]) -> Wording:
    head, rest = _Speaker(nouns, Random(meaning.variety)).phrase(meaning)
    return Wording(f"the {head}{rest}", (len("the "), len(f"the {head}")))


def named(noun: Noun, quality: Quality) -> str:
    """`parked car`, `SUV` or `car with a trailer`."""
    return word(Meaning((0, 0, 0, 0), 0, quality=quality), {0: noun}).text.removeprefix("the ")


def find_target(text: str, noun: Noun) -> Span | None:
    """Where a person's sentence first names this kind of object, if it does."""
    match = _naming(noun).search(text)
    return match.span() if match else None


@lru_cache(maxsize=4096)
def _naming(noun: Noun) -> re.Pattern[str]:
    forms = "|".join(re.escape(form) for form in (noun.plural, noun.singular, noun.head))
    return re.compile(rf"\b(?:{forms})\b", re.IGNORECASE)


@dataclass(frozen=True)
class _Speaker:
    nouns: Mapping[int, Noun]
    random: Random

    def phrase(self, meaning: Meaning, *, brief: bool = False) -> tuple[str, str]:
        """The words after `the` up to the noun, and all that follows them."""
        noun = self.nouns[meaning.category_id]
        before, after = self._order(meaning, brief=brief)
        quality, clauses = meaning.quality, []
        name = noun_of(quality.value) if quality and quality.placement is Placement.INSTEAD else noun
        words = (name.singular if meaning.count <= 1 else name.plural).split()
        if meaning.colour and noun.is_person:
            clothes = "dark clothes" if meaning.colour is Colour.DARK else meaning.colour
            clauses.append(f"{self.random.choice(('in', 'wearing', 'dressed in'))} {clothes}")
        elif meaning.colour:
            # English puts size before colour: the small white vehicle.
            words.insert(int(words[0] in _SIZE_WORDS and len(words) > 1), meaning.colour)
        if quality and quality.placement is Placement.BEFORE:
            words.insert(0, quality.value)
        elif quality and quality.placement is Placement.AFTER:
            clauses.append(quality.value)
        if meaning.ground:
            clauses.append(self.random.choice(_GROUNDS[meaning.ground]))
        if meaning.count > 1:
            stutters = name.plural.startswith("two-") and meaning.count == 2
            before = "pair of" if stutters else NUMBERS.get(meaning.count, "")

        match meaning.place:
            case InZone(zone):
                clauses.append(self._zone(zone, brief=brief or bool(after)))
            case Beside(landmark, side):
                after = f"{self.random.choice(_BESIDE[side])} {self._landmark(landmark.meaning)}"
            case Within(landmark):
                preposition = _UNDERFOOT.get(self.nouns[landmark.meaning.category_id].head, "on")
                after = f"{preposition} {self._landmark(landmark.meaning)}"
            case InGroup(size, zone):
                if meaning.count == 1:
                    clauses.append(f"in the group of {NUMBERS[size]}")
                else:
                    before = "pair of" if size == 2 else f"group of {before}"
                if zone:
                    clauses.append(self._zone(zone, brief=brief or bool(after)))

        rest = "".join(f" {clause}" for clause in clauses)
        if after:
            # After "in the car park", a bare "nearest the bus" would be said of the car park.
            has_place = meaning.ground or isinstance(meaning.place, InZone | InGroup)
            has_place = has_place or (quality is not None and quality.placement is Placement.AFTER)
            rest += f", {after}" if has_place else f" {after}"
        return " ".join(filter(None, [before, *words])), rest

    def _order(self, meaning: Meaning, *, brief: bool) -> tuple[str, str]:
        """As an adjective before the noun, or as a clause after it."""
        nearest = self.random.choice(_NEAREST)
        match meaning.order:
            case None:
                return "", ""
            case Furthest(side, rank) if rank > 1:
                ordinal = "second" if rank == 2 else "third"
                return (
                    (ordinal, f"from the {side}")
                    if not meaning.ground
                    else ("", f"{ordinal} from the {side}")
                )
            case Furthest(side):
                if brief or meaning.place or self.random.random() < 0.3:
                    return self.random.choice(_EXTREMES[side]), ""
                if side in {Side.LEFT, Side.RIGHT} and self.random.random() < 0.5:
                    return "", f"furthest to the {side} in the {self.random.choice(_PICTURE)}"
                return "", f"{nearest} the {side} edge of the {self.random.choice(_PICTURE)}"
            case NearestPoint(zone, rank):
                nearest = nearest if rank == 1 else "second closest to"
                point = _POINTS.get(zone, f"{zone.replace('_', ' ')} corner")
                is_clear = brief or point.endswith("edge")
                return "", f"{nearest} the {point}" + (
                    "" if is_clear else f" of the {self.random.choice(_PICTURE)}"
                )
            case NearestLandmark(landmark, Side() as side):
                direction = {Side.TOP: "above", Side.BOTTOM: "below"}.get(side, f"to the {side} of")
                adjective = self.random.choice(("nearest", "first", "closest"))
                return adjective, f"{direction} {self._landmark(landmark.meaning)}"
            case NearestLandmark(landmark):
                return "", f"{nearest} {self._landmark(landmark.meaning)}"
            case BySize(largest):
                return self.random.choice(("largest", "biggest")) if largest else "smallest", ""

    def _zone(self, zone: Zone, *, brief: bool) -> str:
        phrase = self.random.choice(_ZONES[zone])
        if brief:
            return phrase.removesuffix(" of the {}")
        return phrase.format(self.random.choice(_PICTURE))

    def _landmark(self, meaning: Meaning) -> str:
        return "the " + "".join(self.phrase(meaning, brief=True))


def colours_for(noun: Noun) -> list[Colour]:
    """None where the name has a colour of its own, as `red deer` does."""
    if {*noun.singular.casefold().split()} & {*Colour, "black", "grey", "gray", "silver", "brown", "orange"}:
        return []
    return [
        colour for colour in Colour if noun.head not in _OPENWORK or colour not in {Colour.WHITE, Colour.DARK}
    ]


def takes_ground(noun: Noun) -> bool:
    """False where it would say nothing, as in `the ship on the water`, or nonsense."""
    return noun.head not in _OWN_GROUND


def is_underfoot(noun: Noun) -> bool:
    return noun.head in _UNDERFOOT


def takes_size(noun: Noun) -> bool:
    """False where `largest` would read badly, as in `the largest small vehicle`."""
    return not noun.is_person and noun.singular.split()[0] not in _SIZE_WORDS
