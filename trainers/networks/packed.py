"""A BERT-shaped encoder's own layers, run without padding: on a CPU that makes a training step much cheaper."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import dropout, gelu, layer_norm, pad

from trainers.networks.layers import FAR

_ROWS = 64  # pieces are counted up to a multiple of this, because oneDNN compiles a kernel for each shape


class _Texts:
    """One padded batch, and the way between its rows and its packed pieces."""

    def __init__(self, mask: Tensor) -> None:
        self.shape, self.places = mask.shape, mask.flatten().nonzero()[:, 0]
        self.sources = (mask.flatten().cumsum(0) - 1).long()  # padding repeats the piece before it
        self.blocked = ((mask - 1) * FAR)[:, None, None]

    def pack(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self.places)

    def unpack(self, packed: Tensor) -> Tensor:
        return packed.index_select(0, self.sources).unflatten(0, self.shape)

    def attend(self, q: Tensor, k: Tensor, v: Tensor, heads: int) -> Tensor:
        q, k, v = (self.unpack(part).unflatten(-1, (heads, -1)).transpose(1, 2) for part in (q, k, v))
        scores = (q * q.shape[-1] ** -0.5) @ k.transpose(2, 3) + self.blocked.to(q.dtype)
        return self.pack((scores.softmax(-1) @ v).transpose(1, 2).flatten(2))


def encode_packed(encoder: Any, batches: Sequence[tuple[Tensor, Tensor]]) -> list[Tensor]:
    """The states of several batches of pieces and masks, in one pass. Attention weights get no dropout."""
    texts = [_Texts(mask) for _, mask in batches]
    sizes = [len(each.places) for each in texts]
    spare = -sum(sizes) % _ROWS

    def joined(parts: list[Tensor]) -> Tensor:
        return pad(torch.cat(parts), (0, 0, 0, spare))

    def add_norm(output: Any, inner: Tensor, skip: Tensor) -> Tensor:
        added, norm = output.dense(inner), output.LayerNorm
        added = dropout(added, output.dropout.p, encoder.training) + skip.to(added.dtype)
        return layer_norm(added, norm.normalized_shape, norm.weight, norm.bias, norm.eps)

    x = joined([each.pack(encoder.embeddings(pieces)) for each, (pieces, _) in zip(texts, batches, strict=True)])
    for layer in encoder.encoder.layer:
        own = layer.attention.self
        q, k, v = (part(x).split([*sizes, spare]) for part in (own.query, own.key, own.value))
        mixed = [each.attend(q[n], k[n], v[n], encoder.config.num_attention_heads) for n, each in enumerate(texts)]
        x = add_norm(layer.attention.output, joined(mixed), x)
        x = add_norm(layer.output, gelu(layer.intermediate.dense(x)), x)
    return [each.unpack(part).float() for each, part in zip(texts, x.split([*sizes, spare]), strict=False)]
