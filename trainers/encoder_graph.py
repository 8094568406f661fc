"""The ONNX graph of a BERT-shaped encoder, written by hand so that attention and the int8 products stay fused.

Activations are quantised with ranges fixed in training, not per batch, so a post's scores do not depend on its
neighbours. Initialisers carry the names of the torch parameters, which lets training resume from the graph.
"""

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn
from transformers import PreTrainedModel

from trainers.quantise import QuantisedLinear, quantise_rows

OPSET = 23
_FUSED = "com.microsoft"


class _Builder:
    def __init__(self, encoder: nn.Module) -> None:
        self.names = {module: name for name, module in encoder.named_modules(prefix="encoder")}
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []

    def constant(self, name: str, value: torch.Tensor | np.ndarray) -> str:
        array = value.detach().cpu().numpy() if isinstance(value, torch.Tensor) else value
        self.weights.append(numpy_helper.from_array(array, name))
        return name

    def op(self, kind: str, *inputs: str, out: str = "", domain: str = "", **attributes: object) -> str:
        out = out or f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [out], name=out, domain=domain, **attributes))  # type: ignore[arg-type]
        return out

    def linear(self, layer: QuantisedLinear, x: str, quantised: dict[str, tuple[str, str, str]]) -> str:
        name = self.names[layer]
        if x not in quantised:  # query, key and value read one input, so they share its range
            scale = self.constant(f"{name}.input_scale", layer.input_scale)
            zero = self.constant(f"{name}.input_zero", layer.input_zero.to(torch.uint8))
            quantised[x] = self.op("QuantizeLinear", x, scale, zero), scale, zero
        levels, scale, zero = quantised[x]
        weight, weight_scale = quantise_rows(layer.weight, layer.WEIGHT_LEVELS)
        return self.op(
            "MatMulIntegerToFloat",
            levels,
            self.constant(f"{name}.weight", weight.T.contiguous()),
            scale,
            self.constant(f"{name}.weight_scale", weight_scale),
            zero,
            "",
            self.constant(f"{name}.bias", layer.bias),
            domain=_FUSED,
        )

    def add_norm(self, norm: nn.LayerNorm, x: str, skip: str, out: str = "") -> str:
        name = self.names[norm]
        gain, bias = self.constant(f"{name}.weight", norm.weight), self.constant(f"{name}.bias", norm.bias)
        return self.op("LayerNormalization", self.op("Add", x, skip), gain, bias, out=out, epsilon=norm.eps)


def is_bert_shaped(encoder: PreTrainedModel) -> bool:
    config = encoder.config
    return config.model_type in ("bert", "roberta", "xlm-roberta") and config.hidden_act == "gelu"


def encoder_graph(encoder: PreTrainedModel) -> onnx.ModelProto:
    """`pieces` and `mask` [batch, length] to `states` [batch, length, width]."""
    graph, embeddings, config = _Builder(encoder), encoder.embeddings, encoder.config

    name = graph.names[embeddings.word_embeddings]
    table, scales = quantise_rows(embeddings.word_embeddings.weight, 127)
    rows = graph.op("Cast", graph.op("Gather", graph.constant(f"{name}.weight", table), "pieces"), to=TensorProto.FLOAT)
    words = graph.op("Mul", rows, graph.op("Gather", graph.constant(f"{name}.weight_scale", scales[:, None]), "pieces"))
    first = 0 if config.model_type == "bert" else config.pad_token_id + 1  # RoBERTa counts from after its padding id
    start = graph.constant("first_position", np.array([first]))
    length = graph.op("Shape", "pieces", start=1)
    end = graph.op("Add", start, length)
    table_name = graph.constant("encoder.embeddings.position_embeddings.weight", embeddings.position_embeddings.weight)
    kinds = graph.constant("encoder.embeddings.token_type_embeddings.weight", embeddings.token_type_embeddings.weight)
    kind = graph.op("Gather", kinds, graph.constant("first_kind", np.array(0)))
    x = graph.add_norm(embeddings.LayerNorm, words, graph.op("Add", graph.op("Slice", table_name, start, end), kind))

    padding = graph.op("Sub", "mask", graph.constant("one", np.array(1, np.float32)))
    blocked = graph.op("Mul", padding, graph.constant("far", np.array(1e4, np.float32)))  # finite in fp16
    keys = graph.op("Unsqueeze", blocked, graph.constant("key_axes", np.array([1, 2])))
    bias = graph.op("Expand", keys, graph.op("Concat", length, length, axis=0))  # [batch, 1, length, length]
    heads = config.num_attention_heads
    quantised: dict[str, tuple[str, str, str]] = {}
    for layer in encoder.encoder.layer:
        attention = layer.attention.self
        q, k, v = (graph.linear(part, x, quantised) for part in (attention.query, attention.key, attention.value))
        mixed = graph.op("Attention", q, k, v, bias, q_num_heads=heads, kv_num_heads=heads)
        output = layer.attention.output
        x = graph.add_norm(output.LayerNorm, graph.linear(output.dense, mixed, quantised), x)
        inner = graph.op("Gelu", graph.linear(layer.intermediate.dense, x, quantised))
        out = "states" if layer is encoder.encoder.layer[-1] else ""
        x = graph.add_norm(layer.output.LayerNorm, graph.linear(layer.output.dense, inner, quantised), x, out)

    inputs = [
        helper.make_tensor_value_info("pieces", TensorProto.INT64, ["batch", "length"]),
        helper.make_tensor_value_info("mask", TensorProto.FLOAT, ["batch", "length"]),
    ]
    states = helper.make_tensor_value_info("states", TensorProto.FLOAT, ["batch", "length", config.hidden_size])
    return helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, [states], graph.weights),
        opset_imports=[helper.make_opsetid("", OPSET), helper.make_opsetid(_FUSED, 1)],
        ir_version=10,
    )
