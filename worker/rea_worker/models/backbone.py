"""A ResNet-50, or its start. Taken from a detector, it already knows what objects are."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models.resnet import Bottleneck

from rea.language.colour import Pixels
from rea_worker.models.device import Device
from rea_worker.models.folding import fold_batch_norms

_MEAN, _DEVIATION = (124.0, 116.0, 104.0), 58.0
# Blocks in each stage. The rest, from the third stage's fifth on, add little for small objects.
SHORT = (3, 4, 4)


def _stage(inputs: int, width: int, blocks: int, stride: int) -> nn.Sequential:
    shortcut = nn.Sequential(nn.Conv2d(inputs, 4 * width, 1, stride, bias=False), nn.BatchNorm2d(4 * width))
    rest = (Bottleneck(4 * width, width) for _ in range(blocks - 1))
    return nn.Sequential(Bottleneck(inputs, width, stride, shortcut), *rest)


class Backbone(nn.Module):
    def __init__(self, *, width: int = 64, blocks: Sequence[int] = SHORT) -> None:
        super().__init__()
        self.width, self.mean = width, nn.Buffer(torch.tensor(_MEAN)[:, None, None], persistent=False)
        self.conv1, self.bn1 = nn.Conv2d(3, width, 7, 2, 3, bias=False), nn.BatchNorm2d(width)
        self.stages = [
            _stage(width * 2 ** (n + 1) if n else width, width * 2**n, count, 2 if n else 1)
            for n, count in enumerate(blocks)
        ]
        for number, stage in enumerate(self.stages, 1):
            self.add_module(f"layer{number}", stage)  # The names that checkpoints use.

    @classmethod
    def load(cls, folder: Path, blocks: Sequence[int] = SHORT) -> Backbone:
        """From any model that holds a ResNet-50 under the usual names."""
        weights, backbone = load_file(folder / "model.safetensors"), cls(blocks=blocks)
        prefix = next((key.partition("layer1.")[0] for key in weights if "layer1.0.conv3" in key), "")
        wanted = [key for key in backbone.state_dict() if not key.endswith("num_batches_tracked")]
        if any(prefix + key not in weights for key in wanted):
            raise ValueError("It holds no ResNet-50.")
        backbone.load_state_dict({key: weights[prefix + key] for key in wanted}, strict=False)
        return backbone.folded()

    def folded(self) -> Backbone:
        fold_batch_norms(self)
        return self

    def forward(
        self, pictures: Tensor
    ) -> list[Tensor]:  # (B, 3, H, W), 0 to 255 -> at strides 4, 8 and so on
        stem = functional.max_pool2d(self.bn1(self.conv1((pictures - self.mean) / _DEVIATION)), 3, 2, 1)
        state = stem.relu_()
        return [state := stage(state) for stage in self.stages]


class BackboneMatcher:
    stride = 8

    def __init__(self, backbone: Backbone, device: Device) -> None:
        self._backbone, self._device = device.hold(backbone).eval(), device

    def features(self, pixels: Pixels, pool: Sequence[int]) -> NDArray[np.float32]:
        with self._device.inference():
            _, middle, coarse = self._backbone(self._device.pictures(pixels[None]))
        stages = middle, functional.interpolate(coarse, middle.shape[-2:], mode="bilinear")
        maps = torch.cat([functional.normalize(stage.float(), dim=1) for stage in stages], dim=1)
        pooled = functional.avg_pool2d(
            maps, [*pool], 1, [size // 2 for size in pool], count_include_pad=False
        )
        return pooled[0].permute(1, 2, 0).cpu().numpy()
