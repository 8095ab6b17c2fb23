"""What a round starts from: its own checkpoint, or the project's last round, or pretrained weights."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rea.installation import Installation
from rea.training import service as training
from rea.training.examples import Snapshot
from rea.training.tables import Round
from rea.training.variant import ModelKind, Preset
from rea_worker.models.ars_detr import design as ars_designs
from rea_worker.models.ars_detr.weights import ArsDetr
from rea_worker.models.device import best_device
from rea_worker.models.generator.weights import Generator
from rea_worker.models.scs import design as scs_designs
from rea_worker.models.scs.weights import Recipe, Scs
from rea_worker.shelf import Shelf
from rea_worker.training import ars_detr, prompter, scs

_DETECTORS_SHARE = 0.65  # Of SCS's time, where no generator has had as much.


@dataclass(frozen=True)
class Start:
    installation: Installation
    shelf: Shelf
    row: Round

    def generator(self, snapshot: Snapshot, may_turn: bool) -> Generator:
        if self._checkpoint.exists():
            return Generator.load(self._checkpoint)
        last = self._last(ModelKind.GENERATOR)
        return self._detector(snapshot, Generator.load(last) if last else None, may_turn)

    def ars_detr(self, snapshot: Snapshot, may_turn: bool) -> ArsDetr:
        if self._checkpoint.exists():
            return ArsDetr.load(self._checkpoint)
        preset = self.row.variant.preset or (
            Preset.FULL if best_device().place.type == "cuda" else Preset.SMALL
        )
        design = replace(ars_designs.FULL if preset == Preset.FULL else ars_designs.SMALL, **self._switches)
        earlier = ArsDetr.load(last) if (last := self._last(ModelKind.ARS_DETR)) else None
        return ars_detr.begin(snapshot, design, earlier, self.shelf.stock.new_backbone, may_turn=may_turn)

    def scs(self, snapshot: Snapshot, may_turn: bool) -> Scs:
        settings, fetch = self.installation.settings, self.shelf.fetch
        if self._checkpoint.exists():
            return Scs.load(self._checkpoint, fetch)
        earlier = Scs.load(last, fetch) if (last := self._last(ModelKind.SCS)) else None
        if self.row.variant.preset == Preset.FULL:
            recipe = Recipe(
                replace(scs_designs.FULL, **self._switches), settings.full_text_encoder, settings.backbone
            )
            return scs.begin(recipe, None, earlier, fetch)

        seconds = _DETECTORS_SHARE * 60 * self.row.minutes
        detector = Generator.load(last) if (last := self._last(ModelKind.GENERATOR)) else None
        if (
            detector
            and detector.recipe.seconds >= seconds
            and detector.recipe.category_ids == [*snapshot.categories]
        ):
            seconds = 0
        else:
            detector = self._detector(snapshot, (earlier and earlier.detector) or detector, may_turn)
        design = replace(scs_designs.SMALL, **self._switches)
        recipe = Recipe(design, settings.text_encoder, settings.backbone, detector_seconds=seconds)
        return scs.begin(recipe, detector, earlier, fetch)

    def _detector(self, snapshot: Snapshot, earlier: Generator | None, may_turn: bool) -> Generator:
        stock = self.shelf.stock
        return prompter.begin(snapshot, earlier, stock.new_backbone, stock.names[1], may_turn=may_turn)

    @property
    def _checkpoint(self) -> Path:
        return self.shelf.weights(self.row)

    @property
    def _switches(self) -> dict[str, Any]:
        variant = self.row.variant
        off = {part.replace("-", "_"): False for part in variant.without}
        return off | ({"branches": variant.branches} if variant.branches else {})

    def _last(self, kind: ModelKind) -> Path | None:
        with self.installation.db.read() as session:
            row = training.newest(session, self.row.project_id, kind)
        return self.shelf.weights(row) if row else None
