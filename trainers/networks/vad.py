"""Valence, arousal and dominance by adversarial regression.

After the adversarial regression paper in docs/models.md.
"""

from itertools import combinations
from typing import NamedTuple

import torch
from torch import Tensor, nn

from trainers.networks.layers import mean_state, positions

FEATURES = 64


class Emotions(NamedTuple):
    vad: Tensor  # [B, 3] on the 1 to 5 scale
    vad_features: Tensor  # [B, 3, FEATURES]


class VadHead(nn.Module):
    """An extractor and a linear regressor per dimension. Without `lstm` the extractor is one layer on mean(h)."""

    def __init__(self, width: int, lstm: bool) -> None:
        super().__init__()
        self.lstms = nn.ModuleList(nn.LSTM(width, FEATURES // 2, batch_first=True) for _ in range(3 * lstm))
        self.pooled = None if lstm else nn.Linear(width, 3 * FEATURES)
        self.regressors = nn.Parameter(torch.randn(3, FEATURES) * 0.02)
        self.centres = nn.Parameter(torch.full((3,), 3.0))

    def forward(self, states: Tensor, mask: Tensor) -> Emotions:
        if self.pooled:
            features = self.pooled(mean_state(states, mask)).unflatten(-1, (3, FEATURES))
        else:
            last = (positions(mask) == mask.sum(1, keepdim=True) - 1).to(mask.dtype)
            runs = [lstm(states)[0] for lstm in self.lstms]  # each [B, L, FEATURES / 2]
            features = torch.stack([torch.cat([mean_state(run, mask), mean_state(run, last)], -1) for run in runs], 1)
        features = features.tanh()
        return Emotions((features * self.regressors).sum(-1) + self.centres, features)


class Critic(nn.Module):
    """A weight-clipped Wasserstein critic for each pair of the named dimensions. It exists only in training."""

    def __init__(self, dimensions: str, clip: float = 0.01) -> None:
        super().__init__()
        self.pairs = list(combinations(map("VAD".index, dimensions), 2))
        self.weights = nn.Parameter(torch.zeros(len(self.pairs), FEATURES))
        self.optimiser = torch.optim.RMSprop([self.weights], lr=1e-3)
        self.clip = clip

    def distance(self, features: Tensor, weights: Tensor) -> Tensor:
        scores = [(features[:, pair].float() * w).sum(-1).tanh() for pair, w in zip(self.pairs, weights, strict=True)]
        return torch.stack([(score[:, 0] - score[:, 1]).mean() for score in scores]).sum()

    def fooling_loss(self, features: Tensor) -> Tensor:
        """Train the critic on these features, clip it, and return what the extractors minimise to fool it."""
        self.optimiser.zero_grad()
        (-self.distance(features.detach(), self.weights)).backward()
        self.optimiser.step()
        self.weights.data.clamp_(-self.clip, self.clip)
        return self.distance(features, self.weights.detach())
