"""Stance by gated target attention, with sentiment as an auxiliary task.

After the gated-attention paper in docs/models.md. The post is encoded without the target, so the gate also sees where
the target is mentioned: that is what tells two targets in one post apart.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from trainers.networks.condition_cnn import ConditionCnn
from trainers.networks.layers import FAR, mean_over, mean_state, perceptron, positions
from trainers.recipe import Parts

CUES = 7


class Stances(NamedTuple):
    stance: Tensor  # [B, T, 3] logits
    target_sentiment: Tensor  # [B, T, 3] logits
    sentiment: Tensor  # [B, 3] logits
    stance_features: Tensor  # [B, T, hidden], what `adapt` learns from
    summary: Tensor  # [B, H]; a target's own summary is its vector k


class GatedAttention(nn.Module):
    """a_i = sigmoid(V tanh(W_h h_i + W_k k)), pooled as mean(a_i * h_i), with a gate for each slice of h.

    The same scores also drive a softmax attention, which one telling word in a long post does not dilute.
    """

    def __init__(self, width: int, query_width: int, inner: int = 48, slices: int = 4) -> None:
        super().__init__()
        self.w_h = nn.Linear(width, inner)
        self.w_k = nn.Linear(query_width, inner, bias=False)
        self.w_cues = nn.Linear(CUES, inner, bias=False)
        self.v = nn.Linear(inner, 2 * slices)
        self.slices = slices

    def forward(self, states: Tensor, sliced: Tensor, mask: Tensor, query: Tensor, cues: Tensor) -> Tensor:
        e = self.w_h(states)[:, None] + self.w_k(query)[:, :, None] + 4 * self.w_cues(cues)  # [B, T, L, inner]
        gates, scores = self.v(e.tanh()).permute(0, 3, 1, 2).split(self.slices, 1)  # each [B, slices, T, L]
        keep = mask[:, None, None]
        gated = (gates.sigmoid() * (keep / keep.sum(-1, keepdim=True))) @ sliced
        attended = (2 * scores + (keep - 1) * FAR).softmax(-1) @ sliced
        return torch.cat([gated, attended], -1).transpose(1, 2).flatten(2)  # [B, T, 2H]


class StanceHead(nn.Module):
    clause_ends: Tensor

    def __init__(self, width: int, clause_ends: Tensor, parts: Parts, hidden: int = 192, slices: int = 4) -> None:
        super().__init__()
        self.register_buffer("clause_ends", clause_ends.to(torch.uint8))  # [vocabulary]
        self.query = nn.Linear(3 * width + 2, hidden)
        self.hops = nn.ModuleList(GatedAttention(width, hidden, slices=slices) for _ in range(2))
        self.merges = nn.ModuleList(perceptron(2 * width + hidden, hidden, hidden) for _ in range(2))
        self.condition = None if parts.condition == "off" else ConditionCnn(width, hidden, parts.condition)
        self.norm = nn.LayerNorm(hidden)
        self.classes = nn.Linear(hidden, 6)
        self.sentiment = perceptron(width, 64, 3)
        self.slices = slices

    def forward(
        self, states: Tensor, mask: Tensor, pieces: Tensor, target_vectors: Tensor, mentions: Tensor
    ) -> Stances:
        """`target_vectors` [B, T, phrases, H] starts with the name's; `mentions` [B, T, L] marks its pieces."""
        k, summary = target_vectors[:, :, 0], mean_state(states, mask)
        ends = self.clause_ends[pieces].to(states.dtype)
        clauses = ends.cumsum(1) - ends  # [B, L]
        likeness = _unit(k) @ states.transpose(1, 2) / states.norm(dim=-1)[:, None] * mask[:, None]
        cues = torch.stack([mentions, likeness, *_nearness(mentions, mask, clauses)], -1)  # [B, T, L, CUES]

        overall = [mentions.amax(-1, keepdim=True), likeness.amax(-1, keepdim=True)]
        x = self.query(torch.cat([k, mean_over(mentions, states), k * summary[:, None], *(4 * o for o in overall)], -1))
        sliced = states.unflatten(-1, (self.slices, -1)).transpose(1, 2)  # [B, slices, L, H / slices]
        for hop, merge in zip(self.hops, self.merges, strict=True):
            x = x + merge(torch.cat([x, hop(states, sliced, mask, x, cues)], -1))
        if self.condition:
            x = x + self.condition(states, mask, clauses, target_vectors)
        features = self.norm(x)
        stance, target_sentiment = self.classes(features).split(3, -1)
        return Stances(stance, target_sentiment, self.sentiment(summary), features, summary)


def _unit(x: Tensor) -> Tensor:
    return x / x.norm(dim=-1, keepdim=True).clamp(min=1e-3)


def _nearness(mentions: Tensor, mask: Tensor, clauses: Tensor) -> list[Tensor]:
    """For each piece: is a mention just or somewhat before it, just or somewhat after it, or in its clause."""
    place = positions(mask)
    gap = place[None] - place[:, None]
    kernels = [(-gap.abs() / reach).exp() * (side * gap > 0) for side in (1, -1) for reach in (2, 8)]
    same_clause = (clauses[:, :, None] == clauses[:, None]).to(mentions.dtype)
    return [(mentions @ kernel).clamp(max=1) for kernel in (*kernels, same_clause)]
