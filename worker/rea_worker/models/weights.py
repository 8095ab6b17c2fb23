"""How every trained model is stored: one safetensors file, with its settings in the header."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from rea.storage.files import replacing

type Parts = Mapping[str, Mapping[str, Tensor]]  # Each network's state, by its name.


@dataclass(frozen=True, slots=True)
class DetectorRecipe:
    category_ids: Sequence[int]  # In the order of the network's outputs.
    scale: float  # Images are resized by this.
    crop: int  # The side of those that it was trained on.
    may_turn: bool  # Its images have no up.
    width: int  # The backbone's.
    seconds: float = 0  # Of this round's training so far.
    steps: int = 0  # Since the round was last resumed.
    thresholds: Mapping[int, float] = field(default_factory=dict)


def read[Recipe](path: Path, kind: type[Recipe]) -> tuple[Recipe, Parts]:
    parts = defaultdict[str, dict[str, Tensor]](dict)
    with safe_open(path, "pt") as file:
        for key in file.keys():  # noqa: SIM118
            part, _, name = key.partition(".")
            parts[part][name] = file.get_tensor(key)
        return TypeAdapter(kind).validate_json(file.metadata()["recipe"]), parts


def write(path: Path, recipe: object, parts: Parts) -> None:
    tensors = {f"{part}.{k}": v.cpu().contiguous() for part, state in parts.items() for k, v in state.items()}
    with replacing(path) as partial:
        save_file(tensors, partial, {"recipe": TypeAdapter(type(recipe)).dump_json(recipe).decode()})
