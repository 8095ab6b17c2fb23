"""A trained SCS, as it is stored. The small preset carries its own detector."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import safe_open
from tokenizers import Tokenizer
lazy from transformers import AutoModel, DetrModel

from rea_worker.models import weights
from rea_worker.models.generator.weights import Generator
from rea_worker.models.generator.weights import Recipe as GeneratorRecipe
from rea_worker.models.scs.design import Design
from rea_worker.models.scs.network import MOST_WORDS, Network, Questions
from rea_worker.models.scs.small import SmallNetwork
lazy from rea_worker.models.configuration import read_configuration
lazy from rea_worker.models.scs.full import FullNetwork

type Fetch = Callable[[str], AbstractContextManager[Path]]  # From a pretrained model's name to its folder.


@dataclass(frozen=True, slots=True)
class Recipe:
    design: Design
    text_encoder: str
    image_encoder: str  # A DETR, which only the full preset reads.
    detector: GeneratorRecipe | None = None  # Filled in as it is saved.
    detector_seconds: float = 0  # How much of this round goes on that.
    seconds: float = 0  # Of this round's training so far, the detector's included.
    steps: int = 0  # Since the round was last resumed.


@dataclass
class Scs:
    recipe: Recipe
    network: Network[Any]
    tokenizer: Tokenizer
    detector: Generator | None

    @classmethod
    def new(cls, recipe: Recipe, detector: Generator | None, fetch: Fetch) -> Self:
        with fetch(recipe.text_encoder) as folder:
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            if detector is None:
                encoder = AutoModel.from_pretrained(folder, use_safetensors=True, trust_remote_code=False)
            else:
                vectors = _word_vectors(folder)
        tokenizer.enable_truncation(MOST_WORDS)
        tokenizer.enable_padding()
        if detector is None:
            with fetch(recipe.image_encoder) as folder:
                detr = DetrModel.from_pretrained(
                    folder, config=read_configuration(folder), use_safetensors=True
                )
            return cls(recipe, FullNetwork(recipe.design, detr, encoder), tokenizer, None)
        network = SmallNetwork(recipe.design, vectors, categories=len(detector.recipe.category_ids))
        return cls(recipe, network, tokenizer, detector)

    @classmethod
    def load(cls, path: Path, fetch: Fetch) -> Self:
        recipe, parts = weights.read(path, Recipe)
        model = cls.new(
            recipe, Generator.assemble(recipe.detector, parts) if recipe.detector else None, fetch
        )
        model.network.load_state_dict(parts["network"])
        return model

    def save(self, path: Path) -> None:
        prompter = self.detector.network.state_dict() if self.detector else {}
        recipe = replace(self.recipe, detector=self.detector.recipe if self.detector else None)
        weights.write(path, recipe, {"network": self.network.state_dict(), "prompter": prompter})

    def questions(self, texts: Sequence[str], images: Sequence[int], device: torch.device) -> Questions:
        encoded = self.tokenizer.encode_batch(texts)
        columns = images, [one.ids for one in encoded], [[*map(bool, one.attention_mask)] for one in encoded]
        return Questions(*(torch.tensor(column, device=device) for column in columns))


def _word_vectors(folder: Path) -> torch.Tensor:
    with safe_open(folder / "model.safetensors", "pt") as file:
        for key in file.keys():  # noqa: SIM118
            if "word_embeddings" in key:
                vectors: torch.Tensor = file.get_tensor(key)
                return vectors.float()
    raise ValueError("It holds no word embeddings, as a BERT-like model does.")
