"""Any `transformers` object detector, with fixed labels or zero-shot."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torchvision.ops import box_convert
from transformers import AutoImageProcessor, AutoModelForObjectDetection, pipeline
from transformers.models.auto.modeling_auto import MODEL_FOR_ZERO_SHOT_OBJECT_DETECTION_MAPPING_NAMES

from rea.language.colour import Pixels
from rea_worker.models.configuration import read_configuration
from rea_worker.models.device import Device
from rea_worker.models.folding import fold_batch_norms
from rea_worker.models.interfaces import Detections, Detector

_SHORT_SIDE, _LONG_SIDE = 768, 1333
_SMALLEST_SIDE, _MOST_ZOOM = 448, 2


def load_detector(folder: Path, device: Device) -> Detector:
    is_zero_shot = read_configuration(folder).model_type in MODEL_FOR_ZERO_SHOT_OBJECT_DETECTION_MAPPING_NAMES
    return ZeroShotDetector(folder, device) if is_zero_shot else FixedDetector(folder, device)


class FixedDetector:
    def __init__(self, folder: Path, device: Device) -> None:
        self._device = device
        self._processor = AutoImageProcessor.from_pretrained(folder, trust_remote_code=False)
        self._takes_any_size = bool(self._processor.size.get("shortest_edge"))
        model = AutoModelForObjectDetection.from_pretrained(
            folder, config=read_configuration(folder), use_safetensors=True
        ).eval()
        fold_batch_norms(model)
        if head := getattr(model, "bbox_predictor", None):
            # In bfloat16 a centre moves in steps of 2 px or more, which is much of a pedestrian.
            head.forward = torch.autocast(device.place.type, enabled=False)(head.float().forward)
            head.register_forward_pre_hook(lambda _head, inputs: (inputs[0].float(),))
        self._model = model.to(device.place, memory_format=torch.channels_last)
        self.labels = [label.casefold() for _, label in sorted(model.config.id2label.items())]

    def detect(self, pixels: Pixels, labels: Sequence[str]) -> Detections:
        short_side = min(_SHORT_SIDE, max(_SMALLEST_SIDE, _MOST_ZOOM * min(pixels.shape[:2])))
        size = (
            {"size": {"shortest_edge": short_side, "longest_edge": _LONG_SIDE}}
            if self._takes_any_size
            else {}
        )
        batch = self._processor(Image.fromarray(pixels), return_tensors="pt", **size)["pixel_values"]
        with self._device.inference():
            output = self._model(pixel_values=batch.to(self._device.place, memory_format=torch.channels_last))
        logits = output.logits[0].float().cpu()  # (Q, labels), or (Q, labels + 1) where the last is "nothing"
        scores = logits.softmax(-1)[:, :-1] if logits.shape[1] > len(self.labels) else logits.sigmoid()
        height, width = pixels.shape[:2]
        shares = box_convert(output.pred_boxes[0].double().cpu(), "cxcywh", "xyxy").numpy()
        bounds = shares * [width, height, width, height]
        asked = scores[:, [self.labels.index(label) for label in labels]]
        return Detections(bounds, asked.double().numpy(), scores.amax(-1).double().numpy())


class ZeroShotDetector:
    labels = None

    def __init__(self, folder: Path, device: Device) -> None:
        self._pipeline = pipeline(
            "zero-shot-object-detection",
            str(folder),
            device=device.place,
            model_kwargs={"use_safetensors": True},
        )

    def detect(self, pixels: Pixels, labels: Sequence[str]) -> Detections:
        prompts = [f"{label}." for label in labels]  # Grounding DINO needs the full stop.
        found = self._pipeline(Image.fromarray(pixels), candidate_labels=prompts, threshold=0.02, top_k=300)
        bounds = np.array(
            [[one["box"][edge] for edge in ("xmin", "ymin", "xmax", "ymax")] for one in found], dtype=float
        )
        scores = np.zeros((len(found), len(labels)))
        for row, one in enumerate(found):
            # These models are sure at 0.35 where DETR is at 0.8, so their odds are scaled to match.
            scores[row, prompts.index(one["label"])] = 7.5 * one["score"] / (1 + 6.5 * one["score"])
        return Detections(bounds.reshape(-1, 4), scores, scores.max(axis=1, initial=0))
