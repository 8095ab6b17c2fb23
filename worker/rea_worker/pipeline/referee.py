"""Writes, checks blind, and gives what fails one more try: at most four calls, however many the sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rea.endpoint.question import Ask, CallFailed
from rea.language.claims import read_claim, truer_colour
from rea.language.manners import breach
from rea.language.scene import Thing
from rea_worker.pipeline.blind import Pair, Picked, read_blind
from rea_worker.pipeline.marp import Setting, Subject, describe


@dataclass(frozen=True, slots=True)
class Attempt:
    text: str
    objection: str | None  # None where it has passed every check.
    rival: Thing | None = None
    is_final: bool = False  # Another sentence would fare no better.


@dataclass
class Findings:
    """Each is None, or missing, where its call failed."""

    written: list[Attempt | None]  # For each subject.
    readings: list[Picked] | None = None  # For each given pair.
    # Words that pass, by the place of a pair that failed.
    fixes: dict[int, str] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)


def referee(setting: Setting, subjects: Sequence[Subject], given: Sequence[Pair], ask: Ask) -> Findings:
    """`given` are sentences that are there already, and are only read."""
    findings = _round(setting, subjects, given, ask)
    again = {
        place: Subject(subjects[place].target, subjects[place].facts, a.text, a.objection, a.rival)
        for place, a in enumerate(findings.written)
        if a and a.objection and not a.is_final
    }
    mended = {
        place: Subject(
            pair.targets[0], None, pair.text, f"{a.objection} Change as few words as you can.", a.rival
        )
        for place, (pair, picked) in enumerate(zip(given, findings.readings or (), strict=False))
        if len(pair.targets) == 1 and (a := _judged(pair, picked)).objection and not a.is_final
    }
    second = _round(setting, [*again.values(), *mended.values()], (), ask)
    for place, attempt in zip(again, second.written, strict=False):
        findings.written[place] = attempt
    for place, attempt in zip(mended, second.written[len(again) :], strict=True):
        if attempt and not attempt.objection and attempt.text != given[place].text:
            findings.fixes[place] = attempt.text
    findings.failures += second.failures
    return findings


def _round(setting: Setting, subjects: Sequence[Subject], given: Sequence[Pair], ask: Ask) -> Findings:
    findings, fresh = Findings([None] * len(subjects)), {}
    try:
        for place, text in enumerate(describe(setting, subjects, ask) if subjects else ()):
            if objection := _breach(setting, text or "", subjects[place].target):
                findings.written[place] = Attempt(text or "", objection)
            else:
                fresh[place] = Pair(text or "", [subjects[place].target])
    except CallFailed as failure:
        findings.failures.append(str(failure))
    try:
        readings = read_blind(setting, [*fresh.values(), *given], ask) if fresh or given else []
    except CallFailed as failure:
        findings.failures.append(str(failure))
        return findings
    for (place, pair), picked in zip(fresh.items(), readings, strict=False):
        findings.written[place] = _judged(pair, picked)
    findings.readings = readings[len(fresh) :]
    return findings


def _breach(setting: Setting, text: str, target: Thing) -> str | None:
    if objection := breach(text, setting.vocabulary.terms[target.category_id or 0], setting.vocabulary):
        return objection
    claim = read_claim(text, setting.vocabulary)
    colour = claim and claim.colour and truer_colour(claim.colour, target.colours, {})
    return f"The object's pixels are {colour}." if colour else None


def _judged(pair: Pair, picked: Picked) -> Attempt:
    if picked is None:
        return Attempt(pair.text, "The blind reader gave no answer that could be trusted.", is_final=True)
    if pair.is_found(picked):
        return Attempt(pair.text, None)
    others = [thing for thing in picked if thing not in pair.targets]
    objection = "A blind reader picked another object." if others else "A blind reader did not find it."
    return Attempt(pair.text, objection, next(filter(None, others), None))
