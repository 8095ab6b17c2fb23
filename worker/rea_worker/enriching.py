"""Takes one drafted image through the endpoint's steps, storing each as it finishes."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import batched, zip_longest
from uuid import UUID

from rea.annotations.sheet import Sheet
from rea.annotations.tables import Expression, Source
from rea.drafts import regions, sentences, written
from rea.endpoint import offers
from rea.endpoint.question import Ask, CallFailed
from rea.endpoint.schemas import Prompts, TrialResult, TrialSentence
from rea.geometry.overlap import bounds_of
from rea.images.expansion import Expansion
from rea.images.redaction import redacted
from rea.language.colour import Pixels
from rea.language.compose import PAIRS_PER_IMAGE
from rea.language.windows import Cropper, Window, window_around
from rea.text import digest
from rea_worker.models.interfaces import Models
from rea_worker.workpiece import Workpiece
lazy from rea_worker.pipeline import v2t
lazy from rea_worker.pipeline.blind import Pair
lazy from rea_worker.pipeline.hints import follow_hints
lazy from rea_worker.pipeline.marp import Setting, Subject
lazy from rea_worker.pipeline.referee import Findings, referee

type Wanted = dict[UUID, str | None]  # Regions to describe, with their composed sentences.

_READ_AT_ONCE = 24
_ONE_AT_A_TIME = threading.Lock()  # Calls overlap, but the local models take every core as it is.


@dataclass(frozen=True)
class Voice:
    """An endpoint, and what one project tells it."""

    ask: Ask
    model: str
    prompts: Prompts
    prompt_version: int
    corrections: Sequence[tuple[str, str]]

    @cached_property
    def author(self) -> written.Author:
        recipe = digest(self.model, self.prompts.describe, self.prompts.check, self.prompts.guidelines)
        return written.Author(self.model, self.prompt_version, recipe)

    @cached_property
    def expansion_recipe(self) -> str:
        prompts = self.prompts
        return digest(self.model, prompts.scene, prompts.objects, prompts.details, prompts.guidelines)


@dataclass
class Enrichment:
    piece: Workpiece
    voice: Voice
    models: Models
    failures: list[str] = field(default_factory=list)  # Of single calls. The steps go on without them.

    def run(self) -> None:
        self._expand()
        self._follow_hints()
        self.referee(describing=True)

    def is_finished(self, sheet: Sheet) -> bool:
        """False where the sheet has changed meanwhile in a way that calls for more."""
        return self._hints_key(sheet) in sheet.image.attempts and not (
            written.to_describe(sheet, self.voice.author) or written.to_read(sheet, self.voice.model)
        )

    def referee(self, *, describing: bool) -> None:
        seen = self.piece.sheet()
        wanted = written.to_describe(seen, self.voice.author) if describing else {}
        for window, some, rows in _turns(seen, wanted, written.to_read(seen, self.voice.model)):
            findings = self._consult(seen, window, some, rows, [] if window else _texts(seen))
            texts = {
                key: None if attempt.objection else attempt.text
                for key, attempt in zip(some, findings.written, strict=True)
                if attempt
            }
            with self.piece.changing() as sheet:
                self._store_readings(sheet, seen, rows, findings)
                written.store(sheet, seen, self.voice.author, texts)
            sentences.describe(self.piece.task, self.piece.image_id)  # In place of drafts that have failed.

    def trial(self) -> TrialResult:
        """What these prompts would make of the image. It stores nothing."""
        seen, voice = self.piece.sheet(), self.voice
        texts, entities = v2t.expand(self._outgoing(seen), voice.prompts, seen.vocabulary, voice.ask)
        wanted = written.to_describe(seen, written.Author(voice.model, 0, "trial"))
        for expression in seen.standing_expressions:  # So that an image that has been judged will do too.
            if len(expression.target_ids) == 1 and seen.targets_of(expression):
                wanted.setdefault(expression.target_ids[0], expression.text if expression.meaning else None)
        window, wanted, _ = next(_turns(seen, wanted, ()), (None, dict[UUID, str | None](), ()))
        findings = self._consult(seen, window, wanted, (), list(texts.values()))
        if self.failures and not any(findings.written):
            raise CallFailed(self.failures[0])
        return TrialResult(
            texts=texts,
            entities=sorted({entity.name for entity in entities}),
            sentences=[
                TrialSentence(text=a.text, facts=facts, box=seen.regions[key].box, objection=a.objection)
                for (key, facts), a in zip(wanted.items(), findings.written, strict=True)
                if a
            ],
        )

    def _outgoing(self, sheet: Sheet) -> Pixels:
        """The only pixels that the endpoint may be shown."""
        return redacted(self.piece.pixels, sheet.image.redactions)

    def _expand(self) -> None:
        sheet, voice = self.piece.sheet(), self.voice
        if sheet.image.expansion and sheet.image.expansion.recipe == voice.expansion_recipe:
            return
        try:
            texts, entities = v2t.expand(self._outgoing(sheet), voice.prompts, sheet.vocabulary, voice.ask)
        except CallFailed as failure:
            self.failures.append(str(failure))
            return
        with self.piece.changing() as sheet:
            sheet.image.expansion = Expansion(
                texts, entities, voice.model, voice.prompt_version, voice.expansion_recipe
            )
            offers.note(sheet.session, sheet.image.id, entities)

    def _follow_hints(self) -> None:
        seen = self.piece.sheet()
        expansion, key = seen.image.expansion, self._hints_key(seen)
        if expansion is None or key in seen.image.attempts:
            return
        made_by = f"{expansion.model}, prompts version {expansion.prompt_version}"
        with _ONE_AT_A_TIME:
            brief = self.piece.brief(seen)
            found = follow_hints(
                self.piece.pixels, expansion.entities, seen.scene(), brief, self.models, made_by
            )
        with self.piece.changing() as sheet:
            regions.add(sheet, found)
            sheet.image.attempts = [*sheet.image.attempts, key]
        if found:
            sentences.describe(self.piece.task, self.piece.image_id)

    def _hints_key(self, sheet: Sheet) -> str:
        image = sheet.image
        return digest(
            image.expansion and image.expansion.recipe, image.proposed_with, list(sheet.vocabulary.terms)
        )

    def _consult(
        self,
        seen: Sheet,
        window: Window | None,
        wanted: Wanted,
        rows: Sequence[Expression],
        texts: Sequence[str],
    ) -> Findings:
        scene, pixels, voice = seen.scene(), self._outgoing(seen), self.voice
        if window:
            scene = Cropper(scene)(window.bounds)
            pixels = pixels[window.top : window.bottom, window.left : window.right]
        things = {thing.id: thing for thing in scene.things}
        findings = referee(
            Setting(pixels, scene, seen.vocabulary, voice.prompts, texts, voice.corrections),
            [Subject(things[key], facts) for key, facts in wanted.items()],
            [Pair(row.text, [things[key] for key in row.target_ids]) for row in rows],
            voice.ask,
        )
        self.failures += findings.failures
        return findings

    def _store_readings(
        self, sheet: Sheet, seen: Sheet, rows: Sequence[Expression], findings: Findings
    ) -> None:
        """They flag and suggest. No text and no status changes here."""
        for place, (row, picked) in enumerate(zip(rows, findings.readings or (), strict=False)):
            if (expression := sheet.expressions.get(row.id)) and expression.text == row.text:
                ids = None if picked is None else [thing.id if thing else None for thing in picked]
                expression.reading = written.reading_of(seen, row, self.voice.model, ids)
                fix = findings.fixes.get(place)
                sentences.suggest(expression, Source(fix) if fix else None)


def _turns(
    sheet: Sheet, wanted: Wanted, unread: Sequence[Expression]
) -> Iterator[tuple[Window | None, Wanted, Sequence[Expression]]]:
    """As much as one call takes. Of an orthomosaic, a call sees only its sentences' window."""
    homes = {row.target_ids[0]: row.window for row in sheet.standing_expressions if len(row.target_ids) == 1}
    subjects, rows = defaultdict(list), defaultdict(list)
    for key, facts in wanted.items():
        subjects[_window(sheet, homes.get(key), [key])].append((key, facts))
    for row in unread:
        rows[_window(sheet, row.window, row.target_ids)].append(row)
    for window in {**subjects, **rows}:
        to_write = batched(subjects[window], PAIRS_PER_IMAGE, strict=False)
        to_read = batched(rows[window], _READ_AT_ONCE, strict=False)
        for some, others in zip_longest(to_write, to_read, fillvalue=()):
            yield window, dict(some), others


def _window(sheet: Sheet, own: Window | None, target_ids: Sequence[UUID]) -> Window | None:
    """A sentence's own, unless a target has since been moved out of it."""
    size, boxes = (sheet.image.width, sheet.image.height), [sheet.regions[key].box for key in target_ids]
    shown = bounds_of(boxes).clip(0, size * 2)
    if own and (shown[:, :2] >= own.bounds[:2]).all() and (shown[:, 2:] <= own.bounds[2:]).all():
        return own
    return window_around(boxes, *size)


def _texts(sheet: Sheet) -> list[str]:
    return [sheet.image.scene_text, sheet.image.objects_text, sheet.image.details_text]
