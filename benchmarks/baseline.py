"""The plain tiled detector that the pipeline is timed against. It has none of the product's speed-ups."""

from pathlib import Path

import torch
from PIL import Image
from torchvision.ops import batched_nms
from transformers import AutoImageProcessor, AutoModelForObjectDetection

from rea_worker.models.device import best_device
from rea_worker.pipeline.windows import tiles


class TiledDetector:
    """The whole image and 576-pixel tiles, each enlarged to 800, on the product's device and precision."""

    def __init__(self, name: str) -> None:
        self._device = best_device()
        self._processor = AutoImageProcessor.from_pretrained(name)
        self._model = AutoModelForObjectDetection.from_pretrained(name).eval().to(self._device.place)

    def count(self, path: Path) -> int:
        image = Image.open(path).convert("RGB")
        whole, found = (0, 0, *image.size), []
        for window in (whole, *tiles(*image.size, size=576, overlap=64)):
            tile = image.crop(window)
            with self._device.inference():
                output = self._model(**self._processor(tile, return_tensors="pt").to(self._device.place))
            output.logits, output.pred_boxes = output.logits.float().cpu(), output.pred_boxes.float().cpu()
            [result] = self._processor.post_process_object_detection(output, 0.75, [tile.size[::-1]])
            boxes = result["boxes"] + torch.tensor(window[:2] * 2)
            is_cut = (
                ((boxes - torch.tensor(window)).abs() < 2) & (torch.tensor(window) != torch.tensor(whole))
            ).any(1)
            found.append((boxes[~is_cut], result["scores"][~is_cut], result["labels"][~is_cut]))
        return len(batched_nms(*map(torch.cat, zip(*found, strict=True)), 0.4))
