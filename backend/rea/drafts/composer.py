"""The composer at work on one sheet: on the whole image, or on one window of an orthomosaic."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from uuid import UUID

from rea.annotations.sheet import Sheet
from rea.annotations.tables import Expression, Presence, Region, Source
from rea.drafts import writing
from rea.language import strain
from rea.language.absence import absences
from rea.language.compose import Draft, choose, wordings
from rea.language.meaning import Beside, Meaning, Within
from rea.language.scene import Scene
from rea.language.search import Candidate, search
from rea.language.windows import Window
from rea.terms import Origin


@dataclass(frozen=True, slots=True)
class Plan:
    """What the composer would do in one window, or where that is None, on the whole image."""

    window: Window | None
    drafts: Sequence[Draft]
    for_people: Collection[UUID]  # The regions that it leaves to be written.
    betters: Sequence[tuple[UUID, Draft]] = ()  # To take the place of the drafts with these ids.
    fixes: Sequence[tuple[UUID, Draft | None]] = ()  # To be offered for people's refuted sentences.


def source_of(draft: Draft, window: Window | None) -> Source:
    """The search sees a window as if it were the whole image. What is stored says where that was."""
    meaning = replace(draft.meaning, window=window.bounds) if window else draft.meaning
    return Source(draft.wording.text, draft.wording.target_span, meaning, draft.risk)


@dataclass
class Composer:
    sheet: Sheet
    window: Window | None
    scene: Scene  # As seen in the window.
    outdated: Collection[Expression]

    def plan(self) -> Plan:
        sheet, regions = self.sheet, self._regions
        if sheet.is_written:
            return Plan(self.window, [], writing.to_write(regions, self._sentences, self._obscure))
        taken = taken_by(sheet, self._sentences)
        drawn = {region.id for region in regions if region.origin == Origin.PERSON}
        wants_absence = sheet.image.is_complete and frozenset() not in taken
        absent = absences(self.scene, sheet.vocabulary, self._candidates)[:1] if wants_absence else []
        taken += [frozenset()] * len(absent)
        drafts = choose(self._candidates, sheet.vocabulary, taken=taken, wanted=drawn) + absent

        plain = [found for found in self._candidates if found.strain <= strain.MOST]
        described = {*found.target_ids for found in plain if len(found.targets) == 1}
        described |= {*draft.target_ids for draft in drafts if len(draft.target_ids) == 1}
        fixes = [
            (row.id, self._best_for(row, self._candidates))
            for row in self._sentences
            if row.stands and row.meaning and row.flag and row.flag.is_refuted and not row.is_draft
        ]
        for_people = writing.too_hard(regions, self._sentences, described, self._obscure)
        return Plan(self.window, drafts, for_people, self._betters(plain), fixes)

    def _betters(self, plain: Sequence[Candidate]) -> list[tuple[UUID, Draft]]:
        """A referee who sets an attribute, or boxes a landmark, expects the drafts to make use of it."""
        told = [found for found in plain if self._tells(found.meaning)]
        done = {(*row.target_ids,) for row in self._sentences if row.meaning and self._tells(row.meaning)}
        betters = []
        for row in self._sentences if told else ():
            is_open = row.stands and row.is_draft and row.meaning and (*row.target_ids,) not in done
            if is_open and (better := self._best_for(row, told)):
                betters.append((row.id, better))
                done.add((*row.target_ids,))
        return betters

    def _tells(self, meaning: Meaning) -> bool:
        """Whether it names an attribute, or scenery that its target stands on or by."""
        match meaning.place:
            case Beside(landmark) | Within(landmark):
                if landmark.meaning.category_id not in self.sheet.vocabulary.targets:
                    return True
        return meaning.quality is not None

    def _best_for(self, row: Expression, candidates: Sequence[Candidate]) -> Draft | None:
        return next(iter(wordings(candidates, self.sheet.vocabulary, row.target_ids)), None)

    @cached_property
    def _candidates(self) -> list[Candidate]:
        return search(self.scene, self.sheet.vocabulary.nouns)

    @cached_property
    def _obscure(self) -> set[UUID]:
        """Tiny, hidden or cut off. A writer would find little to say of these."""
        things = self.scene.things
        efforts = zip(things, strain.to_see(self.scene) if things else (), strict=True)
        return {thing.id for thing, effort in efforts if thing.id and effort > strain.MOST / 2}

    @cached_property
    def _regions(self) -> list[Region]:
        """Those that can be targets."""
        sheet, window = self.sheet, self.window
        seen = (sheet.regions[thing.id] for thing in self.scene.things if thing.id and not thing.is_area)
        return [
            r
            for r in seen
            if r.category_id in sheet.vocabulary.targets and (not window or window.holds(r.box))
        ]

    @cached_property
    def _sentences(self) -> list[Expression]:
        return sentences_in(self.sheet, self.window, self.outdated)


def sentences_in(sheet: Sheet, window: Window | None, outdated: Collection[Expression]) -> list[Expression]:
    """Those that have had their say: rejected ones too, and drafts that a person has removed."""

    def counts(row: Expression) -> bool:
        is_removed_draft = row.presence == Presence.REMOVED and row.origin == Origin.MODEL
        return row not in outdated and (row.presence == Presence.LIVE or is_removed_draft)

    return [
        row
        for row in sheet.expressions.values()
        if (window is None or (row.window is not None and window.holds(row.window.box))) and counts(row)
    ]


def taken_by(sheet: Sheet, sentences: Sequence[Expression]) -> list[frozenset[UUID]]:
    return [frozenset(map(sheet.keeper_of, row.target_ids)) for row in sentences]
