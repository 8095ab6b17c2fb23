"""Scores an outside model's predictions against a version, with the evaluator that rounds use."""

import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import mean

from rea.errors import Invalid
from rea.formats.record import ImageRecord
from rea.geometry.box import Box
from rea.jobs.runner import Outcome, Run, Task
from rea.storage.files import Storage
from rea.terms import Split
from rea.text import counted
from rea.training.examples import Example, Label
from rea.training.scores import Counts, Locating
from rea.versions import predictions as files
from rea.versions import service
from rea.versions.exam import Exam, Sentence
from rea.versions.predictions import Prediction
from rea.versions.schemas import BoxScore, Detecting, EvaluationCreate, Results
from rea.versions.tables import Evaluation
from rea_worker.models.interfaces import Found
lazy from rea_worker.training import metrics


def evaluate(
    task: Task,
    storage: Storage,
    project_id: int,
    version_id: int,
    path: Path,
    *,
    model: str,
    split: Split,
    threshold: float,
) -> Results:
    """The version keeps the results."""
    task.report("Reading the predictions")
    predictions, notes = files.read(path), list[str]()
    with storage.keeping_files():
        with task.db.read() as session:
            version = service.find(session, project_id, version_id)
        exam = Exam(service.manifest_of(storage, version), split, predictions)
    task.report("Scoring")
    boxes = [one for one in predictions if one.sentence is None]
    answers = [one for one in predictions if one.sentence is not None]
    results = Results(
        detecting=_detecting(exam, boxes, threshold, notes) if boxes else None,
        locating=_locating(exam, answers, notes) if answers else None,
        notes=notes,
    )
    with task.write() as session:
        service.find(session, project_id, version_id)
        session.add(Evaluation(version_id=version_id, model=model, split=split, results=results))
    return results


def evaluate_upload(storage: Storage, run: Run) -> Outcome:
    form = EvaluationCreate.model_validate(run.job.arguments["form"])
    folder = storage.upload(run.job.project_id, form.upload_id)
    if not folder.exists():
        raise Invalid("The uploaded predictions are no longer kept. Upload them again.")
    where = run.job.project_id, run.job.arguments["version_id"]
    evaluate(run, storage, *where, folder, model=form.model, split=form.split, threshold=form.threshold)
    return Outcome(f"Scored {form.model}.", tidy=partial(shutil.rmtree, folder))


def _detecting(
    exam: Exam, predictions: Sequence[Prediction], threshold: float, notes: list[str]
) -> Detecting:
    is_oriented, found = any(one.box and one.box.angle for one in predictions), defaultdict(list)
    for one in predictions:
        assert one.box
        found[exam.image(one.image)].append(
            Found(exam.category(one.category), one.box, one.score, one.score >= threshold)
        )
    places = {name: place for place, name in enumerate(exam.categories)}
    # A mosaic's windows repeat its objects, so only the whole counts.
    findings = [
        (_example(place, image, places, is_oriented=is_oriented), found[place])
        for place, image in enumerate(exam.images)
        if image.complete and not image.window
    ]
    scored = sum(one.category_id in example.complete for example, some in findings for one in some)
    if not scored:
        raise Invalid("No predicted box is on a complete image of this split, so none can be scored.")
    if left_out := len(predictions) - scored:
        notes.append(
            f"Not scored, since they are not on a complete image of this split: {counted(left_out, 'box')}."
        )
    scores = metrics.score(findings, is_oriented=is_oriented)
    dota50, dota75 = metrics.dota_ap(findings, 0.5), metrics.dota_ap(findings, 0.75)
    rows = [
        _row(exam.categories[key], one, one.average_precision, dota50[key], dota75[key])
        for one in scores.categories
        if (key := one.category_id) in dota50
    ]
    if not rows:
        raise Invalid("The complete images of this split have no objects to find.")
    overall = _row(
        "All", scores, mean(row.ap50 for row in rows), mean(dota50.values()), mean(dota75.values())
    )
    return Detecting(
        images=len(findings), is_oriented=is_oriented, threshold=threshold, categories=rows, overall=overall
    )


def _example(
    place: int, image: ImageRecord, category_ids: Mapping[str, int], *, is_oriented: bool
) -> Example:
    boxes = [r.box if is_oriented else Box.from_bounds(*r.box.bounds) for r in image.regions]
    regions = list(zip(image.regions, boxes, strict=True))
    return Example(
        place,
        image.sha256,
        None,
        frozenset(category_ids[name] for name in image.complete),
        [Label(category_ids[region.category], box) for region, box in regions if not region.is_ignore],
        ignored=[box for region, box in regions if region.is_ignore],
    )


def _row(category: str, counts: Counts, ap50: float, dota_ap50: float, dota_ap75: float) -> BoxScore:
    return BoxScore(
        category=category,
        objects=counts.right + counts.missed,
        precision=counts.precision,
        recall=counts.recall,
        f1=counts.f1,
        ap50=ap50,
        dota_ap50=dota_ap50,
        dota_ap75=dota_ap75,
    )


def _locating(exam: Exam, predictions: Sequence[Prediction], notes: list[str]) -> Locating:
    answers: dict[Sentence, Box | None] = {}
    for one in sorted(predictions, key=lambda one: -one.score):
        for sentence in exam.sentences(one):
            answers.setdefault(sentence, one.box)
    truths = {
        (place, number): image.regions[expression.targets[0]].box
        for place, image in enumerate(exam.images)
        for number, expression in enumerate(image.expressions)
        if len(expression.targets) == 1
    }
    if not answers.keys() & truths.keys():
        raise Invalid("No prediction answers a sentence of this split that has one target.")
    if unanswered := len(truths.keys() - answers.keys()):
        notes.append(f"Counted as wrong, for want of a prediction: {counted(unanswered, 'sentence')}.")
    if others := sum(len(image.expressions) for image in exam.images) - len(truths):
        notes.append(f"Not scored, since they have several targets or none: {counted(others, 'sentence')}.")
    return metrics.locating([(box, answers.get(sentence)) for sentence, box in truths.items()])
