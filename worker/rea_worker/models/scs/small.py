"""The small preset. Its tokens are proposals, so that none is coarser than an object, and it points at one.

The coarse decoder points at the sentence's landmark, and marks the target's kind. Each query then hears how
it lies to those, and the fine decoder chooses.

Shapes: B images, S sentences, T proposals, W words, D width.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import lcm

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from rea_worker.models.detr import overlap, perceptron
from rea_worker.models.scs.design import Design
from rea_worker.models.scs.layers import Tokens
from rea_worker.models.scs.network import Answer, Core, Network, Questions
from rea_worker.models.scs.proposals import RELATIONS, THUMBNAIL, TRAITS, Proposals

_NEVER = -1e4
_WORD_NOISE, _PICTURE_DROPOUT = 0.25, 0.3  # Against learning one wording, or the images by heart.


@dataclass(frozen=True)
class Seen:
    tokens: Tokens  # (B, T, D)
    boxes: Tensor  # (B, T, 4)
    relations: Tensor  # (B, T, T, RELATIONS)


class Pointer(nn.Module):
    """Scores queries against a sentence. A product learns that far sooner than a layer of sums."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
        self.sentence = nn.Linear(2 * width, width)

    def forward(self, queries: Tokens, gist: Tensor) -> Tensor:  # (S, T, D), (S, 2 D) -> (S, T)
        logits = torch.einsum("std,sd->st", self.query(queries.state), self.sentence(gist)).float()
        return logits.masked_fill(~queries.is_valid, _NEVER)


class SmallNetwork(Network[Seen]):
    def __init__(self, design: Design, word_vectors: Tensor, *, categories: int) -> None:
        super().__init__()
        width, self.core = design.width, Core(design)
        self.word_vectors = nn.Buffer(
            functional.layer_norm(word_vectors, word_vectors.shape[1:]), persistent=False
        )
        self.from_words = nn.Linear(word_vectors.shape[1], 2 * width)
        self.reader = nn.GRU(2 * width, width, batch_first=True, bidirectional=True)
        self.from_reading = nn.Linear(2 * width, width)
        self.kinds, self.from_traits = nn.Embedding(categories, 2 * width), nn.Linear(TRAITS, 2 * width)
        self.from_picture = nn.Sequential(
            *(nn.Conv2d(6, 16, 3, 3), nn.ReLU(), nn.Flatten(), nn.Dropout(_PICTURE_DROPOUT)),
            nn.Linear(16 * (THUMBNAIL // 3) ** 2, 2 * width),
        )
        self.describe = nn.Sequential(nn.ReLU(), nn.Linear(2 * width, width))
        self.landmark, self.kin, self.target = (Pointer(width) for _ in range(3))
        self.no_landmark, self.relate = nn.Linear(2 * width, 1), perceptron(2 * RELATIONS, width, width)

    def see(self, sights: Sequence[Proposals]) -> Seen:
        # Padding in whole periods leaves the words in their residue classes.
        period = lcm(*self.core.design.dilations(True))
        count = period * max(1, *(-(-len(sight.scores) // period) for sight in sights))

        def padded(arrays: Sequence[NDArray[np.generic]], axes: int = 1) -> Tensor:
            gaps = ([(0, count - len(one))] * axes + [(0, 0)] * (one.ndim - axes) for one in arrays)
            stacked = np.stack([np.pad(one, gap) for one, gap in zip(arrays, gaps, strict=True)])
            return torch.from_numpy(stacked.astype(np.float32)).to(self.word_vectors.device)

        pictures = padded([sight.pictures for sight in sights]).flatten(0, 1).permute(0, 3, 1, 2) / 64 - 2
        state = self.describe(
            self.from_traits(padded([sight.traits() for sight in sights]))
            + self.kinds(padded([sight.kinds for sight in sights]).long()) / 2
            + self.from_picture(pictures).unflatten(0, (len(sights), count))
        )
        tokens = Tokens(state, torch.zeros_like(state), padded([sight.scores for sight in sights]) > 0)
        return Seen(
            tokens, padded([s.boxes for s in sights]), padded([s.relations() for s in sights], axes=2)
        )

    def answer(self, seen: Seen, questions: Questions) -> Answer:
        chances = self._run(seen, questions)[0].softmax(dim=-1) * seen.tokens.is_valid[questions.images]
        return Answer(seen.boxes[questions.images], chances)

    def loss(self, seen: Seen, questions: Questions, targets: Tensor, landmarks: Tensor) -> Tensor:
        target, landmark = self._run(seen, questions)
        boxes = seen.boxes[questions.images]
        on_target, on_landmark = (
            overlap(boxes, one[:, None].nan_to_num())[0] for one in (targets, landmarks)
        )
        on_landmark = torch.cat([on_landmark, (landmarks == 0).all(dim=1, keepdim=True)], dim=1)
        return _pointing_loss(target, on_target) + _pointing_loss(landmark, on_landmark)

    def _run(self, seen: Seen, questions: Questions) -> tuple[Tensor, Tensor]:
        """Logits for the target (S, T), and for the landmark or none (S, T + 1)."""
        words, gist = self._read(questions)
        last, fused = self.core.encode(seen.tokens[questions.images], words, questions.is_word)
        *_, queries = self.core.decode(self.core.coarse, last[:, : seen.boxes.shape[1]], last)
        landmark = torch.cat([self.landmark(queries, gist), self.no_landmark(gist).float()], dim=1)
        weights = torch.stack([landmark.softmax(dim=1)[:, :-1], self.kin(queries, gist).sigmoid()], dim=1)
        heard = weights.new_empty(*queries.is_valid.shape, 2, RELATIONS)
        for image, relations in enumerate(seen.relations):
            is_mine = questions.images == image
            heard[is_mine] = torch.einsum("skj,ijr->sikr", weights[is_mine], relations).float()
        queries = replace(queries, state=queries.state + self.relate(heard.asinh().flatten(2)))
        *_, queries = self.core.decode(self.core.fine, queries, fused)
        return self.target(queries, gist), landmark

    def _read(self, questions: Questions) -> tuple[Tensor, Tensor]:
        """The words (S, W, D) and the gist (S, 2 D). A GRU learns word order sooner than attention."""
        vectors = self.word_vectors[questions.word_ids]
        if self.training:
            vectors = vectors + _WORD_NOISE * torch.randn_like(vectors)
        lengths = questions.is_word.sum(dim=1).cpu()
        packed = pack_padded_sequence(self.from_words(vectors).float(), lengths, True, enforce_sorted=False)
        with torch.autocast(vectors.device.type, enabled=False):
            read, ends = self.reader(packed)
        return self.from_reading(pad_packed_sequence(read, True)[0]), ends.transpose(0, 1).flatten(1)


def _pointing_loss(logits: Tensor, fits: Tensor) -> Tensor:  # (S, T), (S, T)
    """Any box that fits will do, and a tighter one better. Where none fits, nothing is taught."""
    worth = (fits > 0.5) * fits / fits.amax(dim=1, keepdim=True).clamp(min=0.5)
    hit = (logits.log_softmax(dim=1) + (worth**2).clamp(min=1e-12).log()).logsumexp(dim=1)
    is_taught = worth.any(dim=1)
    return -(hit * is_taught).sum() / is_taught.sum().clamp(min=1)
