"""The loss of every decoder layer, of its denoising slots, and of the proposals, added up unweighted.

Shapes: B tiles, Q guesses, C categories, N matches.
"""

from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import sigmoid_focal_loss

from rea_worker.models.ars_detr import angles
from rea_worker.models.ars_detr.denoising import Slots, Targets
from rea_worker.models.ars_detr.design import Design
from rea_worker.models.ars_detr.matcher import (
    CLASS_WEIGHT,
    GIOU_WEIGHT,
    L1_WEIGHT,
    Matches,
    aligned,
    one_to_many,
    one_to_one,
)
from rea_worker.models.ars_detr.network import Guesses, Output
from rea_worker.models.detr import overlap

_DENSE_WEIGHT = 2


def loss(output: Output, targets: Targets, slots: Slots | None, design: Design) -> Tensor:
    labels = angles.labels(targets.boxes, ar_csl=design.ar_csl).float().to(targets.boxes.device)
    marker = _Marker(targets, labels, design)
    parts = [marker.matched(guesses) for guesses in output.layers]
    if slots:
        parts += [marker.denoised(guesses, slots) for guesses in output.denoised]
    if design.is_quick:
        parts.append(_DENSE_WEIGHT * marker.dense(output.proposals, output.priors))
    else:  # To the proposals, every object is of the first category.
        is_known = targets.is_known.all(dim=-1, keepdim=True).expand_as(targets.is_known)
        alike = replace(targets, categories=torch.zeros_like(targets.categories), is_known=is_known)
        parts.append(_Marker(alike, labels, design).matched(output.proposals))
    return torch.stack(parts).sum()


@dataclass(frozen=True)
class _Marker:
    targets: Targets
    labels: Tensor  # (B, n, 180)
    design: Design

    def matched(self, guesses: Guesses) -> Tensor:
        matches = one_to_one(guesses, self.targets, self.labels, self.design)
        return self._sparse(guesses, matches, self._known(guesses.boxes))

    def denoised(self, guesses: Guesses, slots: Slots) -> Tensor:
        tiles, positives = (slots.is_real & slots.is_positive).nonzero().unbind(1)
        return self._sparse(
            guesses, Matches(tiles, positives, slots.objects[positives]), slots.is_real[..., None]
        )

    def dense(self, proposals: Guesses, priors: Tensor) -> Tensor:
        """A token's score is taught to be its box's quality, so that an object's best token comes first."""
        matches, quality = one_to_many(proposals, priors, self.targets)
        wanted, logits = self._scores(proposals, matches, quality), proposals.logits
        weight = (self._known(priors.expand(len(logits), -1, -1)) | (wanted > 0)) * (
            logits.sigmoid() - wanted
        ).abs()
        scoring = (
            functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none") * weight
        ).sum()
        boxing = (self._boxing(proposals, matches) * quality).sum()
        return (CLASS_WEIGHT * scoring + boxing) / quality.sum().clamp(min=4)

    def _sparse(self, guesses: Guesses, matches: Matches, is_known: Tensor) -> Tensor:
        wanted = self._scores(guesses, matches, 1)
        scoring = (sigmoid_focal_loss(guesses.logits, wanted) * (is_known | (wanted > 0))).sum()
        return torch.div(
            CLASS_WEIGHT * scoring + self._boxing(guesses, matches).sum(), max(len(matches.tiles), 1)
        )

    def _scores(self, guesses: Guesses, matches: Matches, scores: Tensor | float) -> Tensor:  # (B, Q, C)
        wanted = torch.zeros_like(guesses.logits)
        wanted[matches.tiles, matches.guesses, self.targets.categories[matches.tiles, matches.objects]] = (
            scores
        )
        return wanted

    def _boxing(self, guesses: Guesses, matches: Matches) -> Tensor:  # (N,)
        guess, truth = (matches.tiles, matches.guesses), (matches.tiles, matches.objects)
        boxes, wanted = guesses.boxes[guess], self.targets.boxes[truth]
        _, giou = overlap(*aligned(boxes, wanted)) if self.design.is_quick else overlap(boxes, wanted)
        entropy = functional.binary_cross_entropy_with_logits(
            guesses.angles[guess], self.labels[truth], reduction="none"
        ).mean(-1)
        return (
            L1_WEIGHT * (boxes - wanted[:, :4]).abs().sum(-1)
            + GIOU_WEIGHT * (1 - giou)
            + self.design.angle_weight * entropy * (angles.sensitivity(wanted) if self.design.ar_loss else 1)
        )

    def _known(self, boxes: Tensor) -> Tensor:  # (B, Q, 4) -> (B, Q, C)
        """Whether a wrong guess here may be called wrong. It may not where an object could lack a box."""
        is_known = self.targets.is_known
        x, y = (boxes[..., :2] * is_known.shape[1]).long().clamp(0, is_known.shape[1] - 1).unbind(-1)
        return is_known[torch.arange(len(boxes), device=boxes.device)[:, None], y, x]
