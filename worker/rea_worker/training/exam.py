"""Puts models to a snapshot's held-out images."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from time import monotonic

from rea.geometry.box import Box
from rea.language.colour import Pixels
from rea.language.vocabulary import Vocabulary
from rea.training.examples import Example, Snapshot
from rea.training.scores import Locating, Scores
from rea_worker.models.interfaces import Found, Grounder, Models, Prompter
from rea_worker.pipeline.propose import Brief, find_objects, outlined
from rea_worker.training import metrics
from rea_worker.training.lessons import lessons

type Answers = Mapping[int, Sequence[Found]]  # All that a prompter finds, by image id.

_FEWEST_COMPARED = 8  # Images
_FEWEST_ACCEPTED = 50  # Pairs. With fewer, composed sentences are asked too.


@dataclass(frozen=True)
class Exam:
    snapshot: Snapshot
    read: Callable[[Example], Pixels]
    report: Callable[[str], None]
    is_oriented: bool

    def answers(self, prompter: Prompter) -> Answers:
        checkpoint = partial(self.report, "Choosing thresholds")
        return {e.image_id: prompter.find(self.read(e), checkpoint) for e in self.snapshot.val}

    def thresholds(self, answers: Answers, *, are_turned: bool) -> dict[int, float]:
        outcomes = [
            *metrics.match(example, answers[example.image_id], is_oriented=self.is_oriented and are_turned)
            for example in self._examples
        ]
        return metrics.choose_thresholds(outcomes, self.snapshot.categories)

    def drafts(
        self,
        models: Models,
        name: str,
        answers: Answers = frozendict(),
        *,
        images: int | None = None,
        seconds: float = inf,
    ) -> tuple[Scores, int]:
        """With the number of images that it got through. The stock models may be too slow for them all."""
        examples, findings, started = self._examples[:images], list[metrics.Findings](), monotonic()
        for number, example in enumerate(examples, 1):
            if number > _FEWEST_COMPARED and monotonic() - started > seconds:
                break
            checkpoint = partial(self.report, f"Scoring {name}: image {number} of {len(examples)}")
            answer = answers.get(example.image_id)
            findings.append((example, self.found(example, models, checkpoint, answer)))
        return metrics.score(findings, is_oriented=self.is_oriented), len(findings)

    def found(
        self,
        example: Example,
        models: Models,
        checkpoint: Callable[[], None],
        answer: Sequence[Found] | None = None,
    ) -> list[Found]:
        """What a referee would be shown, and the fainter boxes too, which count towards average precision."""
        brief = Brief(
            Vocabulary(self.snapshot.terms), example.complete, bool(example.is_top_down), self.is_oriented
        )
        guesses = find_objects(pixels := self.read(example), brief, models, checkpoint, answer)
        unturned = [guess for guess in guesses if brief.may_turn and guess.is_shown and not guess.is_turned]
        turned = dict(zip(unturned, outlined(pixels, unturned, brief, models), strict=True))
        return [
            Found(g.category_id, turned.get(g, g).box, g.score, g.is_shown) for g in guesses if g.category_id
        ]

    def locating(self, models: Sequence[Grounder]) -> list[Locating]:
        vocabulary = Vocabulary(self.snapshot.terms)
        checkpoint = partial(self.report, "Scoring on held-out sentences")
        are_composed = sum(len(example.pairs) for example in self.snapshot.val) < _FEWEST_ACCEPTED
        answers: list[list[tuple[Box, Box | None]]] = [[] for _ in models]
        for example in self.snapshot.val:
            for pixels, lesson in lessons(example, self.read(example), vocabulary):
                pairs = [*lesson.pairs, *(lesson.drafted() if are_composed else ())]
                for model, own in zip(models if pairs else (), answers, strict=False):
                    found = model.encode(pixels, checkpoint)([pair.text for pair in pairs])
                    own += [
                        (pair.box, best[0].box if best else None)
                        for pair, best in zip(pairs, found, strict=True)
                    ]
        return [metrics.locating(own).model_copy(update={"are_composed": are_composed}) for own in answers]

    @property
    def _examples(self) -> list[Example]:
        return [replace(e, complete=e.complete & self.snapshot.categories.keys()) for e in self.snapshot.val]
