"""Mixture-of-granularity attention. At dilation d, token i sees token j only where d divides i - j.

That splits the sequence into d residue classes, in each of which attention is the ordinary kind.

Shapes: B sequences, N queries, M keys, H heads of width E, D width.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from rea_worker.models.detr import start_at


def dilated(queries: Tensor, keys: Tensor, values: Tensor, is_valid: Tensor, dilation: int) -> Tensor:
    """(B, H, N, E), (B, H, M, E), (B, H, M, E), (B, M) -> (B, H, N, E). With no valid key, it gives zeros."""

    def by_class(tokens: Tensor) -> Tensor:  # (B, H, N, E) -> (B d, H, N / d, E)
        if spare := -tokens.shape[2] % dilation:
            tokens = functional.pad(tokens, (0, 0, 0, spare))
        return torch.unflatten(tokens, 2, (-1, dilation)).movedim(3, 1).flatten(0, 1)

    mask = by_class(is_valid[:, None, :, None]).mT
    heard = functional.scaled_dot_product_attention(by_class(queries), by_class(keys), by_class(values), mask)
    return torch.unflatten(heard, 0, (-1, dilation)).movedim(1, 3).flatten(2, 3)[:, :, : queries.shape[2]]


class MixtureOfGranularity(nn.Module):
    """All branches share one projection. With a dilation of 1 alone, it is plain attention."""

    def __init__(self, *, width: int, heads: int, dilations: Sequence[int]) -> None:
        super().__init__()
        self.heads, self.dilations = heads, dilations
        self.query, self.key, self.value, self.output = (nn.Linear(width, width) for _ in range(4))
        self.gate = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, len(dilations)))
        start_at(self.gate[-1])

    def forward(
        self,
        queries: Tensor,  # (B, N, D), with their positions
        memory: Tensor,  # (B, M, D)
        position: Tensor,  # (B, M, D), the memory's
        is_valid: Tensor,  # (B, M)
    ) -> Tensor:  # (B, N, D)
        projected = self.query(queries), self.key(memory + position), self.value(memory)
        q, k, v = (part.unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in projected)
        mean = (memory * is_valid[..., None]).sum(dim=1) / is_valid.sum(dim=1, keepdim=True).clamp(min=1)
        shares = self.gate(mean).softmax(dim=-1).T[..., None, None, None]  # (branches, B, 1, 1, 1)
        mixed = torch.zeros_like(q)
        for share, dilation in zip(shares, self.dilations, strict=True):
            mixed = mixed + share * dilated(q, k, v, is_valid, dilation)
        return self.output(mixed.transpose(1, 2).flatten(2))  # type: ignore[no-any-return]
