"""What a model's sentence must keep to before anyone reads it."""

import re

from rea.language.claims import read_claim
from rea.language.vocabulary import Term, Vocabulary
from rea.language.wording import find_target

_WORDS = range(3, 31)
_PLAIN = re.compile(r"(?:the|an?|two|three|four|five|both) [a-z ,'-]+")
_MARKS = re.compile(
    r"\b(?:mark(?:ed|er|ers)?|number(?:ed)?|label(?:l?ed)?|tag(?:ged)?|highlighted|outlined?|boxed|framed"
    r"|circled|crop(?:ped)?|close-up|annotated|indicated|shown|target|candidate|rectangle"
    r"|(?:the|a|bounding|white|black|red) (?:box|brackets?)(?! (?:thing|truck|van|lorry|junction))"
    r"|(?:white|black|red) frame)\b"
)
_PRIVATE = re.compile(r"\b(?:plates?|licen[cs]e|registration|named|called|identified|known as|resembl\w+)\b")


def tidy(text: str) -> str:
    """As composed sentences are written: one line, with no capital and no full stop."""
    line = " ".join(text.split()).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").strip('". ')
    return line[:1].lower() + line[1:]


def breach(text: str, target: Term, vocabulary: Vocabulary) -> str | None:
    """What is wrong with it, in words for the model that wrote it."""
    if len(text.split()) not in _WORDS or len(text) > 300:
        return "It must be about a dozen words."
    # Categories may be called anything. Elsewhere a digit, capital or symbol is a plate, a name or markup.
    forms = {form for noun in vocabulary.nouns.values() for form in (noun.singular, noun.plural)}
    names = "|".join(map(re.escape, sorted({*forms, "SUV", "T-shirt"}, key=len, reverse=True)))
    rest = re.sub(rf"(?<!\w)(?:{names})(?!\w)", "thing", text)
    if not _PLAIN.fullmatch(rest) or _PRIVATE.search(rest):
        return "It must start with 'the', in plain lower-case words, with no digits, names or number plates."
    if _MARKS.search(rest):
        return "It must not mention the marks, numbers or crops."
    claim = read_claim(text, vocabulary)
    if not (claim.fits(target) if claim else find_target(text, target.noun)):
        return f"It must call the object a {target.noun.singular}."
    return None
