"""A student learns to answer as its teacher does, and to hold the teacher's states, on whatever text they both read."""

import torch
from torch import Tensor, nn
from torch.nn.functional import kl_div

from trainers.batches import MARKERS
from trainers.losses import CLASS_WEIGHTS, WORDS_WEIGHT, vad_errors
from trainers.networks.layers import mean_over
from trainers.networks.network import Network

_SOFTEN = 2.0
_STATES_WEIGHT = 0.1  # for each piece
_RATED = {"en": 3, "zh": 2}  # no Chinese data set rates dominance, so that teacher has no say in it
PREFIX = "teacher_"  # of the batch's arrays in the teacher's vocabulary


class Teacher(nn.Module):
    """Only `projection`, from the student's states to the teacher's, is trained."""

    def __init__(self, network: Network, lang: str, student_width: int) -> None:
        super().__init__()
        self.network, self.lang = network.eval().requires_grad_(False), lang
        self.projection = nn.Linear(student_width, network.encoder.config.hidden_size)

    def forward(self, outputs: dict[str, Tensor], batch: dict[str, Tensor]) -> dict[str, Tensor]:
        """The student's losses. Like those of `trainers.losses`, each is a sum over labels."""
        own = {name.removeprefix(PREFIX): tensor for name, tensor in batch.items() if name.startswith(PREFIX)}
        overlap, opens = align(batch["offsets"], own["offsets"])
        spans = {name: (batch[name] @ overlap).clamp(max=1) for name in ("mentions", "aspects")}
        with torch.no_grad():
            answers = self.network(own | spans | {"target_phrases": batch["target_phrases"]})
        shared, is_post = overlap.amax(-1), (batch["mask"].sum(1) > MARKERS).float()
        is_target = (batch["target_phrases"][..., 0] > 0).float()
        asked = {
            "stance": is_target,
            "target_sentiment": is_target,
            "sentiment": is_post,
            "aspect_sentiment": batch["aspects"].amax(-1),
        }
        terms = {
            name: weight
            * _SOFTEN**2
            * _divergence(outputs[name] / _SOFTEN, (answers[name] / _SOFTEN).softmax(-1), asked[name])
            for name, weight in CLASS_WEIGHTS.items()
        }
        terms["vad"] = 2 * (vad_errors(outputs["vad"], answers["vad"])[: _RATED[self.lang]] * is_post).sum()
        tags = _aspect_tags(answers["aspect_tags"].softmax(-1), overlap, opens)
        terms["aspect_tags"] = _divergence(outputs["aspect_tags"], tags, shared)
        terms["pos"] = WORDS_WEIGHT * _divergence(
            outputs["pos"], mean_over(overlap, answers["pos"].softmax(-1)), shared
        )
        is_name = (batch["phrase_mask"].sum(1) > MARKERS).float()
        terms["states"] = _STATES_WEIGHT * (
            self._distance(outputs["states"], mean_over(overlap, answers["states"]), shared)
            + self._distance(outputs["phrases"], answers["phrases"], is_name)
        )
        return {f"taught_{name}": term for name, term in terms.items()}

    def _distance(self, states: Tensor, wanted: Tensor, weights: Tensor) -> Tensor:
        """Each of the teacher's dimensions counts alike: unscaled, a few outliers would be all there is to learn."""
        wanted, weights = wanted.float().flatten(0, -2), weights.flatten()[:, None]
        share = weights / weights.sum().clamp(min=1)
        centred = wanted - (share * wanted).sum(0)
        scaled = centred * ((share * centred.square()).sum(0) + 1e-2).rsqrt()
        return (weights * (self.projection(states).flatten(0, -2) - scaled).square()).mean(-1).sum()


def align(student: Tensor, teacher: Tensor) -> tuple[Tensor, Tensor]:
    """From two vocabularies' offsets, [B, L, L']: which pieces overlap, and which teacher's pieces start in ours."""
    (start, end), (other_start, other_end) = student[:, :, None].unbind(-1), teacher[:, None].unbind(-1)
    overlap = torch.minimum(end, other_end) > torch.maximum(start, other_start)
    return overlap.float(), (overlap & (other_start >= start)).float()


def _aspect_tags(shares: Tensor, overlap: Tensor, opens: Tensor) -> Tensor:
    """The teacher's outside, begin and inside on our pieces. Only a piece that holds an aspect's start begins it."""
    taken = mean_over(overlap, 1 - shares[..., :1]).float().clamp(max=1)
    begin = torch.minimum(opens @ shares[..., 1:2], taken)
    return torch.cat([1 - taken, begin, taken - begin], -1)


def _divergence(logits: Tensor, shares: Tensor, weights: Tensor) -> Tensor:
    return (weights * kl_div(logits.float().log_softmax(-1), shares.float(), reduction="none").sum(-1)).sum()
