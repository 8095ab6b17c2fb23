"""Turns a category's name, however it is spelt, into English, and knows what common names stand for."""

import re
from dataclasses import dataclass

from pluralizer import Pluralizer

_english = Pluralizer()

_KEEPS_HYPHEN = re.compile(r"(two|three|four|semi|pick|mini|multi|non|\w)-", re.IGNORECASE)
_PREPOSITION = re.compile(r" (?=(?:of|with|on|in|for|under) )")
# Names that are no count noun as they stand: "the vegetation" cannot be one of three.
_MASS = {
    **dict.fromkeys(("vegetation", "grass", "water", "sand", "snow", "ice", "soil", "farmland"), "patch"),
    **dict.fromkeys(("debris", "litter", "rubbish", "trash", "garbage", "equipment", "machinery"), "piece"),
    **dict.fromkeys(("damage", "smoke", "erosion", "flooding"), "area"),
    "rubble": "pile",
}
_SPOKEN = {"motor": "motorbike", "other": "object", "others": "object", "cattle": "cow"}

_PEOPLE = frozenset(
    {
        "person",
        "pedestrian",
        "human",
        "man",
        "woman",
        "child",
        "walker",
        "worker",
        "swimmer",
        "cyclist",
        "rider",
    }
)

# What detectors trained on COCO call the things that aerial data sets name otherwise.
_DETECTOR_LABELS = {
    **dict.fromkeys(_PEOPLE, ("person",)),
    **dict.fromkeys(("two-wheeler", "bike"), ("bicycle", "motorcycle")),
    **dict.fromkeys(("motorbike", "scooter", "moped"), ("motorcycle",)),
    **dict.fromkeys(("automobile", "sedan", "small vehicle"), ("car",)),
    **dict.fromkeys(("large vehicle", "heavy vehicle"), ("truck", "bus")),
    **dict.fromkeys(("ship", "vessel"), ("boat",)),
    **dict.fromkeys(("plane", "aircraft", "aeroplane"), ("airplane",)),
    "vehicle": ("car", "truck", "bus"),
    "lorry": ("truck",),
    "coach": ("bus",),
}
# Within each set, one is easily taken for another from the air.
_LOOK_ALIKES = (
    frozenset({"car", "van", "suv", "taxi", "pickup", "pick-up", "minivan"}),
    frozenset({"van", "truck", "pickup", "pick-up"}),
    frozenset({"truck", "bus", "trailer"}),
    frozenset({"van", "minibus"}),
    frozenset({"bicycle", "motorcycle", "tricycle", "three-wheeler"}),
)


@dataclass(frozen=True, slots=True)
class Noun:
    singular: str
    plural: str

    @property
    def head(self) -> str:
        """The word that says what it is: `tank`, of `storage tank with a ladder`."""
        return _PREPOSITION.split(self.singular)[0].split()[-1].casefold()

    @property
    def is_person(self) -> bool:
        return self.head in _PEOPLE


def noun_of(name: str) -> Noun:
    """`Storage_Tanks` gives `storage tank`, `OtherVehicle` gives `other vehicle`, and `SUV` stays."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name)
    words = [*(word.split("-") if not _KEEPS_HYPHEN.match(word) else [word]) for word in spaced.split()]
    phrase = " ".join(_in_running_text(word) for word in words if word) or name
    if unit := _MASS.get(phrase):
        return Noun(f"{unit} of {phrase}", f"{_english.plural(unit)} of {phrase}")
    front, *back = _PREPOSITION.split(_SPOKEN.get(phrase, phrase), maxsplit=1)
    *modifiers, head = front.split()
    if re.fullmatch(r"[A-Z\d-]+s?", head):
        forms = head.removesuffix("s"), head.removesuffix("s") + "s"
    elif head.isascii():
        forms = _english.singular(head) or head, _english.plural(head)
    else:
        forms = head, head
    return Noun(*(" ".join([*modifiers, form, *back]) for form in forms))


def _in_running_text(word: str) -> str:
    """Lower case, but for abbreviations: `CAR` and `BUS` are words, `SUV` and `F-16` are not."""
    letters = word.removesuffix("s")
    is_known = any(letters.lower() in group for group in (*_LOOK_ALIKES, _DETECTOR_LABELS, {"boat", "tree"}))
    is_abbreviation = letters.isupper() and len(letters) <= 4 and (letters == "SUV" or not is_known)
    return word if is_abbreviation else word.lower()


def suggest_labels(noun: Noun) -> list[str]:
    """The stock detector's labels for a noun. One that the detector lacks simply never fires."""
    return list(_DETECTOR_LABELS.get(noun.singular, [noun.singular.casefold()]))


def look_alike(first: frozenset[str], second: frozenset[str]) -> bool:
    """Whether two categories, each given by its head word and labels, are easily confused."""
    return bool(first & second) or any(first & group and second & group for group in _LOOK_ALIKES)
