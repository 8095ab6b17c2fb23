"""A round: snapshot, train, evaluate, and promote on gain. Cut short, it goes on from its last checkpoint."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from statistics import mean
from time import monotonic

from rea.db.database import require
from rea.images import pixels
from rea.installation import Installation
from rea.jobs.runner import Outcome, Run, Task
from rea.language.colour import Pixels
from rea.projects import service as projects
from rea.review import calibration
from rea.training import files, snapshot
from rea.training import service as training
from rea.training.manifest import Example, Manifest
from rea.training.scores import LossPoint
from rea.training.tables import Round
from rea_worker.shelf import Shelf
lazy from rea_worker.models.device import best_device, release_memory
lazy from rea_worker.models.generator.predictor import Predictor
lazy from rea_worker.models.generator.weights import Generator
lazy from rea_worker.models.interfaces import Found
lazy from rea_worker.pipeline.expand import expand
lazy from rea_worker.pipeline.propose import Brief, find_objects
lazy from rea_worker.training import generator, metrics

_LOSS_POINTS = 150
_FEWEST_COMPARED, _RIVALS_SECONDS = 8, 120
_LOOKED_AT, _FROM_ABOVE = 10, 0.6  # If this share of so many images is top-down, they have no up.


def train_waiting(installation: Installation, shelf: Shelf, run: Run) -> Outcome:
    """The work of a training job."""
    with run.db.read() as session:
        row = training.unfinished(session, run.job.project_id)
        files.clear_abandoned(session, installation.storage, run.job.project_id)
    if row is None:
        return Outcome("The round has ended already.")
    try:
        return Outcome(_Steps(installation, shelf, run, row).run())
    finally:
        release_memory()


@dataclass
class _Steps:
    installation: Installation
    shelf: Shelf
    task: Task
    row: Round  # As it was at the start.

    def __post_init__(self) -> None:
        self.files, self.seconds = (
            files.RoundFiles.of(self.installation.storage, self.row),
            60 * self.row.minutes,
        )

    def run(self) -> str:
        self.task.report("Taking a snapshot", total=ceil(self.seconds))
        if not self.files.snapshot.exists():
            self.files.write_snapshot(self._looked_at(snapshot.take(self.task, self.row.project_id)))
        manifest = self.files.read_snapshot()
        with self.task.write() as session:
            row = require(session, Round, self.row.id)
            row.train_images, row.val_images = len(manifest.train), len(manifest.val)
        val = [
            replace(example, complete=example.complete & manifest.categories.keys())
            for example in manifest.val
        ]

        outcomes, thresholds = self._examine(self._train(manifest), val)
        with self.task.db.read() as session:
            rival = training.in_use(session, self.row.project_id)
        rivals = self._examine_rival(rival, val)
        scores = metrics.score([outcome for outcome in outcomes if outcome.image_id in rivals], thresholds)
        rival_scores = metrics.score([*some for some in rivals.values()], {})
        calibration.refit(self.task, self.row.project_id)
        with self.task.write() as session:
            require(session, Round, self.row.id).val_images = len(rivals)
            return training.finish(session, self.row.id, scores, rival, rival_scores).verdict

    def _read(self, example: Example) -> Pixels:
        return pixels.read(self.installation.storage.original(example.sha256))

    def _looked_at(self, manifest: Manifest) -> Manifest:
        """Images that were never drafted have no view yet. The stock models and the crops need one."""

        def known(example: Example) -> Example:
            if example.is_top_down is not None:
                return example
            self.task.report("Looking at the images")
            conditions, _ = expand(self._read(example), None, self.shelf.stock.namer)
            return replace(example, is_top_down=conditions.is_top_down)

        train = [*map(known, manifest.train[:_LOOKED_AT]), *manifest.train[_LOOKED_AT:]]
        return replace(manifest, train=train, val=[*map(known, manifest.val)])

    def _train(self, manifest: Manifest) -> Generator:
        stock = self.shelf.stock
        if self.files.weights.exists():
            model = Generator.load(self.files.weights)
        else:
            with self.task.db.read() as session:
                last = training.newest(session, self.row.project_id, self.row.model)
            earlier = (
                Generator.load(files.RoundFiles.of(self.installation.storage, last).weights) if last else None
            )
            views = [e.is_top_down for e in (*manifest.train, *manifest.val) if e.is_top_down is not None]
            may_turn = mean(views) >= _FROM_ABOVE
            model = generator.begin(manifest, earlier, stock.new_backbone, stock.names[1], may_turn=may_turn)
        self.task.report("Reading the images")
        trainer = generator.Trainer(
            manifest, self._read, best_device(), self._report, self._save, self.row.number
        )
        trainer.train(model, lambda: stock.sam, self.seconds)
        return model

    def _report(self, message: str, seconds: float, loss: float | None) -> None:
        self.task.report(message, min(int(seconds), int(self.seconds)))
        if loss is not None:
            with self.task.write() as session:
                row = require(session, Round, self.row.id)
                earlier = [point for point in row.losses if point.seconds < seconds]
                if not earlier or seconds - earlier[-1].seconds >= self.seconds / _LOSS_POINTS:
                    row.losses = [*earlier, LossPoint(seconds=round(seconds, 1), loss=round(loss, 4))]

    def _save(self, model: Generator) -> None:
        self.task.report("Saving a checkpoint")  # A worker that has lost its claim stops here.
        model.save(self.files.weights)

    def _examine(
        self, model: Generator, val: Sequence[Example]
    ) -> tuple[list[metrics.Outcome], dict[int, float]]:
        """Chooses its thresholds too, and stores them with it."""
        predictor = Predictor(model.network, model.recipe, best_device())
        checkpoint = partial(self.task.report, "Scoring the new model")
        outcomes = [*metrics.match(e, predictor.find(self._read(e), checkpoint)) for e in val]
        thresholds = metrics.choose_thresholds(outcomes, model.recipe.category_ids)
        model.recipe = replace(model.recipe, thresholds=thresholds)
        self._save(model)
        return outcomes, thresholds

    def _examine_rival(self, rival: Round | None, val: Sequence[Example]) -> dict[int, list[metrics.Outcome]]:
        """What it would show a referee, by image. The stock models may be too slow for them all."""
        with self.task.db.read() as session:
            vocabulary = projects.vocabulary(session, self.row.project_id)
        models, outcomes, started = self.shelf.of(rival), dict[int, list[metrics.Outcome]](), monotonic()
        for number, example in enumerate(val, 1):
            if number > _FEWEST_COMPARED and monotonic() - started > max(_RIVALS_SECONDS, self.seconds / 10):
                break
            message = f"Scoring {rival.name if rival else training.STOCK}: image {number} of {len(val)}"
            brief = Brief(
                vocabulary, example.complete & vocabulary.terms.keys(), bool(example.is_top_down), False
            )
            guesses = find_objects(self._read(example), brief, models, partial(self.task.report, message))
            # Those that it hides go below zero, where they still count towards its average precision.
            found = [
                Found(g.category_id, g.box, g.score - (not g.is_shown)) for g in guesses if g.category_id
            ]
            outcomes[example.image_id] = list(metrics.match(example, found))
        return outcomes
