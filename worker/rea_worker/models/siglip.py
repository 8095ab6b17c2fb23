"""SigLIP: which of several descriptions fits a picture."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import batched
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor
from torch.nn.functional import normalize
from transformers import AutoModel, AutoProcessor

from rea.geometry.overlap import Floats
from rea.language.colour import Pixels
from rea_worker.models.device import Device


class Siglip:
    def __init__(self, folder: Path, device: Device) -> None:
        self._device = device
        self._processor = AutoProcessor.from_pretrained(folder, trust_remote_code=False)
        model = AutoModel.from_pretrained(
            folder, dtype=device.dtype, use_safetensors=True, trust_remote_code=False
        )
        self._model = model.eval().to(device.place)
        self._option = lru_cache(maxsize=4096)(self._embed_option)

    @torch.inference_mode()
    def choose(self, crops: Sequence[Pixels], *questions: Sequence[Sequence[str]]) -> list[Floats]:
        batches = batched(crops, 8, strict=False)
        pictures = torch.cat([self._embed_crops(batch) for batch in batches])  # (crops, D)
        pictures *= self._model.logit_scale.float().exp().cpu()
        options = (
            torch.stack([self._option(tuple(option)) for option in question]) for question in questions
        )
        return [(pictures @ texts.T).softmax(-1).double().numpy() for texts in options]

    def _embed_crops(self, crops: Sequence[Pixels]) -> Tensor:
        images = [Image.fromarray(crop) for crop in crops]
        batch = self._processor(images=images, return_tensors="pt")["pixel_values"]
        output = self._model.get_image_features(pixel_values=batch.to(self._device.place, self._device.dtype))
        return normalize(output.pooler_output.float().cpu(), dim=-1)

    def _embed_option(self, wordings: tuple[str, ...]) -> Tensor:
        # It was trained on texts padded to full length, and reads the last position.
        tokens = self._processor(
            text=list(wordings), padding="max_length", truncation=True, return_tensors="pt"
        )
        output = self._model.get_text_features(input_ids=tokens["input_ids"].to(self._device.place))
        return normalize(normalize(output.pooler_output.float().cpu(), dim=-1).mean(0), dim=0)
