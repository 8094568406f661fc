"""Word boundaries, POS tags, dependency arcs and aspect spans, for every piece."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from stream_app.tokens import POS_TAGS
from trainers.networks.layers import FAR, positions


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
    """[B, L]: 0 outside any aspect, n inside a post's nth. There is room for one aspect to three pieces."""
    outside, begin, inside = aspect_tags.float().softmax(-1).unbind(-1)
    place = positions(mask)
    is_text = (place > 0) & (place < mask.sum(1, keepdim=True) - 1)
    taken = ((outside < 0.5) & is_text).float()
    follows = torch.cat([taken[:, :1], taken[:, :-1]], 1)
    starts = taken * torch.maximum(1 - follows, (begin > inside).float())
    numbers = starts.cumsum(1) * taken
    return (numbers * (numbers <= aspect_slots(mask)[-1])).long()


def aspect_slots(mask: Tensor) -> Tensor:
    """1, 2, ... K."""
    return positions(mask[:, ::3]) + 1
