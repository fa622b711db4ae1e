"""Phonemes in context."""

from torch import Tensor, nn

from kokoro.layers.blocks import Stack, StackShape


class Encoder(nn.Module):
    def __init__(self, symbols: int, speakers: int, shape: StackShape, dropout: float) -> None:
        super().__init__()
        self.symbols = nn.Embedding(symbols, shape.width, padding_idx=0)
        self.speakers = nn.Embedding(speakers, shape.width)
        nn.init.zeros_(self.speakers.weight)
        self.stack = Stack(shape.width, shape, shape.width, dropout)

    def forward(self, tokens: Tensor, speakers: Tensor, mask: Tensor) -> Tensor:
        """Tokens [batch, tokens] and speakers [batch] to [batch, tokens, width]."""
        return self.stack(self.symbols(tokens), mask) + self.speakers(speakers)[:, None]
