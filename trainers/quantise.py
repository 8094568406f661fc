"""Quantisation-aware training: the last steps see the rounding that the served graph will do."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn


def quantise_rows(weight: Tensor, levels: int) -> tuple[Tensor, Tensor]:
    """Symmetric integers in -levels..levels, and the scale of each row."""
    scale = weight.detach().abs().amax(1).clamp(min=1e-8) / levels
    return (weight.detach() / scale[:, None]).round().to(torch.int8), scale


class QuantisedLinear(nn.Linear):
    """A linear layer that, once its input range is set, rounds inputs to 8 bits and weights to 7."""

    WEIGHT_LEVELS = 63  # CPUs without VNNI add two 8-bit products in 16 bits, which 8-bit weights would overflow
    input_scale: Tensor
    input_zero: Tensor
    rounds = False

    @classmethod
    def convert(cls, model: nn.Module) -> None:
        for layer in model.modules():
            if type(layer) is nn.Linear:
                layer.__class__ = cls
                layer.register_buffer("input_scale", torch.ones(()))
                layer.register_buffer("input_zero", torch.zeros((), dtype=torch.int32))

    def forward(self, x: Tensor) -> Tensor:
        if not self.rounds:
            return super().forward(x)
        steps = (x.float() / self.input_scale).clamp(-self.input_zero, 255 - self.input_zero)
        x = (steps + (steps.round() - steps).detach()) * self.input_scale
        levels, scale = quantise_rows(self.weight, self.WEIGHT_LEVELS)
        rounded = self.weight + (levels * scale[:, None] - self.weight).detach()  # straight-through gradient
        return nn.functional.linear(x, rounded, self.bias)


def has_ranges(model: nn.Module) -> bool:
    return any(layer.rounds for layer in model.modules() if isinstance(layer, QuantisedLinear))


def set_rounding(model: nn.Module, rounds: bool) -> None:
    for layer in model.modules():
        if isinstance(layer, QuantisedLinear):
            layer.rounds = rounds


@contextmanager
def observing_ranges(model: nn.Module) -> Iterator[None]:
    """Fix each layer's input range from the batches run inside the block, and round from then on."""
    seen: dict[QuantisedLinear, list[Tensor]] = {
        layer: [] for layer in model.modules() if isinstance(layer, QuantisedLinear)
    }

    def observe(layer: QuantisedLinear, inputs: tuple[Tensor, ...]) -> None:
        seen[layer].append(torch.stack(_best_range(inputs[0].float().flatten())))

    hooks = [layer.register_forward_pre_hook(observe) for layer in seen]
    set_rounding(model, False)
    yield
    for hook in hooks:
        hook.remove()
    for layer, ranges in seen.items():
        if ranges:
            low, high = torch.stack(ranges).mean(0)
            layer.input_scale.copy_((high - low) / 255)
            layer.input_zero.copy_((-low / layer.input_scale).round())
            layer.rounds = True


def _best_range(values: Tensor) -> tuple[Tensor, Tensor]:
    """Clipping outliers buys resolution for the rest: choose the cut with the least squared error."""
    low, high = values.min().clamp(max=0), values.max().clamp(min=1e-6)
    reach = torch.maximum(-low, high) * torch.linspace(0.2, 1, 9, device=values.device)
    lows, highs = torch.maximum(low, -reach), torch.minimum(high, reach)
    clipping = torch.stack([(values - values.clamp(a, b)).square().mean() for a, b in zip(lows, highs, strict=True)])
    best = (clipping + ((highs - lows) / 255) ** 2 / 12).argmin()
    return lows[best], highs[best]
