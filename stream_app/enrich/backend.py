"""What runs the graphs: ONNX Runtime in this process, or Triton."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

Tensors = dict[str, np.ndarray]


class Backend(Protocol):
    def infer(self, batches: list[Tensors], outputs: Sequence[str]) -> list[Tensors]: ...


class AsyncBackend(Protocol):
    async def infer(self, batches: list[Tensors], outputs: Sequence[str]) -> list[Tensors]: ...
