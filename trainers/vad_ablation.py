"""The adversarial regression paper's own experiment, on frozen states: python -m trainers.vad_ablation DATA

Five folds over EmoBank's news and fiction, for reader and writer ratings. The test split is left out.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from trainers.corpora import emobank_ratings
from trainers.networks.vad import Critic, VadHead
from trainers.pretrained import load_encoder
from trainers.recipe import Recipe

VARIANTS = {"mean pooling": (False, ""), "LSTM": (True, "")} | {
    f"LSTM, {dimensions} critic": (True, dimensions) for dimensions in ("VA", "VD", "AD", "VAD")
}
FOLDS, EPOCHS, BATCH, MOST_PIECES = 5, 3, 32, 48


def _predict(head: VadHead, states: list[Tensor], rows: Tensor) -> tuple[Tensor, Tensor]:
    padded = pad_sequence([states[row] for row in rows], batch_first=True)
    return head(padded, padded.any(-1).float())


def _fold(states: list[Tensor], ratings: Tensor, fold: int, lstm: bool, dimensions: str) -> list[float]:
    """Pearson's r for each dimension."""
    torch.manual_seed(fold)
    everything = torch.arange(len(states))
    train, held_out = everything[everything % FOLDS != fold], everything[everything % FOLDS == fold]
    head, critic = VadHead(states[0].shape[1], lstm), Critic(dimensions) if dimensions else None
    optimiser = torch.optim.Adam(head.parameters(), 2e-3)
    for _ in range(EPOCHS):
        for rows in train[torch.randperm(len(train))].split(BATCH):
            vad, features = _predict(head, states, rows)
            loss = (vad - ratings[rows]).square().mean() + (critic.fooling_loss(features) if critic else 0)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
    predicted = _predict(head, states, held_out)[0].detach()
    return [float(np.corrcoef(ours, true)[0, 1]) for ours, true in zip(predicted.T, ratings[held_out].T, strict=True)]


def main(data: Path) -> None:
    ratings = [rating for rating in emobank_ratings(data) if rating.split != "test" and rating.reader and rating.writer]
    encoder, reader = load_encoder(Recipe(layers=0), [])
    results: dict[tuple[str, str], list[list[float]]] = {}
    for category in ("newspaper", "fiction"):
        chosen = [rating for rating in ratings if rating.category == category]
        with torch.no_grad():
            rows = (reader.row(reader.read(rating.text).ids[:MOST_PIECES], 0) for rating in chosen)
            states = [encoder(torch.tensor([row])).last_hidden_state[0] for row in rows]
        for view in ("reader", "writer"):
            truth = torch.tensor([getattr(rating, view) for rating in chosen])
            for name, variant in VARIANTS.items():
                results.setdefault((view, name), []).extend(_fold(states, truth, n, *variant) for n in range(FOLDS))
    for (view, name), folds in results.items():
        print(view, name, "r for V, A, D:", np.mean(folds, 0).round(3), "mean:", np.mean(folds).round(3))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
