"""Runs one ONNX graph on a CPU, in process or inside Triton's Python backend.

Triton's interpreter has numpy and onnxruntime, but not Stancewatch, so `triton-repo` gives it a copy of this file.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import onnxruntime


def open_graph(path: Path, threads: int) -> "onnxruntime.InferenceSession":
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # it would keep a plan for every batch shape
    # On a CPU the fused SkipLayerNormalization takes eight times as long as the two operators it replaces.
    return onnxruntime.InferenceSession(
        path, options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )


class TritonPythonModel:
    """An instance has one thread: more cores are used by more instances."""

    def initialize(self, args: dict[str, str]) -> None:
        import triton_python_backend_utils

        self._triton = triton_python_backend_utils
        self._session = open_graph(Path(args["model_repository"], args["model_version"], "model.onnx"), threads=1)

    def execute(self, requests: list[Any]) -> list[Any]:
        return [self._answer(request) for request in requests]

    def _answer(self, request: Any) -> Any:
        names = list(request.requested_output_names())
        outputs = self._session.run(names, {tensor.name(): tensor.as_numpy() for tensor in request.inputs()})
        return self._triton.InferenceResponse(list(map(self._triton.Tensor, names, outputs)))
