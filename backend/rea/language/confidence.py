"""One number for a pair: the chance that a referee accepts it as it is."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import exp, log

type Evidence = Mapping[str, float]  # What is known of a pair, by name. What is left out is 0.


@dataclass(frozen=True, slots=True)
class Calibration:
    """A logistic model over the evidence."""

    weights: Mapping[str, float]
    bias: float
    verdicts: int = 0  # How many it was fitted on.

    def confidence(self, evidence: Evidence) -> float:
        odds = self.bias + sum(self.weights.get(name, 0) * value for name, value in evidence.items())
        return round(1 / (1 + exp(-max(-30, min(odds, 30)))), 3)


# A guess, which puts pairs in a useful order until a project has verdicts of its own.
UNCALIBRATED = Calibration(
    frozendict(
        box_odds=0.4,
        box_is_accepted=2.0,
        size=0.3,
        looks_right=0.1,
        has_several_targets=-0.5,
        landmark_doubt=-2.0,
        risk=-2.0,
        scs_agreement=0.5,
        is_read_blind=0.5,
        is_unchecked=-1.0,
        is_flagged=-3.0,
    ),
    bias=0.7,
)


def log_odds(chance: float) -> float:
    chance = min(max(chance, 0.002), 0.998)
    return log(chance / (1 - chance))


def agreed(first: float, second: float) -> float:
    """The score of a box that two sources found. They share mistakes, so the second counts for half."""
    return round(first + (1 - first) * second / 2, 3) if 0 <= second <= first <= 1 else first
