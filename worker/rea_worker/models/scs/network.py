"""What both presets share: the encoder (SCE), the coarse decoder (SCD) and the fine one (SSD).

Shapes: S sentences, each with T tokens of its image and W words; Q queries; D width.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from rea_worker.models.scs.design import Design
from rea_worker.models.scs.layers import Attend, DecoderLayer, Feed, Tokens
from rea_worker.pipeline.windows import Lens

MOST_WORDS = 40


class Sight(Protocol):
    """What a preset keeps of an image."""

    def through(self, lens: Lens) -> Self: ...


@dataclass(frozen=True)
class Answer:
    """Boxes are upright (cx, cy, w, h), in shares of the image's long side."""

    boxes: Tensor  # (S, Q, 4)
    chances: Tensor  # (S, Q)


class Core(nn.Module):
    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        self.word_codes = nn.Parameter(0.1 * torch.randn(MOST_WORDS, design.width))
        self.modality_codes = nn.Parameter(0.1 * torch.randn(2, design.width))
        self.encoder = nn.ModuleList(
            nn.Sequential(Attend(design, design.dilations(design.sce)), Feed(design))
            for _ in range(design.encoder_layers)
        )
        self.layer_weights = nn.Parameter(torch.zeros(design.encoder_layers))
        self.coarse = nn.ModuleList(
            DecoderLayer(design, design.dilations(design.scd)) for _ in range(design.coarse_layers)
        )
        self.fine = nn.ModuleList(DecoderLayer(design, [1]) for _ in range(design.fine_layers))

    def encode(self, image: Tokens, words: Tensor, is_word: Tensor) -> tuple[Tokens, Tokens]:
        """The memories (S, T + W, D) of the coarse and of the fine decoder.

        The words come last, so that their padding moves no token to another residue class.
        """
        word_codes = self.word_codes[: words.shape[1]].expand_as(words)
        tokens = Tokens(
            torch.cat([image.state, words], dim=1),
            torch.cat([image.position + self.modality_codes[0], word_codes + self.modality_codes[1]], dim=1),
            torch.cat([image.is_valid, is_word], dim=1),
        )
        states = [
            functional.layer_norm((tokens := layer(tokens)).state, words.shape[-1:]) for layer in self.encoder
        ]
        fused = torch.einsum("l,l...->...", self.layer_weights.softmax(0), torch.stack(states))
        last = replace(tokens, state=states[-1])
        return last, replace(tokens, state=fused) if self.design.ssd else last

    @staticmethod
    def decode(layers: nn.ModuleList, queries: Tokens, memory: Tokens) -> Iterator[Tokens]:
        for layer in layers:
            yield (queries := layer(queries, memory))


@dataclass(frozen=True)
class Questions:
    """Sentences about a few images."""

    images: Tensor  # (S,), which one each is about
    word_ids: Tensor  # (S, W)
    is_word: Tensor  # (S, W)


class Network[Seen](nn.Module):
    """A preset. An image is encoded once, for any number of sentences."""

    core: Core

    def see(self, sights: Sequence[Any]) -> Seen:
        raise NotImplementedError

    def answer(self, seen: Seen, questions: Questions) -> Answer:
        raise NotImplementedError

    def loss(self, seen: Seen, questions: Questions, targets: Tensor, landmarks: Tensor) -> Tensor:
        """Both are boxes (S, 4). A landmark is all zeros where there is none, and NaN where nobody knows."""
        raise NotImplementedError
