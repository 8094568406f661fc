"""Small pieces that several heads use."""

import torch
from torch import Tensor, nn

FAR = 1e4  # a logit this low is never chosen, and is finite in fp16


def mean_over(weights: Tensor, states: Tensor) -> Tensor:
    """Means of states [B, L, H] under weights [B, N, L], as [B, N, H]. No weight gives zeros."""
    return (weights / weights.sum(-1, keepdim=True).clamp(min=1)) @ states


def mean_state(states: Tensor, mask: Tensor) -> Tensor:
    return mean_over(mask[:, None], states)[:, 0]


def positions(mask: Tensor) -> Tensor:
    """0, 1, ... L - 1."""
    return torch.ones_like(mask[0]).cumsum(0) - 1


def perceptron(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Dropout(0.1), nn.Linear(hidden, outputs))


class BiLstm(nn.Module):
    """Reads each row both ways without ever passing through its padding."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(width, width // 2, batch_first=True)
        self.back = nn.LSTM(width, width // 2, batch_first=True)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        mirror = (mask.sum(1, keepdim=True) - 1 - positions(mask)).clamp(min=0).long()[..., None]
        backwards = self.back(x.gather(1, mirror.expand_as(x)))[0]
        return torch.cat([self.ahead(x)[0], backwards.gather(1, mirror.expand_as(backwards))], -1)
