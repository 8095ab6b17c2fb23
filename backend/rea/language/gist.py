"""When two sentences say the same.

Embeddings put "left of the bus" and "right of the bus" side by side. So words are compared instead, in their
order, once synonyms are made one and the words that say nothing are gone.
"""

import re
from functools import lru_cache

from rea.text import fold

_SYNONYMS = {
    "car park|parking lot|parking area": "parking",
    "zebra crossing|pedestrian crossing": "crosswalk",
    "next to|close to|near to|alongside|adjacent to|near": "beside",
    "closest": "nearest",
    "upper": "top",
    "lower": "bottom",
    "uppermost": "topmost",
    "lowest": "bottommost",
    "middle|center": "centre",
    "street": "road",
    "biggest": "largest",
    "gray": "grey",
    "automobile": "car",
    "lorry": "truck",
    "motorbike": "motorcycle",
}
_ONE_WORD = {phrase: word for phrases, word in _SYNONYMS.items() for phrase in phrases.split("|")}
_SYNONYM = re.compile(rf"\b(?:{'|'.join(_SYNONYMS)})\b")
_FILLER = re.compile(
    r"\b(?:(?:of|in) the (?:image|picture|frame|scene|photo)|(?:that|which) (?:is|are)|dressed in|wearing"
    r"|the|an?|just|directly|immediately|located|situated|positioned|colou?red|side|half|to|of|on|in|at)\b"
)


@lru_cache(maxsize=8192)
def gist(text: str) -> str:
    plain = " ".join(re.findall(r"\w+", fold(text)))
    return " ".join(_FILLER.sub("", _SYNONYM.sub(lambda match: _ONE_WORD[match[0]], plain)).split()) or text
