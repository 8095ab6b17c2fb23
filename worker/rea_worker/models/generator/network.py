"""A backbone, a narrow feature pyramid down to stride 4, and a score and a box at every cell."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from rea_worker.models.backbone import Backbone

STRIDE = 4


def _block(inputs: int, outputs: int, kernel: int, dilation: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, 1, dilation * (kernel // 2), dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Network(nn.Module):
    """Shapes: B pictures of H x W pixels, which give h x w cells; C categories."""

    def __init__(self, backbone: Backbone, *, categories: int) -> None:
        super().__init__()
        self.backbone, unit = backbone, backbone.width
        wide, narrow = 2 * unit, unit
        self.coarse = nn.Sequential(_block(16 * unit, wide, 1), _block(wide, wide, 3, dilation=2))
        self.from_middle, self.middle = _block(8 * unit, wide, 1), _block(wide, wide, 3)
        self.from_fine, self.narrow = _block(4 * unit, narrow, 1), _block(wide, narrow, 1)
        self.head = _block(narrow, narrow, 3)
        self.classify, self.regress = nn.Conv2d(narrow, categories, 1), nn.Conv2d(narrow, 4, 1)
        for layer, bias in ((self.classify, -4.6), (self.regress, 0.0)):
            nn.init.normal_(layer.weight, std=0.01)
            nn.init.constant_(layer.get_parameter("bias"), bias)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """From (B, 3, H, W), 0 to 255, to logits (B, h, w, C) and codes of boxes (B, h, w, 4)."""
        fine, middle, coarse = self.backbone(pictures)
        features = self.middle(self.from_middle(middle) + _doubled(self.coarse(coarse)))
        features = self.head(self.from_fine(fine) + _doubled(self.narrow(features)))
        return self.classify(features).permute(0, 2, 3, 1), self.regress(features).permute(0, 2, 3, 1)


def decode(codes: Tensor, cells: Tensor) -> Tensor:  # (..., 4), (..., 2) as x and y -> (..., 4), bounds
    """A code is the centre's offset in box sizes, and the size's logarithm. So a cell may lie off its box."""
    size = 24 * codes[..., 2:].float().clamp(-3, 4).exp()
    centre = (cells + 0.5) * STRIDE + codes[..., :2].float() * size / 4
    return torch.cat([centre - size / 2, centre + size / 2], dim=-1)


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2)
