"""A trained generator as it is stored: one safetensors file, with its recipe in the header."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from rea.storage.files import replacing
from rea_worker.models.backbone import Backbone
from rea_worker.models.generator.network import Network


@dataclass(frozen=True, slots=True)
class Recipe:
    category_ids: Sequence[int]  # In the order of the network's outputs.
    scale: float  # Images are resized by this.
    crop: int  # The side of those that it was trained on.
    may_turn: bool  # Its images have no up.
    width: int
    segmenter: str  # The SAM that the decoder belongs to.
    seconds: float = 0  # Of this round's training so far.
    steps: int = 0  # Of the prompter, since the round was last resumed.
    thresholds: Mapping[int, float] = field(default_factory=dict)


@dataclass
class Generator:
    recipe: Recipe
    network: Network
    decoder: Mapping[str, Tensor]  # SAM's. Empty where tuning has not beaten the stock one.

    @classmethod
    def load(cls, path: Path) -> Self:
        parts: dict[str, dict[str, Tensor]] = {"prompter": {}, "decoder": {}}
        with safe_open(path, "pt") as file:
            recipe = TypeAdapter(Recipe).validate_json(file.metadata()["recipe"])
            for key in file.keys():  # noqa: SIM118
                part, _, name = key.partition(".")
                parts[part][name] = file.get_tensor(key)
        network = Network(Backbone(width=recipe.width).folded(), categories=len(recipe.category_ids))
        network.load_state_dict(parts["prompter"])
        return cls(recipe, network, parts["decoder"])

    def save(self, path: Path) -> None:
        parts = {"prompter": self.network.state_dict(), "decoder": self.decoder}
        tensors = {
            f"{part}.{k}": v.cpu().contiguous() for part, state in parts.items() for k, v in state.items()
        }
        with replacing(path) as partial:
            save_file(tensors, partial, {"recipe": TypeAdapter(Recipe).dump_json(self.recipe).decode()})
