"""Word boundaries, POS tags, dependency arcs and aspect spans, for every piece."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from stream_app.tokens import POS_TAGS
from trainers.networks.layers import FAR, positions

_LEAST_CHANCE = 0.4  # of an aspect; chosen on dev data


class Tags(NamedTuple):
    word_starts: Tensor  # [B, L] logits
    pos: Tensor  # [B, L, tags] logits
    arcs: Tensor  # [B, L, L] logits over each piece's head; position 0 stands for the root
    aspect_tags: Tensor  # [B, L, 3] logits of outside, begin, inside


class Tagger(nn.Module):
    def __init__(self, width: int, arc_width: int = 96, reach: int = 16) -> None:
        super().__init__()
        self.labels = nn.Linear(width, 1 + len(POS_TAGS) + 3)
        self.dependent = nn.Sequential(nn.Linear(width, arc_width), nn.ReLU(), nn.Linear(arc_width, arc_width))
        self.governor = nn.Sequential(nn.Linear(width, arc_width), nn.ReLU())
        self.by_distance = nn.Embedding.from_pretrained(torch.zeros(2 * reach + 1, 1), freeze=False)
        self.reach = reach

    def forward(self, states: Tensor, mask: Tensor) -> Tags:
        word_starts, pos, aspect_tags = self.labels(states).split([1, len(POS_TAGS), 3], -1)
        place = positions(mask)
        distance = (place[None] - place[:, None]).clamp(-self.reach, self.reach).long() + self.reach
        arcs = self.dependent(states) @ self.governor(states).transpose(1, 2) / 4
        arcs = arcs + 4 * self.by_distance(distance)[..., 0]
        return Tags(word_starts[..., 0], pos, arcs + (mask[:, None] - 1) * FAR, aspect_tags)


def number_aspects(aspect_tags: Tensor, mask: Tensor) -> Tensor:
    """[B, L]: 0 outside any aspect, n inside a post's nth. There is room for one aspect to three pieces.

    A run of tags is kept only if it is likely as a whole, with just these edges: the others are mostly fragments.
    """
    place = positions(mask)
    is_text = ((place > 0) & (place < mask.sum(1, keepdim=True) - 1)).float()
    _, begin, inside = (aspect_tags.float().softmax(-1) * is_text[..., None]).unbind(-1)
    within = begin + inside
    taken = (within > 0.5).float()
    starts = taken * torch.maximum(1 - _previous(taken), (begin > inside).float())
    goes_on = taken - starts
    chances = starts * (within - inside * _previous(within)) + goes_on * inside
    chances = chances * (1 - _next(inside * (1 - goes_on)))
    runs = starts.cumsum(1) * taken
    same_run = (runs[:, :, None] == runs[:, None]).float()
    likely = taken * ((same_run @ chances.clamp(min=1e-6).log()[..., None])[..., 0].exp() > _LEAST_CHANCE)
    numbers = (starts * likely).cumsum(1) * likely
    return (numbers * (numbers <= aspect_slots(mask)[-1])).long()


def _previous(values: Tensor) -> Tensor:
    """A row's markers, at its two ends, hold zeros."""
    return values.roll(1, 1)


def _next(values: Tensor) -> Tensor:
    return values.roll(-1, 1)


def aspect_slots(mask: Tensor) -> Tensor:
    """1, 2, ... K."""
    return positions(mask[:, ::3]) + 1
