"""The training loop: seeded, resumable, on a GPU when there is one."""

import os
import time
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import torch
from rich.progress import Progress
from torch import Tensor, nn
from torch.utils.data import DataLoader

from trainers.batches import Arrays
from trainers.distil import Teacher
from trainers.lessons import Lessons
from trainers.losses import losses
from trainers.networks.network import Network, Tensors
from trainers.networks.vad import Critic
from trainers.quantise import has_ranges, observing_ranges, set_rounding
from trainers.recipe import Recipe
from trainers.replay import Replayer

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_WORKERS = max(1, (os.cpu_count() or 1) - 1) if DEVICE.type == "cuda" else 0
_CHECKPOINT_EVERY_S = 120
_WARM_UP = 0.05
_RANGE_BATCHES = 8
_LAYER_DECAY = 0.92  # each layer learns this much more slowly than the one above it

torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for every batch shape


def mixed_precision() -> torch.autocast:
    native = DEVICE.type == "cuda" or torch.cpu._is_avx512_bf16_supported()  # emulated, it is slower than fp32
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=native, cache_enabled=False)


def on_device(batch: Arrays) -> Tensors:
    return {name: torch.from_numpy(array).to(DEVICE, non_blocking=True) for name, array in batch.items()}


def fit(
    network: Network,
    lessons: Lessons,
    recipe: Recipe,
    checkpoint: Path | None = None,
    teachers: Mapping[str, Teacher] | None = None,
) -> None:
    """Train in place, going on from `checkpoint` if it exists."""
    teachers = {lang: teacher.to(DEVICE) for lang, teacher in (teachers or {}).items()}
    network.to(DEVICE).train()
    network.encoder.get_input_embeddings().requires_grad_(recipe.train_embeddings)
    network.encoder.train(not teachers)  # remixed texts keep a student from overfitting; dropout would only slow it
    critic = None if recipe.parts.vad_critic == "off" else Critic(recipe.parts.vad_critic).to(DEVICE)
    replay = Replayer() if recipe.cuda_graphs and DEVICE.type == "cuda" and not critic else None
    lessons.filled = replay is not None
    trained = nn.ModuleDict({"network": network} | {lang: teacher.projection for lang, teacher in teachers.items()})
    optimiser = _optimiser(trained, network.encoder.config.num_hidden_layers, recipe)
    stateful = [trained, optimiser, *([critic, critic.optimiser] if critic else [])]
    step, spent_s = 0, 0.0
    if checkpoint and checkpoint.exists():
        step, spent_s, rounding, states = torch.load(checkpoint, DEVICE)
        for part, state in zip(stateful, states, strict=True):
            part.load_state_dict(state)  # type: ignore[attr-defined]
        set_rounding(network, rounding)

    started, saved_s, rounding = time.monotonic() - spent_s, spent_s, has_ranges(network)
    with Progress() as progress:
        task = progress.add_task("training", total=1)
        for batch in _batches(lessons, range(step, recipe.steps)):
            spent_s = time.monotonic() - started
            done = max(step / recipe.steps, spent_s / 60 / recipe.minutes if recipe.minutes else 0)
            if done >= 1:
                break
            if done >= 1 - recipe.quantised_share and not rounding:
                fix_ranges(network, lessons)
                rounding = True
            share = min((done + 1 / recipe.steps) / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            for group in optimiser.param_groups:
                group["lr"].fill_(group["peak"] * share)

            torch.manual_seed(recipe.seed * 1_000_003 + step)
            lang = lessons.batches[step].lang
            learn = partial(_step, network, teachers.get(lang), critic, optimiser, recipe)
            terms = replay(learn, (lang, rounding), batch) if replay else learn(batch)
            step += 1
            progress.update(task, completed=max(done, step / recipe.steps))
            if step % 50 == 1:  # reading the loss waits for the GPU
                progress.update(task, description=f"loss {sum(terms.values()):.2f}")
            if checkpoint and (spent_s - saved_s > _CHECKPOINT_EVERY_S or step == recipe.steps):
                unfinished, saved_s = checkpoint.with_suffix(".partial"), spent_s
                torch.save((step, spent_s, rounding, [part.state_dict() for part in stateful]), unfinished)  # type: ignore[attr-defined]
                unfinished.replace(checkpoint)
    network.eval()


def _step(
    network: Network,
    teacher: Teacher | None,
    critic: Critic | None,
    optimiser: torch.optim.Optimizer,
    recipe: Recipe,
    batch: Tensors,
) -> Tensors:
    with mixed_precision():
        outputs = network(batch)
        taught = teacher(outputs, batch) if teacher else {}
    posts_per_batch = recipe.batch_pieces / 32
    terms = {name: term / posts_per_batch for name, term in (losses(outputs, batch, recipe.parts) | taught).items()}
    if critic:
        terms["critic"] = critic.fooling_loss(outputs["vad_features"])
    torch.stack(list(terms.values())).sum().backward()
    torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
    optimiser.step()
    optimiser.zero_grad()
    return {name: term.detach() for name, term in terms.items()}


@torch.no_grad()
def fix_ranges(network: Network, lessons: Lessons) -> None:
    training = network.encoder.training
    with observing_ranges(network.encoder.eval()):
        for step in range(min(_RANGE_BATCHES, len(lessons.batches))):
            batch = on_device(lessons[step])
            network.encode(batch["pieces"], batch["mask"])
    network.encoder.train(training)


def _batches(lessons: Lessons, steps: range) -> Iterator[Tensors]:
    """Workers hand over arrays: tensors would each travel through a shared file of their own, which is slower."""
    loader = DataLoader(lessons, batch_size=None, sampler=steps, num_workers=_WORKERS, collate_fn=dict)
    return map(on_device, loader)


def _optimiser(trained: nn.ModuleDict, depth: int, recipe: Recipe) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for name, parameter in trained.named_parameters():
        rate = recipe.head_rate
        if name.startswith("network.encoder."):
            layer = next((int(part) + 1 for part in name.split(".") if part.isdigit()), 0)
            rate = recipe.encoder_rate * _LAYER_DECAY ** (depth - layer)
        decay = 0.05 if parameter.ndim > 1 and "embeddings" not in name else 0.0
        groups.setdefault((rate, decay), []).append(parameter)
    settings = [
        {"params": group, "lr": torch.tensor(rate, device=DEVICE), "peak": rate, "weight_decay": decay}
        for (rate, decay), group in groups.items()
    ]
    return torch.optim.AdamW(
        settings, betas=(0.9, 0.98), fused=True, capturable=recipe.cuda_graphs and DEVICE.type == "cuda"
    )
