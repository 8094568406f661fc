"""Synthetic posts that teach the model to read the post, not the name. The wordings are in `data/`."""

from trainers.synthetic.posts import generate
from trainers.synthetic.swap import swap_names

__all__ = ["generate", "swap_names"]
