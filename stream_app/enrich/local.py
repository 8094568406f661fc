"""Inference in this process."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from stream_app.enrich.backend import Tensors
from stream_app.enrich.graph_model import open_graph
from stream_app.enrich.graphs import GRAPHS, graph_path
from stream_app.enrich.model import Model


class LocalBackend:
    """Gives each core whole batches, which for matrices this small beats splitting one batch over the cores."""

    def __init__(self, model: Model, threads: int | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._pool = ThreadPoolExecutor(threads or cores, thread_name_prefix="inference")
        self._graphs = [
            (session, [tensor.name for tensor in session.get_inputs()], [out.name for out in session.get_outputs()])
            for session in (open_graph(graph_path(model.path, name), threads=1) for name in GRAPHS)
        ]

    def infer(self, batches: list[Tensors], outputs: Sequence[str]) -> list[Tensors]:
        return list(self._pool.map(lambda batch: self._run(batch, outputs), batches))

    def _run(self, batch: Tensors, wanted: Sequence[str]) -> Tensors:
        tensors = dict(batch)
        for session, inputs, outputs in self._graphs:
            tensors.update(zip(outputs, session.run(outputs, {name: tensors[name] for name in inputs}), strict=True))
        return {name: tensors[name] for name in wanted}
