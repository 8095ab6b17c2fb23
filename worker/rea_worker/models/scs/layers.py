"""The transformer's layers, each normalised before its parts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from torch import Tensor, nn

from rea_worker.models.detr import perceptron
from rea_worker.models.scs.attention import MixtureOfGranularity
from rea_worker.models.scs.design import Design


@dataclass(frozen=True)
class Tokens:
    state: Tensor  # (B, N, D)
    position: Tensor  # (B, N, D)
    is_valid: Tensor  # (B, N)

    def __getitem__(self, key: Tensor | tuple[slice, slice]) -> Tokens:
        return Tokens(self.state[key], self.position[key], self.is_valid[key])


class Attend(nn.Module):
    def __init__(self, design: Design, dilations: Sequence[int]) -> None:
        super().__init__()
        self.norm, self.drop = nn.LayerNorm(design.width), nn.Dropout(design.dropout)
        self.attention = MixtureOfGranularity(width=design.width, heads=design.heads, dilations=dilations)

    def forward(self, tokens: Tokens, memory: Tokens | None = None) -> Tokens:
        """To themselves, where there is no memory."""
        own = replace(tokens, state=self.norm(tokens.state))
        memory = memory or own
        heard = self.attention(own.state + own.position, memory.state, memory.position, memory.is_valid)
        return replace(tokens, state=tokens.state + self.drop(heard))


class Feed(nn.Module):
    def __init__(self, design: Design) -> None:
        super().__init__()
        inner = perceptron(design.width, design.hidden, design.width, dropout=design.dropout)
        self.layers = nn.Sequential(nn.LayerNorm(design.width), inner, nn.Dropout(design.dropout))

    def forward(self, tokens: Tokens) -> Tokens:
        return replace(tokens, state=tokens.state + self.layers(tokens.state))


class DecoderLayer(nn.Module):
    def __init__(self, design: Design, dilations: Sequence[int]) -> None:
        super().__init__()
        self.confer, self.read, self.feed = Attend(design, [1]), Attend(design, dilations), Feed(design)

    def forward(self, queries: Tokens, memory: Tokens) -> Tokens:
        return self.feed(self.read(self.confer(queries), memory))  # type: ignore[no-any-return]
