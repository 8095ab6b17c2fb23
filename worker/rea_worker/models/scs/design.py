from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Design:
    """The defaults are the paper's, or its baseline's where it is silent."""

    width: int = 256
    heads: int = 8
    hidden: int = 2048
    encoder_layers: int = 6
    coarse_layers: int = 3
    fine_layers: int = 3
    dropout: float = 0.1

    # Not in the paper. A detector's proposals are both the image's tokens and the queries.
    uses_proposals: bool = False

    branches: int = 4  # Of mixture-of-granularity attention, with dilations from 1 up.
    mog: bool = True
    sce: bool = True  # Without it, the encoder's attention is plain.
    scd: bool = True  # Without it, the coarse decoder's is.
    ssd: bool = True  # Without it, the fine decoder reads only the encoder's last layer.

    def dilations(self, is_on: bool) -> range:
        return range(1, 1 + (self.branches if is_on and self.mog else 1))


FULL = Design()
SMALL = Design(
    width=64,
    heads=2,
    hidden=128,
    encoder_layers=2,
    coarse_layers=1,
    fine_layers=1,
    dropout=0,
    uses_proposals=True,
)
