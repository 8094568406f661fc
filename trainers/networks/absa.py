"""Aspect sentiment from POS self-attention, a BiLSTM, a dependency GCN and per-word sentiment scores.

After the POS self-attention paper in docs/models.md, which extends ASGCN.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from stream_app.tokens import POS_TAGS
from trainers.networks.layers import FAR, BiLstm, mean_over, perceptron, positions
from trainers.recipe import Parts


class AspectScores(NamedTuple):
    aspect_sentiment: Tensor  # [B, K, 3] logits
    attention: Tensor  # [B, K, L]
    word_scores: Tensor  # [B, L, 3] logits


class AbsaHead(nn.Module):
    def __init__(self, width: int, parts: Parts, inner: int = 64, pos_width: int = 32) -> None:
        super().__init__()
        self.parts = parts
        self.words = nn.Linear(width, inner)
        if parts.absa_pos != "off":
            self.pos_embeddings = nn.Linear(len(POS_TAGS), pos_width, bias=False)
            self.pos_join = nn.Linear(pos_width, inner, bias=False)  # with `words`, one layer on the joined vectors
        if parts.absa_pos == "self_attention":
            self.pos_attention = nn.Linear(pos_width, 3 * pos_width, bias=False)
        if parts.absa_gcn:
            self.lstm = BiLstm(inner)
            self.gcn = nn.ModuleList(nn.Linear(inner, inner) for _ in range(2))
        self.query = perceptron(width, inner, inner)
        self.scores = perceptron(inner, inner, 3)
        self.aspect = perceptron(width, inner, 3)
        self.nearness = nn.Parameter(torch.tensor(0.5))

    def forward(self, states: Tensor, mask: Tensor, pos: Tensor, arcs: Tensor, aspects: Tensor) -> AspectScores:
        """`pos` and `arcs` are the tagger's logits; `aspects` [B, K, L] marks each aspect's pieces."""
        padding = (mask[:, None] - 1) * FAR
        context = self.words(states)  # [B, L, inner]
        if self.parts.absa_pos != "off":
            context = context + self.pos_join(self._pos_vectors(pos, padding))
        if self.parts.absa_gcn:
            context = self.lstm(context, mask)

        aspect_state, closeness = mean_over(aspects, states), _closeness(aspects, mask)
        query = self.query(aspect_state)  # [B, K, inner]
        if self.parts.absa_gcn:
            query = query + self._convolve(context, arcs, aspects, closeness, mask)
        scores = query @ context.transpose(1, 2) / 4 + 8 * self.nearness * closeness
        attention = (scores + padding).softmax(-1)

        word_scores = self.scores(context)
        gathered = attention @ word_scores if self.parts.absa_word_scores else self.scores(attention @ context)
        return AspectScores(gathered + self.aspect(aspect_state), attention, word_scores)

    def _pos_vectors(self, pos: Tensor, padding: Tensor) -> Tensor:
        vectors = self.pos_embeddings(pos.detach().softmax(-1))
        if self.parts.absa_pos == "embedding":
            return vectors
        q, k, v = self.pos_attention(vectors).split(vectors.shape[-1], -1)
        return (q @ k.transpose(1, 2) / q.shape[-1] ** 0.5 + padding).softmax(-1) @ v

    def _convolve(self, context: Tensor, arcs: Tensor, aspects: Tensor, closeness: Tensor, mask: Tensor) -> Tensor:
        """Two GCN layers over the arc probabilities, then the aspect mask: [B, K, inner]."""
        heads, place = arcs.detach().softmax(-1) * mask[..., None], positions(mask)
        edges = heads + heads.transpose(1, 2) + (place[None] == place[:, None]).to(heads.dtype)
        edges = (edges / (edges.sum(-1, keepdim=True) + 1))[:, None]  # [B, 1, L, L]
        weights, x = (closeness * (1 - aspects))[..., None], context[:, None]
        for layer in self.gcn:
            x = layer(edges @ (weights * x)).relu()
        return (aspects[..., None] * x).sum(2)


def _closeness(aspects: Tensor, mask: Tensor) -> Tensor:
    """The paper's position weights: 1 on the aspect, falling linearly with distance over the post's length."""
    place, size = positions(mask), aspects.sum(-1, keepdim=True)
    centre = (aspects * place).sum(-1, keepdim=True) / size.clamp(min=1)
    distance = ((place - centre).abs() - (size - 1) / 2).clamp(min=0)
    return (1 - distance / mask.sum(1)[:, None, None]) * mask[:, None]
