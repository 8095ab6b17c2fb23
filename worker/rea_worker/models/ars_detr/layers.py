"""The transformer's layers. Position is added to queries and keys, never to values.

Shapes: B tiles, Q queries, T tokens, D width.
"""

from collections.abc import Sequence

from torch import Tensor, nn

from rea_worker.models.ars_detr.attention import DeformableAttention
from rea_worker.models.ars_detr.design import Design
from rea_worker.models.detr import perceptron


class Residual(nn.Module):
    def __init__(self, design: Design) -> None:
        super().__init__()
        self.drop, self.norm = nn.Dropout(design.dropout), nn.LayerNorm(design.width)

    def forward(self, state: Tensor, change: Tensor) -> Tensor:
        return self.norm(state + self.drop(change))  # type: ignore[no-any-return]


class DeformableLayer(nn.Module):
    """An encoder layer, and the second half of a decoder layer."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.attend = DeformableAttention(width=design.width, heads=design.heads, levels=len(design.strides))
        self.feed = perceptron(design.width, design.hidden, design.width, dropout=design.dropout)
        self.after_attention, self.after_feed = Residual(design), Residual(design)

    def forward(
        self, state: Tensor, position: Tensor, references: Tensor, tokens: Tensor, sides: Sequence[int]
    ) -> Tensor:
        state = self.after_attention(state, self.attend(state + position, references, tokens, sides))
        return self.after_feed(state, self.feed(state))  # type: ignore[no-any-return]


class DecoderLayer(nn.Module):
    def __init__(self, design: Design) -> None:
        super().__init__()
        self.confer = nn.MultiheadAttention(design.width, design.heads, design.dropout, batch_first=True)
        self.after_conferring, self.read = Residual(design), DeformableLayer(design)

    def forward(
        self,
        queries: Tensor,  # (B, Q, D)
        position: Tensor,  # (B, Q, D)
        references: Tensor,  # (B, Q, 5), folded
        tokens: Tensor,  # (B, T, D)
        sides: Sequence[int],
        is_hidden: Tensor | None,  # (B, Q, Q): which queries each cannot see
    ) -> Tensor:
        mask = None if is_hidden is None else is_hidden.repeat_interleave(self.confer.num_heads, dim=0)
        keys = queries + position
        heard, _ = self.confer(keys, keys, queries, attn_mask=mask, need_weights=False)
        return self.read(self.after_conferring(queries, heard), position, references, tokens, sides)  # type: ignore[no-any-return]
