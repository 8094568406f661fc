"""The Condition-CNN: a convolution over how each topic phrase relates to each clause.

After the Bert-Condition-CNN paper in docs/models.md.
"""

import torch
from torch import Tensor, nn

from trainers.networks.layers import mean_over

PHRASES = 6  # the target's name and its five best topic phrases
CLAUSES = 25


class ConditionCnn(nn.Module):
    def __init__(self, width: int, outputs: int, score: str, filters: int = 32, inner: int = 64) -> None:
        super().__init__()
        self.score = score
        self.project = nn.Linear(width, inner)
        self.convolve = nn.Conv2d(1, filters, 3, padding=1)
        self.out = nn.Linear(filters, outputs)

    def forward(self, states: Tensor, mask: Tensor, clauses: Tensor, phrases: Tensor) -> Tensor:
        """`clauses` [B, L] numbers each piece's clause; `phrases` is [B, T, PHRASES, H]."""
        members = (clauses[:, None] == torch.arange(CLAUSES, device=mask.device)[:, None]) * mask[:, None]
        u = self.project(phrases)  # [B, T, PHRASES, inner]
        v = self.project(mean_over(members, states))[:, None]  # [B, 1, CLAUSES, inner]
        if self.score == "concatenation":  # the paper's baseline: no condition matrix
            condition = torch.cat([u, v.expand(-1, u.shape[1], -1, -1)], 2)
        else:
            condition = self._condition(u, v) * members.amax(-1)[:, None, None]  # [B, T, PHRASES, CLAUSES]
        pooled = self.convolve(condition.flatten(0, 1)[:, None]).relu().amax((2, 3))
        return self.out(pooled).reshape(u.shape[0], u.shape[1], -1)

    def _condition(self, u: Tensor, v: Tensor) -> Tensor:
        dot = u @ v.transpose(2, 3)
        if self.score == "dot":
            return dot / u.shape[-1] ** 0.5
        uu, vv = u.square().sum(-1)[..., None], v.square().sum(-1)[:, :, None]
        if self.score == "cosine":
            return dot / (uu * vv + 1e-4).sqrt()
        return 1 / (1 + (uu + vv - 2 * dot).clamp(min=1e-4).sqrt())
