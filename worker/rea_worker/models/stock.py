"""The pretrained models that draft before anything has been trained."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from rea.config import Settings
from rea_worker.models.interfaces import Detector, Matcher, Namer, Segmenter

# Importing torch takes seconds and hundreds of megabytes, so only a process that needs a model does it.
lazy from rea_worker.models.backbone import SHORT, Backbone, BackboneMatcher
lazy from rea_worker.models.detector import load_detector
lazy from rea_worker.models.device import Device, best_device
lazy from rea_worker.models.hub import Pretrained
lazy from rea_worker.models.sam.predictor import Sam
lazy from rea_worker.models.siglip import Siglip


class StockModels:
    prompter = None

    def __init__(self, settings: Settings) -> None:
        self.names = settings.detector, settings.segmenter, settings.namer
        self._backbone = settings.backbone
        self.tell: Callable[[str], None] = lambda _message: None  # Hears of downloads and loading.

    @cached_property
    def detector(self) -> Detector:
        return self._load(load_detector, self.names[0], "detector")

    @cached_property
    def sam(self) -> Sam:
        return self._load(Sam.load, self.names[1], "segmenter")

    @property
    def segmenter(self) -> Segmenter:
        return self.sam

    @cached_property
    def matcher(self) -> Matcher:
        return BackboneMatcher(self.new_backbone(), best_device())

    def new_backbone(self, blocks: Sequence[int] | None = None) -> Backbone:
        return self._load(
            lambda folder, _: Backbone.load(folder, blocks or SHORT), self._backbone, "backbone"
        )

    @cached_property
    def namer(self) -> Namer:
        return self._load(Siglip, self.names[2], "namer")

    def _load[Model](self, load: Callable[[Path, Device], Model], name: str, setting: str) -> Model:
        with Pretrained(name, setting).loading(self.tell) as folder:
            return load(folder, best_device())
