from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Design:
    """The defaults are the paper's."""

    blocks: tuple[int, ...] = (3, 4, 6, 3)  # Of the ResNet's stages, whose strides are 4, 8, 16 and 32.
    finest_stride: int = 8  # The levels run from here to one past the backbone's last.
    width: int = 256
    heads: int = 8
    hidden: int = 1024
    encoder_layers: int = 6
    decoder_layers: int = 6
    queries: int = 300
    noisy_objects: int = 100
    dropout: float = 0.1
    angle_weight: float = 2

    # Not in the paper. Proposals are taught densely and become the queries; boxes move in their own sizes.
    is_quick: bool = False

    ar_csl: bool = True
    rotated_attention: bool = True
    denoising: bool = True
    ar_matching: bool = True
    ar_loss: bool = True

    @property
    def strides(self) -> list[int]:
        return [stride for n in range(len(self.blocks) + 1) if (stride := 4 * 2**n) >= self.finest_stride]


FULL = Design()
SMALL = Design(
    blocks=(3, 4, 4),
    width=128,
    heads=4,
    hidden=256,
    encoder_layers=1,
    decoder_layers=2,
    queries=40,
    noisy_objects=16,
    dropout=0,
    angle_weight=8,
    is_quick=True,
)
