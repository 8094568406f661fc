"""Writes a model repository that Triton loads as it is."""

import shutil
from pathlib import Path

import onnx
from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import ModelConfig

from stream_app.enrich import Model, graph_model
from stream_app.enrich.fp16 import to_fp16
from stream_app.enrich.graphs import GRAPHS, graph_path
from stream_app.errors import StancewatchError, UsageError
from stream_app.triton.configs import ensemble_config, graph_config
from stream_app.triton.ensemble import ENSEMBLE, ensemble_version

_NOTICE = "Written by `stancewatch triton-repo`."
_RUNNER = Path(graph_model.__file__)
# Not an import, which would leave a __pycache__ folder that Triton takes for a broken model.
_MODEL_PY = f'''"""{_NOTICE}"""

import runpy
from pathlib import Path

TritonPythonModel = runpy.run_path(str(Path(__file__).parents[2] / "{_RUNNER.name}"))["TritonPythonModel"]
'''


def write_repository(model: Model, folder: Path, *, gpu: bool = False, instances: int = 2) -> None:
    """`folder` is new, empty, an earlier repository, or the model's own. `instances` copies of the encoder run."""
    in_place = folder.resolve() == model.path.resolve()
    try:
        if (folder / "model.json").exists() and (gpu or not in_place):
            raise UsageError(f"{folder} holds a model, whose graphs would be overwritten: give another folder")
        if not in_place and folder.exists() and any(folder.iterdir()) and not (folder / ENSEMBLE).is_dir():
            raise UsageError(f"{folder} holds other files: give a new or empty folder")
        version = folder / ENSEMBLE / ensemble_version(model)
        version.parent.mkdir(parents=True, exist_ok=True)
        for earlier in version.parent.glob("[0-9]*/"):  # until the end, Triton refuses the half-written repository
            shutil.rmtree(earlier)
        graphs = {}
        for name in GRAPHS:
            graph = onnx.load(graph_path(model.path, name))
            if gpu:
                graph = to_fp16(graph)
            graphs[name] = graph.graph
            if not in_place:
                graph_path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                onnx.save(graph, graph_path(folder, name))
            if not gpu:
                graph_path(folder, name).with_suffix(".py").write_text(_MODEL_PY)
            copies = instances if name == "encoder" else -(-instances // 4)  # the heads are light
            _write_config(folder, graph_config(name, graph.graph, gpu=gpu, instances=copies))
        if not gpu:
            (folder / _RUNNER.name).write_bytes(_RUNNER.read_bytes())
        _write_config(folder, ensemble_config(graphs, model.weights_version))
        version.mkdir()
        (version / "weights.txt").write_text(f"{model.weights_version}\n")  # Git and wheels drop an empty folder
    except OSError as error:
        raise StancewatchError(f"cannot write the repository: {error}") from None


def _write_config(folder: Path, config: ModelConfig) -> None:
    text = text_format.MessageToString(config, use_short_repeated_primitives=True)
    (folder / config.name / "config.pbtxt").write_text(f"# {_NOTICE}\n{text}")
