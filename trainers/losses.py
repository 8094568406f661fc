"""The joint loss. Each term is a sum over labels, so that a label counts the same in any batch."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, smooth_l1_loss

from trainers.batches import UNLABELLED
from trainers.recipe import Parts

_SMOOTHING = 0.03
_VAD_SPREAD = (0.45, 0.3, 0.25)  # errors are measured in these units
# Stance is three times sentiment, as in the gated-attention paper.
CLASS_WEIGHTS = {"stance": 1.5, "sentiment": 0.5, "target_sentiment": 0.7, "aspect_sentiment": 1.0}
WORDS_WEIGHT = 0.07


def losses(outputs: dict[str, Tensor], batch: dict[str, Tensor], parts: Parts) -> dict[str, Tensor]:
    outputs = {name: output.float() for name, output in outputs.items() if name != "states"}

    def classes(name: str, exclusion: float = 0.3) -> Tensor:
        return CLASS_WEIGHTS[name] * _three_way(outputs[name], batch[name], exclusion)

    def tags(name: str, weight: Tensor | float = 1) -> Tensor:
        each = cross_entropy(outputs[name].flatten(0, 1), batch[name].flatten(), reduction="none")
        return (weight * each.view_as(batch[name])).sum()

    starts = batch["word_starts"]
    boundaries = binary_cross_entropy_with_logits(
        outputs["word_starts"], starts.clamp(min=0).float(), (starts != UNLABELLED).float(), reduction="sum"
    )
    return {
        "stance": classes("stance"),
        "sentiment": parts.auxiliary_sentiment * classes("sentiment", exclusion=0),
        "target_sentiment": parts.auxiliary_sentiment * classes("target_sentiment"),
        "aspect_sentiment": classes("aspect_sentiment"),
        "evidence": 0.25 * _evidence(outputs, batch),
        "vad": vad_errors(outputs["vad"], batch["vad"]).sum(),
        "aspect_tags": tags("aspect_tags", batch["extraction_weight"]),
        "words": WORDS_WEIGHT * (tags("pos") + tags("arcs") + boundaries),
    }


def vad_errors(vad: Tensor, wanted: Tensor) -> Tensor:
    """[3, B], and zero where `wanted` is NaN."""
    gaps = (vad.float() - wanted).nan_to_num().unbind(-1)
    errors = torch.stack([gap / spread for gap, spread in zip(gaps, _VAD_SPREAD, strict=True)])
    return smooth_l1_loss(errors, torch.zeros_like(errors), reduction="none")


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
