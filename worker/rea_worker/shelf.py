"""The models that a project works with: the stock ones, and over them the rounds that are in use."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from rea.installation import Installation
from rea.training import service as training
from rea.training.files import RoundFiles
from rea.training.tables import Round
from rea.training.variant import ModelKind
from rea_worker.models.interfaces import Detector, Grounder, Matcher, Models, Namer, Prompter, Segmenter
from rea_worker.models.stock import StockModels
lazy from rea_worker.models.ars_detr import predictor as ars_detr
lazy from rea_worker.models.ars_detr.weights import ArsDetr
lazy from rea_worker.models.device import best_device
lazy from rea_worker.models.generator import predictor as generator
lazy from rea_worker.models.generator.weights import Generator
lazy from rea_worker.models.hub import Pretrained
lazy from rea_worker.models.scs import predictor as scs
lazy from rea_worker.models.scs.weights import Scs


class Shelf:
    def __init__(self, installation: Installation, stock: StockModels) -> None:
        self.stock, self._installation = stock, installation
        self._trained = lru_cache(maxsize=3)(lambda kind, name, weights: _KINDS[kind](stock, name, weights))
        self._grounders = lru_cache(maxsize=2)(
            lambda weights: scs.Predictor(Scs.load(weights, self.fetch), best_device())
        )

    def in_use(self, project_id: int) -> Models:
        with self._installation.db.read() as session:
            return self.of(training.in_use(session, project_id))

    def of(self, row: Round | None) -> Models:
        return self.stock if row is None else self._trained(row.model, row.name, self.weights(row))

    def grounder(self, row: Round) -> Grounder:
        return self._grounders(self.weights(row))

    def weights(self, row: Round) -> Path:
        return RoundFiles.of(self._installation.storage, row).weights

    def fetch(self, name: str) -> AbstractContextManager[Path]:
        """The folder of a pretrained model that SCS is built on."""
        settings = self._installation.settings
        named_by = {settings.backbone: "backbone", settings.full_text_encoder: "full_text_encoder"}
        return Pretrained(name, named_by.get(name, "text_encoder")).loading(self.stock.tell)


@dataclass
class _Trained:
    stock: Models
    name: str
    weights: Path

    @property
    def names(self) -> tuple[str, ...]:
        return *self.stock.names, self.weights.parent.name

    @property
    def detector(self) -> Detector:
        return self.stock.detector

    @property
    def namer(self) -> Namer:
        return self.stock.namer

    @property
    def matcher(self) -> Matcher:
        return self.stock.matcher


class _WithGenerator(_Trained):
    @cached_property
    def prompter(self) -> Prompter:
        return generator.Predictor(self._model.network, self._model.recipe, best_device(), self.name)

    @cached_property
    def segmenter(self) -> Segmenter:
        fits = self._model.decoder and self._model.recipe.segmenter == self.stock.names[1]
        return self.stock.segmenter.tuned(self._model.decoder) if fits else self.stock.segmenter

    @cached_property
    def _model(self) -> Generator:
        return Generator.load(self.weights)


class _WithArsDetr(_Trained):
    @cached_property
    def prompter(self) -> Prompter:
        return ars_detr.Predictor(ArsDetr.load(self.weights), best_device(), self.name)

    @property
    def segmenter(self) -> Segmenter:
        return self.stock.segmenter


_KINDS: dict[ModelKind, type[_WithGenerator | _WithArsDetr]] = {
    ModelKind.GENERATOR: _WithGenerator,
    ModelKind.ARS_DETR: _WithArsDetr,
}
