"""Backbone, neck, encoder, proposals, and a decoder that refines the best of them.

Shapes: B square tiles, T tokens, Q queries, C categories, D width. Boxes are in shares of the tile's side.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from rea_worker.models.ars_detr import angles
from rea_worker.models.ars_detr.denoising import Slots
from rea_worker.models.ars_detr.design import Design
from rea_worker.models.ars_detr.layers import DecoderLayer, DeformableLayer
from rea_worker.models.backbone import Backbone
from rea_worker.models.detr import RARE, cell_centres, perceptron, sine_code, start_at

_NEVER = -1e4  # The logit of a proposal that must be neither chosen nor matched.


@dataclass(frozen=True)
class Guesses:
    logits: Tensor  # (B, Q, C)
    boxes: Tensor  # (B, Q, 4): the centre, and the box's own long and short sides
    angles: Tensor  # (B, Q, 180), logits

    @property
    def oriented(self) -> Tensor:  # (B, Q, 5)
        return torch.cat([self.boxes, angles.decode(self.angles)[..., None]], dim=-1).detach()

    def part(self, queries: slice) -> Guesses:
        return Guesses(self.logits[:, queries], self.boxes[:, queries], self.angles[:, queries])


@dataclass(frozen=True)
class Output:
    priors: Tensor  # (T, 4)
    proposals: Guesses  # One for each token.
    layers: Sequence[Guesses]
    denoised: Sequence[Guesses]
    scores: Tensor  # (B, Q, C), of the last layer's boxes, which are the answer


class Head(nn.Module):
    def __init__(self, width: int, categories: int) -> None:
        super().__init__()
        self.classify, self.angle = nn.Linear(width, categories), nn.Linear(width, angles.BINS)
        self.move = perceptron(width, width, width, 4)
        nn.init.constant_(self.classify.bias, RARE)
        start_at(self.move[-1])

    def forward(self, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.classify(state).float(), self.move(state).float(), self.angle(state).float()


class Network(nn.Module):
    def __init__(self, backbone: Backbone, design: Design, *, categories: int) -> None:
        super().__init__()
        self.design, self.backbone, width = design, backbone, design.width
        channels = [backbone.width * stride for stride in design.strides[:-1]]
        necks = [nn.Conv2d(count, width, 1, bias=False) for count in channels]
        necks.append(nn.Conv2d(width if design.is_quick else channels[-1], width, 3, 2, 1, bias=False))
        self.neck = nn.ModuleList(nn.Sequential(neck, nn.GroupNorm(width // 8, width)) for neck in necks)
        self.level_codes = nn.Parameter(torch.randn(len(necks), width))
        self.encoder = nn.ModuleList(DeformableLayer(design) for _ in range(design.encoder_layers))
        self.propose = nn.Sequential(nn.Linear(width, width), nn.LayerNorm(width))
        self.content, self.labels = nn.Embedding(design.queries, width), nn.Embedding(categories, width)
        self.position = perceptron(2 * width, width, width)
        self.decoder = nn.ModuleList(DecoderLayer(design) for _ in range(design.decoder_layers))
        self.norm = nn.LayerNorm(width)
        self.heads = nn.ModuleList(Head(width, categories) for _ in range(design.decoder_layers + 1))
        for parameter in (*self.encoder.parameters(), *self.decoder.parameters()):
            if parameter.dim() > 1 and parameter.any():  # Those that start at zero stay so.
                nn.init.xavier_uniform_(parameter)

    def maps(self, pictures: Tensor) -> list[Tensor]:
        """The backbone's part. It takes any shape, so tiles that overlap can share it."""
        return self.backbone(pictures)[1 - len(self.neck) :]  # type: ignore[no-any-return]

    def forward(self, maps: Sequence[Tensor], slots: Slots | None = None) -> Output:
        tokens, sides, priors = self._encode(maps)
        is_valid = ((priors > 0.01) & (priors < 0.99)).all(dim=-1, keepdim=True)  # (T, 1)
        features = self.propose(tokens * is_valid)
        logits, moves, turns = self.heads[0](features)
        proposals = Guesses(logits.masked_fill(~is_valid, _NEVER), self._moved(priors, moves), turns)

        objectness = proposals.logits.amax(-1) if self.design.is_quick else proposals.logits[..., 0]
        best = objectness.topk(min(self.design.queries, len(priors))).indices[..., None]  # (B, Q, 1)
        references = proposals.oriented.take_along_dim(best, dim=1)
        queries = self.content.weight[: best.shape[1]].expand(len(best), -1, -1)
        if self.design.is_quick:
            queries = features.take_along_dim(best, dim=1)
        is_hidden, count = None, 0
        if slots:
            is_hidden, count = slots.hidden(best.shape[1]), len(slots.objects)
            queries = torch.cat([self.labels(slots.categories), queries], dim=1)
            references = torch.cat([slots.boxes, references], dim=1)
        layers = self._decode(queries, references, tokens, sides, is_hidden)
        matching, denoised = ([g.part(part) for g in layers] for part in (slice(count, None), slice(count)))
        scores = matching[-1].logits.sigmoid()
        if self.design.is_quick:
            # A proposal knows how well its box fits, and the decoder whether it is a double.
            scores = (scores * proposals.logits.take_along_dim(best, dim=1).sigmoid()).sqrt()
        return Output(priors, proposals, matching, denoised, scores)

    def _encode(self, maps: Sequence[Tensor]) -> tuple[Tensor, list[int], Tensor]:
        """The tokens (B, T, D), the side of each level's square of them, and their prior boxes (T, 4)."""
        design = self.design
        levels = [neck(level) for neck, level in zip(self.neck, maps, strict=False)]
        levels.append(self.neck[-1](levels[-1] if design.is_quick else maps[-1]))
        if design.is_quick:  # Frozen fine maps know little of what they show.
            for n in reversed(range(len(maps) - 1)):
                levels[n] = levels[n] + functional.interpolate(levels[n + 1], scale_factor=2)
        sides, device = [level.shape[-1] for level in levels], levels[0].device
        centres = torch.cat([cell_centres(side, side, device) for side in sides])  # (T, 2)
        level_of = torch.cat([torch.full([side**2], n, device=device) for n, side in enumerate(sides)])
        position = self.level_codes[level_of] + sine_code(centres, design.width // 2)
        tokens = torch.cat([level.flatten(2).mT for level in levels], dim=1)
        for layer in self.encoder:
            tokens = layer(tokens, position, centres[None], tokens, sides)
        smallest = min(2.2 / sides[0], 0.2) if design.is_quick else 0.05
        return tokens, sides, torch.cat([centres, (smallest * 2 ** level_of[:, None]).expand(-1, 2)], dim=1)

    def _decode(
        self, queries: Tensor, references: Tensor, tokens: Tensor, sides: list[int], is_hidden: Tensor | None
    ) -> list[Guesses]:
        layers, live = [], references[..., :4]
        for layer, head in zip(self.decoder, self.heads[1:], strict=True):
            folded = angles.fold(references)
            if not self.design.rotated_attention:
                folded[..., 4] = 0
            position = self.position(sine_code(folded[..., :4], self.design.width // 2))
            queries = layer(queries, position, folded, tokens, sides, is_hidden)
            logits, moves, turns = head(self.norm(queries))
            # The loss reaches back to the move before this one, and no further.
            layers.append(Guesses(logits, self._moved(live, moves), turns))
            live, references = self._moved(references[..., :4], moves), layers[-1].oriented
        return layers

    def _moved(self, boxes: Tensor, moves: Tensor) -> Tensor:  # (..., 4), (..., 4) -> (..., 4)
        if not self.design.is_quick:
            return (boxes.logit(eps=1e-3) + moves).sigmoid()
        centres = boxes[..., :2] + moves[..., :2] * boxes[..., 2:].mean(dim=-1, keepdim=True).detach() / 4
        return torch.cat([centres, boxes[..., 2:] * (moves[..., 2:] / 2).clamp(-2, 2).exp()], dim=-1)
