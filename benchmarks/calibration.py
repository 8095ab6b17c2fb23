"""Expected calibration error, on flights that the fit has not seen.

It reads the installation's stock drafts of these images. A simulated referee accepts a pair whose boxes are
right and whose meaning, on the true boxes, picks out only them.
"""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold
from sqlalchemy import select

from benchmarks.truth import Labelled, against_truth, match
from rea.annotations.sheet import Sheet
from rea.geometry.overlap import Floats
from rea.images.tables import Image
from rea.installation import Installation
from rea.language.confidence import UNCALIBRATED, Evidence
from rea.review.calibration import fit

BINS, FOLDS = 10, 5


def verdicts(data: Labelled, installation: Installation) -> Iterator[tuple[Evidence, bool, str]]:
    """With each one's flight: the image's name up to its first underscore."""
    with installation.db.read() as session:
        drafted = dict(session.execute(select(Image.name, Image.id)).all())
        data = data.only(drafted)
        for record, truth in zip(data.records, data.scenes(), strict=True):
            sheet = Sheet.load(session, drafted[record.path])
            matches = match(scene := sheet.scene(), truth)
            for pair in sheet.standing_expressions:
                if pair.meaning and pair.evidence:
                    is_right = set(pair.target_ids) <= matches.keys()
                    is_right = is_right and not against_truth(
                        pair.meaning, pair.target_ids, scene, truth, matches
                    )
                    yield pair.evidence, is_right, record.path.partition("_")[0]


def calibration_error(chances: Floats, accepted: Floats) -> float:
    bins = (chances * BINS).astype(int).clip(max=BINS - 1)
    return float(np.abs(np.bincount(bins, chances - accepted)).sum() / len(chances))


if __name__ == "__main__":
    labelled = Labelled.from_arguments(__doc__)
    with Installation.open() as opened:
        evidence, passed, flights = zip(*verdicts(labelled, opened), strict=True)
    held_out = np.zeros(len(passed))
    for known, new in GroupKFold(FOLDS).split(evidence, groups=flights):
        fitted = fit([evidence[i] for i in known], [passed[i] for i in known]) or UNCALIBRATED
        held_out[new] = [fitted.confidence(evidence[i]) for i in new]
    print(f"{len(passed)} pairs on {len(set(flights))} flights, {np.mean(passed):.1%} accepted")
    for title, found in (
        ("Uncalibrated", np.array([*map(UNCALIBRATED.confidence, evidence)])),
        ("Calibrated", held_out),
    ):
        error = calibration_error(found, np.array(passed, dtype=float))
        print(f"{title}: error {error:.3f}, area under the ROC curve {roc_auc_score(passed, found):.3f}")
