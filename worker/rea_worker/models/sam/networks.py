"""SAM 2 and the original SAM behind one pair of calls, for square pictures of any side that 32 divides.

Shapes: a picture of S x S pixels gives s x s tokens, D wide; P prompts of K points each give M masks each.
"""

from abc import ABC, abstractmethod
from math import tau
from pathlib import Path
from typing import Any

import torch
from segment_anything import sam_model_registry
from torch import Tensor, nn
from torch.nn import functional
from transformers import Sam2Config, Sam2Model

_MEAN, _DEVIATION = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)
_ORIGINALS = frozendict({768: "vit_b", 1024: "vit_l", 1280: "vit_h"})  # By the encoder's width.


class Network(nn.Module, ABC):
    """The decoder is passed in, so that tuned ones can share an encoder."""

    def __init__(self, model: Any, *, frequencies: Tensor, roles: Tensor) -> None:
        super().__init__()
        self.model = model
        self._frequencies = nn.Buffer(frequencies.detach())  # (2, D / 2)
        self._roles = nn.Buffer(roles.detach())  # (4, D), in the order of `Role`

    def encode(self, picture: Tensor) -> list[Tensor]:  # (S, S, 3), 0 to 255 -> maps, the coarsest last
        mean, deviation = (torch.tensor(values, device=picture.device) for values in (_MEAN, _DEVIATION))
        return self._encode(((picture - mean) / deviation).permute(2, 0, 1)[None])

    def decode(
        self, decoder: nn.Module, features: list[Tensor], points: Tensor, roles: Tensor
    ) -> tuple[Tensor, Tensor]:
        """From points (P, K, 2), as shares of the side, to logits (P, M, S / 4, S / 4) and qualities (P, M).

        A single point is ambiguous, and gets three masks.
        """
        side, prompts = features[-1].shape[-1], self.model.prompt_encoder
        steps = (torch.arange(side, device=points.device) + 0.5) / side
        grid = self._place(torch.stack(torch.meshgrid(steps, steps, indexing="xy"), dim=-1))  # (s, s, D)
        padding = prompts.not_a_point_embed.weight.expand(len(points), 1, -1)
        tokens = torch.cat([self._place(points) + self._roles[roles], padding], dim=1)  # (P, K + 1, D)
        inputs = (
            features[-1],
            grid.permute(2, 0, 1)[None],
            tokens,
            prompts.no_mask_embed.weight[..., None, None],
        )
        logits, quality = self._decode(decoder, inputs, features[:-1], is_ambiguous=points.shape[1] == 1)
        return logits.float(), quality.float()

    def _place(self, points: Tensor) -> Tensor:  # (..., 2) -> (..., D)
        # Not a matrix product, which mixed precision would round by several pixels.
        phases = tau * ((2 * points - 1)[..., None] * self._frequencies).sum(-2)
        return torch.cat([phases.sin(), phases.cos()], dim=-1)

    @abstractmethod
    def _encode(self, batch: Tensor) -> list[Tensor]: ...

    @abstractmethod
    def _decode(
        self, decoder: nn.Module, inputs: tuple[Tensor, ...], finer: list[Tensor], *, is_ambiguous: bool
    ) -> tuple[Tensor, Tensor]: ...


class Sam2(Network):
    def __init__(self, model: Any) -> None:
        prompts = model.prompt_encoder
        super().__init__(
            model, frequencies=prompts.shared_embedding.positional_embedding, roles=prompts.point_embed.weight
        )

    def _encode(self, batch: Tensor) -> list[Tensor]:
        model = self.model
        fine, middle, coarse = model.vision_encoder(batch).fpn_hidden_states
        coarse = coarse + model.no_memory_embedding.view(1, -1, 1, 1)
        return [model.mask_decoder.conv_s0(fine), model.mask_decoder.conv_s1(middle), coarse]

    def _decode(
        self, decoder: nn.Module, inputs: tuple[Tensor, ...], finer: list[Tensor], *, is_ambiguous: bool
    ) -> tuple[Tensor, Tensor]:
        features, grid, tokens, no_mask = inputs
        logits, quality, *_ = decoder(features, grid, tokens[None], no_mask, is_ambiguous, finer)
        return logits[0], quality[0]


class OriginalSam(Network):
    def __init__(self, model: Any) -> None:
        prompts = model.prompt_encoder
        roles = torch.cat([role.weight for role in prompts.point_embeddings])
        super().__init__(model, frequencies=prompts.pe_layer.positional_encoding_gaussian_matrix, roles=roles)

    def _encode(self, batch: Tensor) -> list[Tensor]:
        encoder = self.model.image_encoder
        tokens = encoder.patch_embed(batch)  # (1, s, s, width)
        places = functional.interpolate(
            encoder.pos_embed.permute(0, 3, 1, 2), tokens.shape[1:3], mode="bicubic"
        )
        tokens = tokens + places.permute(0, 2, 3, 1)
        for block in encoder.blocks:
            tokens = block(tokens)
        return [encoder.neck(tokens.permute(0, 3, 1, 2))]

    def _decode(
        self, decoder: nn.Module, inputs: tuple[Tensor, ...], finer: list[Tensor], *, is_ambiguous: bool
    ) -> tuple[Tensor, Tensor]:
        logits, quality = decoder(*inputs, is_ambiguous)
        return logits, quality


def load_network(path: Path) -> Network:
    """From a `transformers` folder of SAM 2, or a checkpoint file of the original."""
    if path.is_dir():
        config = Sam2Config.from_pretrained(path)
        return Sam2(Sam2Model.from_pretrained(path, config=config, use_safetensors=True))
    state = torch.load(path, map_location="cpu", weights_only=True)  # It can run no code.
    places = state.get("image_encoder.pos_embed") if isinstance(state, dict) else None
    if places is None or places.shape[-1] not in _ORIGINALS:
        raise ValueError("It is no checkpoint of SAM ViT-B, ViT-L or ViT-H.")
    model = sam_model_registry[_ORIGINALS[places.shape[-1]]]()
    model.load_state_dict(state)
    return OriginalSam(model)
