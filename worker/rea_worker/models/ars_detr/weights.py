"""A trained ARS-DETR, as it is stored."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from rea_worker.models import weights
from rea_worker.models.ars_detr.design import Design
from rea_worker.models.ars_detr.network import Network
from rea_worker.models.backbone import Backbone


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe(weights.DetectorRecipe):
    design: Design
    overlap: int  # Of neighbouring tiles, whose side is `crop`.


@dataclass
class ArsDetr:
    recipe: Recipe
    network: Network

    @classmethod
    def load(cls, path: Path) -> Self:
        recipe, parts = weights.read(path, Recipe)
        backbone = Backbone(width=recipe.width, blocks=recipe.design.blocks).folded()
        network = Network(backbone, recipe.design, categories=len(recipe.category_ids))
        network.load_state_dict(parts["network"])
        return cls(recipe, network)

    def save(self, path: Path) -> None:
        weights.write(path, self.recipe, {"network": self.network.state_dict()})
