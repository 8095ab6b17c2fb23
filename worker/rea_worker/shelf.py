"""The models that a project drafts with: the stock ones, and over them the round that is in use."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from rea.installation import Installation
from rea.training import service as training
from rea.training.files import RoundFiles
from rea.training.tables import Round
from rea_worker.models.interfaces import Detector, Matcher, Models, Namer, Prompter, Segmenter
from rea_worker.models.stock import StockModels
lazy from rea_worker.models.device import best_device
lazy from rea_worker.models.generator.predictor import Predictor
lazy from rea_worker.models.generator.weights import Generator


class Shelf:
    def __init__(self, installation: Installation, stock: StockModels) -> None:
        self.stock, self._installation = stock, installation
        self._trained = lru_cache(maxsize=3)(lambda name, weights: _Trained(stock, name, weights))

    def in_use(self, project_id: int) -> Models:
        with self._installation.db.read() as session:
            return self.of(training.in_use(session, project_id))

    def of(self, row: Round | None) -> Models:
        if row is None:
            return self.stock
        return self._trained(row.name, RoundFiles.of(self._installation.storage, row).weights)


@dataclass
class _Trained:
    stock: Models
    name: str
    weights: Path

    @property
    def names(self) -> tuple[str, ...]:
        return *self.stock.names, self.weights.parent.name

    @cached_property
    def prompter(self) -> Prompter:
        return Predictor(self._generator.network, self._generator.recipe, best_device(), self.name)

    @cached_property
    def segmenter(self) -> Segmenter:
        generator = self._generator
        fits = generator.decoder and generator.recipe.segmenter == self.stock.names[1]
        return self.stock.segmenter.tuned(generator.decoder) if fits else self.stock.segmenter

    @property
    def detector(self) -> Detector:
        return self.stock.detector

    @property
    def namer(self) -> Namer:
        return self.stock.namer

    @property
    def matcher(self) -> Matcher:
        return self.stock.matcher

    @cached_property
    def _generator(self) -> Generator:
        return Generator.load(self.weights)
