"""A round: snapshot, train, evaluate, and promote on gain. Cut short, it goes on from its last checkpoint."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from statistics import mean

import numpy as np

from rea.db.database import require
from rea.images import tiles
from rea.installation import Installation
from rea.jobs.runner import Outcome, Run, Task
from rea.language.colour import Pixels
from rea.projects.tables import BoxKind, Project
from rea.review import calibration
from rea.training import files
from rea.training import service as training
from rea.training.examples import Example, Snapshot
from rea.training.scores import LossPoint
from rea.training.snapshot import take_snapshot
from rea.training.tables import Round
from rea.training.variant import ModelKind
from rea_worker.shelf import Shelf
lazy from rea_worker import beginning
lazy from rea_worker.models.ars_detr import predictor as ars_detr
lazy from rea_worker.models.ars_detr.weights import ArsDetr
lazy from rea_worker.models.device import best_device, release_memory
lazy from rea_worker.models.generator import predictor as generator
lazy from rea_worker.models.generator.weights import Generator
lazy from rea_worker.models.interfaces import Prompter
lazy from rea_worker.pipeline.expand import expand
lazy from rea_worker.training.exam import Exam
lazy from rea_worker.training.trainer import Model, Trainer

_LOSS_POINTS = 150
_RIVALS_SECONDS = 120
_LOOKED_AT, _FROM_ABOVE = 10, 0.6  # If this share of so many images is top-down, they have no up.


def train_waiting(installation: Installation, shelf: Shelf, run: Run) -> Outcome:
    """The work of a training job: its rounds, in turn."""
    with run.db.read() as session:
        rows = training.unfinished(session, run.job.project_id)
        files.clear_abandoned(session, installation.storage, run.job.project_id)
    verdicts = []
    for row in rows:
        try:
            verdict = _Steps(installation, shelf, run, row).run()
        finally:
            release_memory()
        verdicts.append(f"{row.name}. {verdict}" if len(rows) > 1 else verdict)
        if row is not rows[-1]:
            with run.write() as session:
                run.hold(session).done = 0
    return Outcome(" ".join(verdicts) or "The round has ended already.")


@dataclass
class _Steps:
    installation: Installation
    shelf: Shelf
    task: Task
    row: Round  # As it was at the start.

    def __post_init__(self) -> None:
        self.files = files.RoundFiles.of(self.installation.storage, self.row)
        self.seconds = 60 * self.row.minutes
        self.start = beginning.Start(self.installation, self.shelf, self.row)
        with self.task.db.read() as session:
            self.is_oriented = require(session, Project, self.row.project_id).box_kind == BoxKind.ORIENTED

    def run(self) -> str:
        self.task.report(f"Taking a snapshot for {self.row.name}", total=ceil(self.seconds))
        snapshot = self._snapshot
        with self.task.write() as session:
            row = require(session, Round, self.row.id)
            row.train_images, row.val_images = len(snapshot.train), len(snapshot.val)
        random = np.random.default_rng([self.row.number, len(self.row.losses)])
        trainer = Trainer(snapshot, self._read, best_device(), self._report, self._save, self.seconds, random)
        exam = Exam(snapshot, self._read, self.task.report, self.is_oriented)
        self.task.report("Reading the images")
        match self.row.model:
            case ModelKind.GENERATOR:
                dense = self.start.generator(snapshot, self._may_turn)
                trainer.generator(dense, lambda: self.shelf.stock.sam)
                return self._judge(
                    exam, dense, generator.Predictor(dense.network, dense.recipe, best_device())
                )
            case ModelKind.ARS_DETR:
                model = self.start.ars_detr(snapshot, self._may_turn)
                trainer.ars_detr(model, is_oriented=self.is_oriented)
                return self._judge(exam, model, ars_detr.Predictor(model, best_device()))
            case ModelKind.SCS:
                trainer.scs(self.start.scs(snapshot, self._may_turn))
                return self._judge_scs(exam)

    def _judge(self, exam: Exam, model: Generator | ArsDetr, prompter: Prompter) -> str:
        """Both it and the model in use are scored by what they would show a referee."""
        answers = exam.answers(prompter)
        thresholds = exam.thresholds(answers, are_turned=prompter.is_oriented)
        model.recipe = replace(model.recipe, thresholds=thresholds)
        self._save(model)
        rival = self._rival()
        patience = max(_RIVALS_SECONDS, self.seconds / 10)
        theirs, sat = exam.drafts(
            self.shelf.of(rival), rival.name if rival else training.STOCK, seconds=patience
        )
        scores, _ = exam.drafts(self.shelf.of(self.row), "the new model", answers, images=sat)
        calibration.refit(self.task, self.row.project_id)
        with self.task.write() as session:
            require(session, Round, self.row.id).val_images = sat
            return training.finish_detector(session, self.row.id, scores, rival, theirs).verdict

    def _judge_scs(self, exam: Exam) -> str:
        rival = self._rival()
        scores, *theirs = exam.locating([self.shelf.grounder(row) for row in (self.row, rival) if row])
        with self.task.write() as session:
            return training.finish_scs(session, self.row.id, scores, rival, next(iter(theirs), None)).verdict

    def _rival(self) -> Round | None:
        with self.task.db.read() as session:
            return training.in_use(session, self.row.project_id, self.row.model)

    @cached_property
    def _snapshot(self) -> Snapshot:
        """Without the images that keep killing the worker."""
        storage = self.installation.storage
        whole = take_snapshot(self.task, storage, self.row)
        train, val = (
            [example for example in side if not storage.crashes.is_refused(example.sha256)]
            for side in (whole.train, whole.val)
        )
        return self._looked_at(replace(whole, train=train or whole.train, val=val or whole.val))

    @property
    def _may_turn(self) -> bool:
        examples = *self._snapshot.train, *self._snapshot.val
        return mean(e.is_top_down for e in examples if e.is_top_down is not None) >= _FROM_ABOVE

    def _read(self, example: Example) -> Pixels:
        return tiles.pixels_of(self.installation.storage, example.sha256, example.size)

    def _looked_at(self, snapshot: Snapshot) -> Snapshot:
        """Images that were never drafted have no view yet. The stock models and the crops need one."""

        def known(example: Example) -> Example:
            if example.is_top_down is not None:
                return example
            self.task.report("Looking at the images")
            conditions, _ = expand(self._read(example), None, self.shelf.stock.namer)
            return replace(example, is_top_down=conditions.is_top_down)

        train = [*map(known, snapshot.train[:_LOOKED_AT]), *snapshot.train[_LOOKED_AT:]]
        return replace(snapshot, train=train, val=[*map(known, snapshot.val)])

    def _report(self, message: str, seconds: float, loss: float | None) -> None:
        self.task.report(message, min(int(seconds), int(self.seconds)))
        if loss is not None:
            with self.task.write() as session:
                row = require(session, Round, self.row.id)
                earlier = [point for point in row.losses if point.seconds < seconds]
                if not earlier or seconds - earlier[-1].seconds >= self.seconds / _LOSS_POINTS:
                    row.losses = [*earlier, LossPoint(seconds=round(seconds, 1), loss=round(loss, 4))]

    def _save(self, model: Model) -> None:
        self.task.report("Saving a checkpoint")  # A worker that has lost its claim stops here.
        model.save(self.files.weights)
