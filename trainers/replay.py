"""Training steps as CUDA graphs. Our networks are small, so launching their kernels takes longer than running them."""

from collections.abc import Callable, Hashable

import torch

from trainers.networks.network import Tensors


class Replayer:
    """Runs a step plainly when its shapes are new, records it the second time, and replays it from then on."""

    def __init__(self) -> None:
        self._stream, self._pool = torch.cuda.Stream(), torch.cuda.graph_pool_handle()
        self._met: set[Hashable] = set()
        self._graphs: dict[Hashable, tuple[torch.cuda.CUDAGraph, Tensors, Tensors]] = {}

    def __call__(self, step: Callable[[Tensors], Tensors], kind: Hashable, batch: Tensors) -> Tensors:
        """Steps of one `kind` must launch the same kernels. The result is overwritten by the next call."""
        key = (kind, *(tensor.shape for tensor in batch.values()))
        if key not in self._met:
            self._met.add(key)
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):  # what a step sets up once must belong to the recording's stream
                results = step(batch)
            torch.cuda.current_stream().wait_stream(self._stream)
            return results
        if key not in self._graphs:
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, self._pool, self._stream):
                self._graphs[key] = graph, batch, step(batch)
        graph, inputs, results = self._graphs[key]
        for name, tensor in batch.items():
            inputs[name].copy_(tensor)
        graph.replay()
        return results
