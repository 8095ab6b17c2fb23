"""The paper's form: DETR's grid of tokens, BERT's words, and a few learned queries that regress the box.

Shapes: B images, S sentences, T cells, Q queries, D width.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import sigmoid_focal_loss
from transformers import DetrModel, PreTrainedModel

from rea.language.colour import Pixels
from rea_worker.models.detr import RARE, cell_centres, class_cost, overlap, perceptron, sine_code
from rea_worker.models.scs.design import Design
from rea_worker.models.scs.layers import Tokens
from rea_worker.models.scs.network import Answer, Core, Network, Questions
from rea_worker.pipeline.windows import Lens, resized

SIDE, _STRIDE = 640, 32
_QUERIES = 12  # Every residue class of the dilations 1 to 4 gets equally many.
_MEAN, _DEVIATION = (123.7, 116.3, 103.5), (58.4, 57.1, 57.4)
_CLASS_WEIGHT, _L1_WEIGHT, _GIOU_WEIGHT = 2, 5, 2


@dataclass(frozen=True)
class Frame:
    pixels: Pixels
    scale: float  # Of the image's own pixels.

    @classmethod
    def of(cls, pixels: Pixels) -> Frame:
        scale = SIDE / max(pixels.shape[:2])
        return cls(resized(pixels, scale)[:, :], scale)

    def through(self, lens: Lens) -> Frame:
        left, top, right, bottom = (round(edge * self.scale) for edge in lens.window)
        return Frame.of(
            np.flip(self.pixels[top : max(bottom, top + 1), left : max(right, left + 1)], lens.axes).copy()
        )


class FullNetwork(Network[Tokens]):
    def __init__(self, design: Design, detr: DetrModel, bert: PreTrainedModel) -> None:
        super().__init__()
        detr.decoder = detr.query_position_embeddings = None  # type: ignore[assignment]
        self.detr, self.bert, self.core, width = detr, bert, Core(design), design.width
        self.from_image = nn.Linear(detr.config.d_model, width)
        self.from_text = nn.Linear(bert.config.hidden_size, width)
        self.queries = nn.Parameter(torch.randn(2, _QUERIES, width))  # Their content, and their position.
        self.norm, self.box = nn.LayerNorm(width), perceptron(width, width, width, 4)
        self.score, self.mask = nn.Linear(width, 1), nn.Linear(width, 1)
        nn.init.constant_(self.score.bias, RARE)

    def see(self, sights: Sequence[Frame]) -> Tokens:
        device, cells = self.queries.device, SIDE // _STRIDE
        pictures = torch.zeros(len(sights), SIDE, SIDE, 3)
        is_valid = torch.zeros(len(sights), cells, cells).bool()
        for picture, valid, sight in zip(pictures, is_valid, sights, strict=True):
            height, width = sight.pixels.shape[:2]
            picture[:height, :width] = torch.from_numpy((sight.pixels - _MEAN) / _DEVIATION)
            valid[: -(-height // _STRIDE), : -(-width // _STRIDE)] = True
        inputs = pictures.to(device).permute(0, 3, 1, 2), is_valid.to(device)
        features, valid = self.detr.backbone(*inputs)[-1]
        codes = self.detr.position_embedding(
            shape=features.shape, device=device, dtype=torch.float32, mask=valid
        )
        state = self.detr.encoder(
            inputs_embeds=self.detr.input_projection(features).flatten(2).mT,
            attention_mask=valid.flatten(1),
            spatial_position_embeddings=codes.flatten(2).mT,
        ).last_hidden_state
        position = sine_code(cell_centres(cells, cells, device), self.core.design.width // 2)
        return Tokens(self.from_image(state), position.expand(len(sights), -1, -1), valid.flatten(1))

    def answer(self, seen: Tokens, questions: Questions) -> Answer:
        boxes, logits, _ = self._run(seen, questions)
        return Answer(boxes[-1], logits[-1].sigmoid())

    def loss(self, seen: Tokens, questions: Questions, targets: Tensor, landmarks: Tensor) -> Tensor:
        boxes, logits, mask = self._run(seen, questions)
        wanted = targets[:, None]
        boxing = _L1_WEIGHT * (boxes - wanted).abs().sum(-1) + _GIOU_WEIGHT * (1 - overlap(boxes, wanted)[1])
        # With one target, the Hungarian match is just the cheapest query.
        is_matched = functional.one_hot(
            (boxing + _CLASS_WEIGHT * class_cost(logits)).argmin(-1), _QUERIES
        ).float()
        scoring = _CLASS_WEIGHT * sigmoid_focal_loss(logits, is_matched)
        return torch.add((scoring + boxing * is_matched).sum() / len(targets), _mask_loss(mask, targets))

    def _run(self, seen: Tokens, questions: Questions) -> tuple[Tensor, Tensor, Tensor]:
        """Boxes (decoder layers, S, Q, 4) with their logits, and the cells' logits (S, T)."""
        words = self.bert(questions.word_ids, attention_mask=questions.is_word).last_hidden_state
        last, fused = self.core.encode(seen[questions.images], self.from_text(words), questions.is_word)
        content, position = self.queries[:, None].expand(-1, len(words), -1, -1)
        queries = Tokens(content, position, torch.ones_like(content[..., 0], dtype=torch.bool))
        coarse = [*self.core.decode(self.core.coarse, queries, last)]
        layers = [*coarse, *self.core.decode(self.core.fine, coarse[-1], fused)]
        state = self.norm(torch.stack([layer.state for layer in layers]))
        mask = self.mask(fused.state[:, : seen.state.shape[1]])
        return self.box(state).float().sigmoid(), self.score(state)[..., 0].float(), mask[..., 0].float()


def _mask_loss(logits: Tensor, targets: Tensor) -> Tensor:  # (S, T), (S, 4)
    """Focal and Dice, against how much of each cell the box covers."""
    cells = SIDE // _STRIDE
    apart = (cell_centres(cells, cells, targets.device) - targets[:, None, :2]).abs()  # (S, T, 2)
    sides = targets[:, None, 2:]
    covered = ((sides + 1 / cells) / 2 - apart).minimum(sides).clamp(0, 1 / cells).prod(-1)
    wanted, chances = covered / covered.amax(1, keepdim=True).clamp(min=1e-12), logits.sigmoid()
    dice = 1 - (2 * (chances * wanted).sum(1) + 1) / (chances.sum(1) + wanted.sum(1) + 1)
    return torch.add(sigmoid_focal_loss(logits, wanted, reduction="mean"), dice.mean())
