import asyncio

import numpy as np
import onnx
import pytest
from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import ModelConfig, ModelInstanceGroup

from stream_app.config.kafka import TritonSettings
from stream_app.enrich import Enricher, Model
from stream_app.enrich.graph_model import open_graph
from stream_app.enrich.graphs import GRAPHS, graph_path
from stream_app.enrich.local import LocalBackend
from stream_app.errors import UsageError
from stream_app.records import Match, Post, Span
from stream_app.triton.backend import TritonBackend, TritonFailed
from stream_app.triton.repository import write_repository
from tests.services.triton import Triton


@pytest.fixture(scope="module")
def model():
    return Model.load()


@pytest.fixture(scope="module")
def repository(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    write_repository(model, folder)
    return folder


def config(folder, name):
    return text_format.Parse((folder / name / "config.pbtxt").read_text(), ModelConfig())


def test_the_shipped_repository_is_what_triton_repo_writes(model, repository):
    for path in repository.rglob("*"):
        if path.is_file() and path.suffix != ".onnx":
            shipped = model.path / path.relative_to(repository)
            assert shipped.read_text() == path.read_text(), "run `stancewatch triton-repo model_repo`"


def test_hidden_states_are_not_among_the_ensembles_tensors(repository):
    ensemble, hidden = config(repository, "ensemble"), {tensor.name for tensor in config(repository, "encoder").output}
    assert hidden
    assert not hidden & {tensor.name for tensor in (*ensemble.input, *ensemble.output)}


def test_the_gpu_repository_has_fp16_graphs_that_accept_their_warm_up(model, tmp_path):
    write_repository(model, tmp_path, gpu=True)
    assert not list(tmp_path.rglob("*.py"))
    for name in GRAPHS:
        written, graph = config(tmp_path, name), onnx.load(graph_path(tmp_path, name)).graph
        assert (written.backend, written.instance_group[0].kind) == ("onnxruntime", ModelInstanceGroup.KIND_GPU)
        assert written.HasField("dynamic_batching")
        assert not {node.op_type for node in graph.node} & {"DynamicQuantizeLinear", "MatMulInteger"}
        zeros = {
            value.name: np.zeros(
                (1, *written.model_warmup[0].inputs[value.name].dims),
                onnx.helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type),
            )
            for value in graph.input
        }
        outputs = open_graph(graph_path(tmp_path, name), threads=1).run(None, zeros)
        assert [output.ndim for output in outputs] == [1 + len(tensor.dims) for tensor in written.output]
    encoder = onnx.load(graph_path(tmp_path, "encoder")).graph
    assert onnx.TensorProto.FLOAT16 in {weight.data_type for weight in encoder.initializer}


def test_it_overwrites_neither_a_model_nor_a_strangers_files(model, tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(UsageError, match="holds other files"):
        write_repository(model, tmp_path)
    (tmp_path / "model.json").touch()
    with pytest.raises(UsageError, match="holds a model"):
        write_repository(Model(tmp_path, model.card), tmp_path, gpu=True)


@pytest.mark.services
def test_triton_gives_the_local_answers_and_none_for_other_weights(model, repository, tmp_path):
    texts = [
        "The battery of my Norvik is awful",
        "诺维克的屏幕很漂亮，但是电池不行",
        "Norvik " + "and so on " * 300,
        "!",
    ]
    posts = [
        Post(id=str(n), source="plain", lang="und", created_at="2026-01-01T00:00Z", text=t) for n, t in enumerate(texts)
    ]
    posts.append(posts[0].model_copy(update={"aspects": [Span(start=4, end=11)]}))
    items = [(post, [Match("Norvik"), Match("诺维克")]) for post in posts]

    async def enrich(url, model):
        backend = TritonBackend(TritonSettings(url=url), model)
        try:
            return await Enricher(model).enrich_async(items, backend, tokens=True)
        finally:
            await backend.close()

    with Triton(repository, tmp_path / "triton.log") as triton:
        assert asyncio.run(enrich(triton.url, model)) == Enricher(model).enrich(items, LocalBackend(model), tokens=True)
        with pytest.raises(TritonFailed):
            asyncio.run(enrich(triton.url, Model(model.path, model.card | {"version": "other"})))
