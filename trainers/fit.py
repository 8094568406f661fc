"""The training loop: seeded, resumable, on a GPU when there is one."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from rich.progress import Progress
from torch import Tensor
from torch.utils.data import DataLoader

from trainers.lessons import Lessons
from trainers.losses import losses
from trainers.networks.network import Network
from trainers.networks.vad import Critic
from trainers.quantise import has_ranges, observing_ranges, set_rounding
from trainers.recipe import Recipe

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
WORKERS = min(7, (os.cpu_count() or 1) // 2) if DEVICE.type == "cuda" else 0
_CHECKPOINT_EVERY_S = 120
_WARM_UP = 0.05
_RANGE_BATCHES = 8

torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for every batch shape, and ours rarely repeat


def mixed_precision() -> torch.autocast:
    native = DEVICE.type == "cuda" or torch.cpu._is_avx512_bf16_supported()  # emulated, it is slower than fp32
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=native)


def on_device(batch: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name: tensor.to(DEVICE, non_blocking=True) for name, tensor in batch.items()}


def fit(network: Network, lessons: Lessons, recipe: Recipe, checkpoint: Path | None = None) -> None:
    """Train in place, going on from `checkpoint` if it exists."""
    network.to(DEVICE).train()
    network.encoder.get_input_embeddings().requires_grad_(recipe.train_embeddings)
    if DEVICE.type == "cpu":  # there the fused attention's backward pass takes a third of a step
        network.encoder.set_attn_implementation("eager")
    critic = None if recipe.parts.vad_critic == "off" else Critic(recipe.parts.vad_critic).to(DEVICE)
    optimiser = _optimiser(network, recipe)
    stateful = [network, optimiser, *([critic, critic.optimiser] if critic else [])]
    step, spent_s = 0, 0.0
    if checkpoint and checkpoint.exists():
        step, spent_s, rounding, states = torch.load(checkpoint, DEVICE)
        for part, state in zip(stateful, states, strict=True):
            part.load_state_dict(state)  # type: ignore[attr-defined]
        set_rounding(network, rounding)

    started, saved_s = time.monotonic() - spent_s, spent_s
    with Progress() as progress:
        task = progress.add_task("training", total=1)
        for batch in _batches(lessons, range(step, recipe.steps)):
            spent_s = time.monotonic() - started
            done = max(step / recipe.steps, spent_s / 60 / recipe.minutes if recipe.minutes else 0)
            if done >= 1:
                break
            if done >= 1 - recipe.quantised_share and not has_ranges(network):
                fix_ranges(network, lessons)
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min((done + 1 / recipe.steps) / _WARM_UP, (1 - done) / (1 - _WARM_UP))

            torch.manual_seed(recipe.seed * 1_000_003 + step)
            terms = _step(network, critic, optimiser, batch, recipe)
            step += 1
            progress.update(task, completed=max(done, step / recipe.steps))
            if step % 50 == 1:  # reading the loss waits for the GPU
                progress.update(task, description=f"loss {sum(terms.values()):.2f}")
            if checkpoint and (spent_s - saved_s > _CHECKPOINT_EVERY_S or step == recipe.steps):
                partial, saved_s = checkpoint.with_suffix(".partial"), spent_s
                torch.save((step, spent_s, has_ranges(network), [part.state_dict() for part in stateful]), partial)  # type: ignore[attr-defined]
                partial.replace(checkpoint)
    network.eval()


def _step(
    network: Network, critic: Critic | None, optimiser: torch.optim.Optimizer, batch: dict[str, Tensor], recipe: Recipe
) -> dict[str, Tensor]:
    with mixed_precision():
        outputs = network(batch)
    posts_per_batch = recipe.batch_pieces / 32
    terms = {name: term / posts_per_batch for name, term in losses(outputs, batch, recipe.parts).items()}
    if critic:
        terms["critic"] = critic.fooling_loss(outputs["vad_features"])
    torch.stack(list(terms.values())).sum().backward()
    torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
    optimiser.step()
    optimiser.zero_grad()
    return {name: term.detach() for name, term in terms.items()}


@torch.no_grad()
def fix_ranges(network: Network, lessons: Lessons) -> None:
    training = network.training
    with observing_ranges(network.eval().encoder):
        for step in range(min(_RANGE_BATCHES, len(lessons.batches))):
            batch = on_device(lessons[step])
            network.encode(batch["pieces"], batch["mask"])
    network.train(training)


def _batches(lessons: Lessons, steps: range) -> Iterator[dict[str, Tensor]]:
    loader = DataLoader(lessons, batch_size=None, sampler=steps, num_workers=WORKERS, pin_memory=bool(WORKERS))
    return map(on_device, loader)


def _optimiser(network: Network, recipe: Recipe) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for name, parameter in network.named_parameters():
        rate = recipe.encoder_rate if name.startswith("encoder.") else recipe.head_rate
        decay = 0.05 if parameter.ndim > 1 and "embeddings" not in name else 0.0
        groups.setdefault((rate, decay), []).append(parameter)
    settings = [{"params": group, "peak": rate, "weight_decay": decay} for (rate, decay), group in groups.items()]
    return torch.optim.AdamW(settings, betas=(0.9, 0.98), fused=True)
