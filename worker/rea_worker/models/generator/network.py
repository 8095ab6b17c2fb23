"""A backbone, a narrow feature pyramid, and a score and a box at every cell of its three levels."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from rea_worker.models.backbone import Backbone

STRIDES = 4, 8, 16


def _block(inputs: int, outputs: int, kernel: int, dilation: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, 1, dilation * (kernel // 2), dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Network(nn.Module):
    """Shapes: B pictures of H x W pixels, which give h x w cells on each level; C categories."""

    def __init__(self, backbone: Backbone, *, categories: int) -> None:
        super().__init__()
        self.backbone, unit = backbone, backbone.width
        wide, narrow = 2 * unit, unit
        self.coarse = nn.Sequential(_block(16 * unit, wide, 1), _block(wide, wide, 3, dilation=2))
        self.from_middle, self.middle = _block(8 * unit, wide, 1), _block(wide, wide, 3)
        self.from_fine, self.narrow = _block(4 * unit, narrow, 1), _block(wide, narrow, 1)
        self.head = _block(narrow, narrow, 3)
        widths = narrow, wide, wide
        self.classify = nn.ModuleList(_output(width, categories, bias=-4.6) for width in widths)
        self.regress = nn.ModuleList(_output(width, 4, bias=0) for width in widths)

    def forward(self, pictures: Tensor) -> list[tuple[Tensor, Tensor]]:
        """From (B, 3, H, W), 0 to 255, to each level's logits (B, h, w, C) and box codes (B, h, w, 4)."""
        fine, middle, coarse = self.backbone(pictures)
        coarse = self.coarse(coarse)
        middle = self.middle(self.from_middle(middle) + _doubled(coarse))
        fine = self.head(self.from_fine(fine) + _doubled(self.narrow(middle)))
        return [
            (classify(level).permute(0, 2, 3, 1), regress(level).permute(0, 2, 3, 1))
            for level, classify, regress in zip(
                (fine, middle, coarse), self.classify, self.regress, strict=True
            )
        ]


def decode(codes: Tensor, cells: Tensor, stride: Tensor | int) -> Tensor:  # (..., 4), (..., 2) -> (..., 4)
    """A code is the centre's offset in box sizes, and the size's logarithm. So a cell may lie off its box."""
    size = 4.5 * stride * codes[..., 2:].float().clamp(-3, 3).exp()
    centre = (cells + 0.5) * stride + codes[..., :2].float() * size / 4
    return torch.cat([centre - size / 2, centre + size / 2], dim=-1)


def _output(inputs: int, outputs: int, *, bias: float) -> nn.Conv2d:
    layer = nn.Conv2d(inputs, outputs, 1)
    nn.init.normal_(layer.weight, std=0.01)
    nn.init.constant_(layer.get_parameter("bias"), bias)
    return layer


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2)
