"""A trained generator, as it is stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from torch import Tensor

from rea_worker.models import weights
from rea_worker.models.backbone import Backbone
from rea_worker.models.generator.network import Network


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe(weights.DetectorRecipe):
    segmenter: str = ""  # The SAM that the decoder belongs to.


@dataclass
class Generator:
    recipe: Recipe
    network: Network
    decoder: Mapping[str, Tensor]  # SAM's. Empty where tuning has not beaten the stock one.

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.assemble(*weights.read(path, Recipe))

    @classmethod
    def assemble(cls, recipe: Recipe, parts: weights.Parts) -> Self:
        network = Network(Backbone(width=recipe.width).folded(), categories=len(recipe.category_ids))
        network.load_state_dict(parts["prompter"])
        return cls(recipe, network, parts["decoder"])

    def save(self, path: Path) -> None:
        weights.write(path, self.recipe, {"prompter": self.network.state_dict(), "decoder": self.decoder})
