"""The newest SCS of the installation's first project, on composed sentences; and its attention."""

import time
from collections.abc import Callable
from functools import partial
from random import Random
from statistics import median

import torch

from benchmarks.truth import Labelled
from rea.geometry.box import Box
from rea.images import pixels
from rea.installation import Installation
from rea.language.compose import compose
from rea.training import service as training
from rea_worker.models.scs.attention import dilated
from rea_worker.models.stock import StockModels
from rea_worker.shelf import Shelf
from rea_worker.training import metrics

type Answers = list[tuple[Box, Box | None]]


def timed[Result](action: Callable[[], Result], into: list[float]) -> Result:
    started, result = time.perf_counter(), action()
    into.append(time.perf_counter() - started)
    return result


def attention(tokens: int = 2080) -> None:
    """Eight heads of 32, and the dilations 1 to 4. The explicit form shares one matrix of logits."""
    q, k, v = torch.randn(3, 1, 8, tokens, 32)
    apart, is_valid = torch.arange(tokens)[:, None] - torch.arange(tokens), torch.ones(1, tokens).bool()
    masks = [apart % dilation != 0 for dilation in range(1, 5)]

    def explicit() -> torch.Tensor:
        logits = q @ k.mT / 32**0.5
        return torch.stack([logits.masked_fill(mask, -torch.inf).softmax(-1) @ v for mask in masks]).mean(0)

    def by_class() -> torch.Tensor:
        return torch.stack([dilated(q, k, v, is_valid, dilation) for dilation in range(1, 5)]).mean(0)

    slow, quick = list[float](), list[float]()
    error = max((timed(explicit, slow) - timed(by_class, quick)).abs().max().item() for _ in range(7))
    print(f"Attention: {median(quick):.3f} s against {median(slow):.3f} s; they differ by {error:.0e}")


def report(title: str, answers: Answers) -> None:
    scores = metrics.locating(answers)
    each = ", ".join(f"P@{iou} {share:.1%}" for iou, share in scores.precision_at.items())
    print(f"{title}, {scores.sentences} sentences: {each}, mP {scores.mean_precision:.1%}")


if __name__ == "__main__":
    data, random = Labelled.from_arguments(__doc__), Random(0)
    attention()
    with Installation.open() as installation, installation.db.read() as session:
        shelf = Shelf(installation, StockModels(installation.settings))
        model = shelf.grounder(training.scs_to_ask(session, 1, newest_first=True))
    own: Answers = []
    shuffled: Answers = []
    encoding, asking = list[float](), list[float]()
    for record, scene in zip(data.records, data.scenes(), strict=True):
        boxes = {thing.id: thing.box for thing in scene.things}
        drafts = [draft for draft in compose(scene, data.vocabulary) if len(draft.target_ids) == 1]
        locator = timed(partial(model.encode, pixels.read(data.folder / record.path), lambda: None), encoding)
        found = [timed(partial(locator, [draft.wording.text]), asking)[0] for draft in drafts]
        targets = [boxes[draft.target_ids[0]] for draft in drafts]
        best = [some[0].box if some else None for some in found]
        own += zip(targets, best, strict=True)
        shuffled += zip(targets, random.sample(best, len(best)), strict=True)
    report("As composed", own)
    report("Shuffled within each image", shuffled)
    print(f"{median(encoding):.2f} s an image, and then {1000 * median(asking):.0f} ms a sentence")
