"""Planted faults: how many are flagged with no endpoint, by kind, and how many clean pairs are.

It reads the installation's drafts, which should have been composed on true boxes, and changes nothing.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random
from uuid import UUID, uuid7

import typer
from sqlalchemy import select

from rea.annotations.flags import recheck
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Expression, Look, Paint, Presence, Region, Source
from rea.geometry.box import Box
from rea.images import pixels
from rea.installation import Installation
from rea.language.claims import read_claim
from rea.language.colour import Colourimeter, Pixels
from rea.language.meaning import Colour
from rea.terms import Origin, Status
from rea_worker.models.interfaces import Namer
from rea_worker.models.stock import StockModels
from rea_worker.pipeline import look
from rea_worker.pipeline.windows import view_of


class Plot:
    """One pair on a sheet of its own. A fault gives the sentence to judge, or None where it has no hold."""

    def __init__(self, sheet: Sheet, pair_id: UUID, picture: Pixels, namer: Namer, random: Random) -> None:
        self.sheet, self.picture, self.namer, self.random = sheet, picture, namer, random
        self.pair = sheet.expressions[pair_id]
        self.target = sheet.targets_of(self.pair)[0]
        self.claim = read_claim(self.pair.text, sheet.vocabulary)
        others = sorted(sheet.vocabulary.targets - {self.target.category_id})
        self.other_category = random.choice(others)

    def clean_composed(self) -> Expression:
        return self.pair

    def clean_typed(self) -> Expression:
        return self._typed(self.pair.text)

    def clean_with_a_draft_box(self) -> Expression:
        self._as_draft()
        return self.pair

    def wrong_colour_word(self) -> Expression | None:
        if not self.claim or not self.claim.colour:
            return None
        wrong = self.random.choice([colour for colour in Colour if colour != self.claim.colour])
        return self._typed(self.claim.with_colour(wrong))

    def wrong_category_word(self) -> Expression | None:
        return (
            None
            if self.claim is None
            else self._typed(self.claim.with_noun(self.sheet.vocabulary.nouns[self.other_category]))
        )

    def box_relabelled(self) -> Expression:
        self.target.category_id = self.other_category
        return self.pair

    def box_and_word_both_wrong(self) -> Expression | None:
        """As when the detector errs. Only the pixels can show it."""
        self.target.category_id = self.other_category
        self._as_draft()
        if typed := self.wrong_category_word():
            typed.status = Status.PROPOSED  # Else it would be flagged for its unaccepted target.
        return typed

    def twin_added(self) -> Expression:
        """Alongside the target, on a side drawn at random. Some sentences rightly survive that."""
        box, (x, y) = self.target.box, self.random.choice(((1, 0), (-1, 0), (0, 1), (0, -1)))
        self._copy(replace(box, cx=box.cx + 1.1 * x * box.w, cy=box.cy + 1.1 * y * box.h))
        return self.pair

    def twin_added_to_typed(self) -> Expression:
        self.twin_added()
        return self.clean_typed()

    def duplicate_box(self) -> Expression:
        box, (x, y, w) = self.target.box, (self.random.uniform(-0.05, 0.05) for _ in range(3))
        self._copy(Box(box.cx + x * box.w, box.cy + y * box.h, box.w * (1 + w), box.h))
        return self.clean_typed()

    def duplicate_sentence(self) -> Expression:
        text = self.pair.text.replace("nearest the", "closest to the").replace("picture", "image")
        self.pair.status, self.pair.touched = Status.ACCEPTED, True
        return self._typed(f"{text.capitalize()}.", in_its_place=False)

    def _typed(self, text: str, *, in_its_place: bool = True) -> Expression:
        if in_its_place:
            self.pair.presence = Presence.REPLACED
        typed = Expression(id=uuid7(), text=text, target_ids=self.pair.target_ids, source=Source(text))
        typed.status, typed.origin, typed.touched = Status.ACCEPTED, Origin.PERSON, True
        self.sheet.add(typed)
        claim, target = read_claim(text, self.sheet.vocabulary), self.target
        if claim and claim.colour and target.colours and not target.look:
            noun = self.sheet.vocabulary.nouns[target.category_id]
            target.last_look = Look(
                target.box, {}, look.colours(view_of(self.picture), target.box, noun, self.namer)
            )
        return typed

    def _as_draft(self) -> None:
        [chances] = look.kinds(view_of(self.picture), [self.target.box], self.sheet.vocabulary, self.namer)
        self.target.status, self.target.last_look = Status.PROPOSED, Look(self.target.box, chances, {})

    def _copy(self, box: Box) -> None:
        paint = Paint(box, self.target.colours or Colourimeter(self.picture).measure(box))
        copy = Region(box=box, source_box=box, category_id=self.target.category_id, paint=paint)
        copy.status, copy.origin = Status.ACCEPTED, Origin.PERSON
        self.sheet.add(copy)


KINDS: list[Callable[[Plot], Expression | None]] = [
    *(Plot.clean_composed, Plot.clean_typed, Plot.clean_with_a_draft_box),
    *(Plot.wrong_colour_word, Plot.wrong_category_word, Plot.box_relabelled, Plot.box_and_word_both_wrong),
    *(Plot.twin_added, Plot.twin_added_to_typed, Plot.duplicate_box, Plot.duplicate_sentence),
]


def outcomes(installation: Installation, count: int, random: Random) -> Iterator[tuple[str, bool]]:
    namer = StockModels(installation.settings).namer
    with installation.db.read() as session:
        drafts = select(Expression.id, Expression.image_id).where(Expression.presence == Presence.LIVE)
        pairs = random.sample(session.execute(drafts.order_by(Expression.id)).all(), count)
    for pair_id, image_id in pairs:
        picture = None
        for kind in KINDS:
            with installation.db.read() as session, session.no_autoflush:
                sheet = Sheet.load(session, image_id)
                if picture is None:
                    picture = pixels.read(installation.storage.original(sheet.image.sha256))
                if judged := kind(Plot(sheet, pair_id, picture, namer, random)):
                    recheck(sheet)
                    yield kind.__name__, judged.flag is not None


def main(count: int = 200, seed: int = 0) -> None:
    with Installation.open() as installation:
        tally = Counter(outcomes(installation, count, Random(seed)))
    for name in (kind.__name__ for kind in KINDS):
        flagged, planted = tally[name, True], tally[name, True] + tally[name, False]
        print(f"{name.replace('_', ' ')}: {flagged} of {planted} flagged, {flagged / max(planted, 1):.1%}")


if __name__ == "__main__":
    typer.run(main)
