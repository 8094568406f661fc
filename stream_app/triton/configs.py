"""Triton's model configurations, derived from the graphs' own inputs and outputs."""

from collections.abc import Mapping
from typing import Any

import onnx
from tritonclient.grpc.model_config_pb2 import ModelConfig

from stream_app.enrich.graphs import ENSEMBLE_INPUTS, ENSEMBLE_OUTPUTS, MOST_ROWS
from stream_app.triton.ensemble import ENSEMBLE

_TYPES: dict[int, str] = {
    onnx.TensorProto.BOOL: "TYPE_BOOL",
    onnx.TensorProto.INT32: "TYPE_INT32",
    onnx.TensorProto.INT64: "TYPE_INT64",
    onnx.TensorProto.FLOAT16: "TYPE_FP16",
    onnx.TensorProto.FLOAT: "TYPE_FP32",
}
_WARM_UP_SIZE = 16  # of every axis that varies
_QUEUE_MICROSECONDS = 2000


def graph_config(name: str, graph: onnx.GraphProto, *, gpu: bool, instances: int) -> ModelConfig:
    """On a GPU, requests of one shape are merged. A CPU gains nothing by that: they come sized for its cache."""
    inputs = [_tensor(value) for value in graph.input]
    zeros = {
        tensor["name"]: {
            "data_type": tensor["data_type"],
            "dims": [_WARM_UP_SIZE if size < 0 else size for size in tensor["dims"]],
            "zero_data": True,
        }
        for tensor in inputs
    }
    return ModelConfig(
        name=name,
        backend="onnxruntime" if gpu else "python",
        max_batch_size=MOST_ROWS,
        input=inputs,
        output=[_tensor(value) for value in graph.output],
        instance_group=[{"kind": "KIND_GPU" if gpu else "KIND_CPU", "count": instances}],
        dynamic_batching={"max_queue_delay_microseconds": _QUEUE_MICROSECONDS} if gpu else None,
        model_warmup=[{"name": "zeros", "batch_size": 1, "inputs": zeros}] if gpu else None,
    )


def ensemble_config(graphs: Mapping[str, onnx.GraphProto], weights_version: str) -> ModelConfig:
    """Tensors are wired by name. Those that only pass between graphs, such as hidden states, stay in the server."""
    tensors = {value.name: _tensor(value) for graph in graphs.values() for value in (*graph.input, *graph.output)}
    used = {*ENSEMBLE_OUTPUTS, *(value.name for graph in graphs.values() for value in graph.input)}
    steps = [
        {
            "model_name": name,
            "model_version": 1,
            "input_map": {value.name: value.name for value in graph.input},
            "output_map": {value.name: value.name for value in graph.output if value.name in used},
        }
        for name, graph in graphs.items()
    ]
    return ModelConfig(
        name=ENSEMBLE,
        platform="ensemble",
        max_batch_size=MOST_ROWS,
        input=[tensors[name] for name in ENSEMBLE_INPUTS],
        output=[tensors[name] for name in ENSEMBLE_OUTPUTS],
        ensemble_scheduling={"step": steps},
        parameters={"weights": {"string_value": weights_version}},
    )


def _tensor(value: onnx.ValueInfoProto) -> dict[str, Any]:
    _batch, *axes = value.type.tensor_type.shape.dim
    dims = [axis.dim_value or -1 for axis in axes]
    return {"name": value.name, "data_type": _TYPES[value.type.tensor_type.elem_type], "dims": dims}
