"""SAM 2, run at well under its usual size: callers enlarge what matters, and its cost goes with the area."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers import Sam2Config, Sam2Model

from rea.geometry.overlap import Floats
from rea.language.colour import Pixels
from rea_worker.models.device import Device
from rea_worker.models.interfaces import Masks

_MEAN, _DEVIATION = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
_PROMPTS_AT_ONCE = 32


class Sam:
    size = 448  # 28 tokens a side: whole attention windows of 14, with no padding.

    def __init__(self, folder: Path, device: Device) -> None:
        config: Any = Sam2Config.from_pretrained(folder)
        config.prompt_encoder_config.image_size = self.size
        config.vision_config.backbone_feature_sizes = [[self.size // stride] * 2 for stride in (4, 8, 16)]
        model: Any = Sam2Model.from_pretrained(folder, config=config, use_safetensors=True)
        self._model, self._device = model.eval().to(device.place), device

    def in_boxes(self, pixels: Pixels, bounds: Floats) -> Masks:
        with self._device.inference():
            output = self._model(
                self._batch(pixels), input_boxes=self._tensor(bounds)[None], multimask_output=False
            )
        return self._masks(output.pred_masks[0, :, 0])

    def at_points(self, pixels: Pixels, points: Floats) -> tuple[Masks, Floats]:
        logits, quality = [], []
        with self._device.inference():
            embeddings = self._model.get_image_embeddings(self._batch(pixels))
            for chunk in self._tensor(points).split(_PROMPTS_AT_ONCE):
                output = self._model(image_embeddings=embeddings, input_points=chunk[None, :, None])
                found = output.pred_masks[0].flatten(0, 1).float()  # (3 for each point, size / 4, size / 4)
                # A mask that hardly changes with its threshold has a real edge.
                stability = (found > 1).sum((1, 2)) / (found > -1).sum((1, 2)).clamp(min=1)
                score = output.iou_scores[0].flatten().float() * stability
                logits.append(found[score > 0.5])
                quality.append(score[score > 0.5])
        return self._masks(torch.cat(logits)), torch.cat(quality).cpu().double().numpy()

    def _batch(self, pixels: Pixels) -> Tensor:  # (1, 3, size, size)
        return (
            ((torch.tensor(pixels) / 255 - _MEAN) / _DEVIATION).permute(2, 0, 1)[None].to(self._device.place)
        )

    def _tensor(self, values: Floats) -> Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self._device.place)

    def _masks(self, logits: Tensor) -> Masks:  # (N, size / 4, size / 4) -> (N, size, size)
        return (
            (functional.interpolate(logits[:, None].float(), self.size, mode="bilinear")[:, 0] > 0)
            .cpu()
            .numpy()
        )
