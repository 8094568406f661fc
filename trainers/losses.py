"""The joint loss. Each term is a sum over labels, so that a label counts the same in any batch."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, smooth_l1_loss

from trainers.batches import UNLABELLED
from trainers.recipe import Parts

_SMOOTHING = 0.03
_VAD_SPREAD = (0.45, 0.3, 0.25)  # errors are measured in these units


def losses(outputs: dict[str, Tensor], batch: dict[str, Tensor], parts: Parts) -> dict[str, Tensor]:
    outputs = {name: output.float() for name, output in outputs.items()}

    def classes(name: str, exclusion: float = 0.3) -> Tensor:
        return _three_way(outputs[name], batch[name], exclusion)

    def tags(name: str, weight: Tensor | float = 1) -> Tensor:
        each = cross_entropy(outputs[name].flatten(0, 1), batch[name].flatten(), reduction="none")
        return (weight * each.view_as(batch[name])).sum()

    starts = batch["word_starts"]
    boundaries = binary_cross_entropy_with_logits(
        outputs["word_starts"], starts.clamp(min=0).float(), (starts != UNLABELLED).float(), reduction="sum"
    )
    errors = (outputs["vad"] - batch["vad"]).nan_to_num() / torch.tensor(_VAD_SPREAD, device=starts.device)
    return {
        "stance": 1.5 * classes("stance"),  # three to one, as the gated-attention paper weighs the two
        "sentiment": 0.5 * parts.auxiliary_sentiment * classes("sentiment", exclusion=0),
        "target_sentiment": 0.7 * parts.auxiliary_sentiment * classes("target_sentiment"),
        "aspect_sentiment": classes("aspect_sentiment"),
        "evidence": 0.25 * _evidence(outputs, batch),
        "vad": smooth_l1_loss(errors, torch.zeros_like(errors), reduction="sum"),
        "aspect_tags": tags("aspect_tags", batch["extraction_weight"]),
        "words": 0.07 * (tags("pos") + tags("arcs") + boundaries),
    }


def _three_way(logits: Tensor, labels: Tensor, exclusion: float) -> Tensor:
    """Cross-entropy. A polar label is judged between its two classes, and rules out the third only by `exclusion`."""
    shares, weight, polar = labels[..., :3], labels[..., 3], labels[..., 4]
    log_p = logits.log_softmax(-1)
    log_polar = log_p[..., :2].logsumexp(-1)
    full = -((shares * (1 - _SMOOTHING) + _SMOOTHING / 3) * log_p).sum(-1)
    two_way = -((shares[..., :2] * (1 - _SMOOTHING) + _SMOOTHING / 2) * log_p[..., :2]).sum(-1) + log_polar
    return (weight * torch.where(polar > 0, two_way - exclusion * log_polar, full)).sum()


def _evidence(outputs: dict[str, Tensor], batch: dict[str, Tensor]) -> Tensor:
    """Make the word scores mean what they show: attention finds the opinion words, and they alone give the label."""
    marked = batch["opinions"].amax(-1)
    found = (outputs["attention"] * batch["opinions"]).sum(-1).clamp(min=1e-6)
    gathered = outputs["attention"] @ outputs["word_scores"]
    return _three_way(gathered, batch["aspect_sentiment"], exclusion=0) - 2 * (marked * found.log()).sum()
