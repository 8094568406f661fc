"""The encoder for a GPU, derived from the int8 one: under CUDA the int8 operators would fall back to the CPU."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

_OPSET = 20  # with the fused MultiHeadAttention in place of opset 23's Attention, older Triton images load it


def to_fp16(model: onnx.ModelProto) -> onnx.ModelProto:
    """Inputs and outputs keep their types. A head is returned as it is: it is small, and float already."""
    graph = model.graph
    if not any(node.op_type == "MatMulIntegerToFloat" for node in graph.node):
        return model
    weights = {weight.name: numpy_helper.to_array(weight) for weight in graph.initializer}
    floats = {node.output[0]: node.input[0] for node in graph.node if node.op_type == "QuantizeLinear"}
    nodes = [helper.make_node("Cast", ["mask"], ["mask_fp16"], to=TensorProto.FLOAT16)]
    for node in graph.node:
        inputs = ["mask_fp16" if name == "mask" else name for name in node.input]
        out = "states_fp16" if node.output[0] == "states" else node.output[0]
        attributes = {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
        if node.op_type == "MatMulIntegerToFloat":
            levels, weight, _, scale, _, _, bias = inputs
            weights[weight] = weights[weight] * weights[scale]
            nodes.append(helper.make_node("MatMul", [floats[levels], weight], [f"{out}_product"]))
            nodes.append(helper.make_node("Add", [f"{out}_product", bias], [out]))
        elif node.op_type == "Attention":
            inputs, heads = [*inputs[:3], "", "", inputs[3]], attributes["q_num_heads"]
            nodes.append(helper.make_node("MultiHeadAttention", inputs, [out], domain="com.microsoft", num_heads=heads))
        elif node.op_type == "Cast":
            nodes.append(helper.make_node("Cast", inputs, [out], to=TensorProto.FLOAT16))
        elif node.op_type != "QuantizeLinear":
            nodes.append(helper.make_node(node.op_type, inputs, [out], **attributes))
    nodes.append(helper.make_node("Cast", ["states_fp16"], ["states"], to=TensorProto.FLOAT))

    used = {name for node in nodes for name in node.input}
    initialisers = [
        numpy_helper.from_array(weight.astype(np.float16) if weight.dtype == np.float32 else weight, name)
        for name, weight in weights.items()
        if name in used
    ]
    return helper.make_model(
        helper.make_graph(nodes, graph.name, graph.input, graph.output, initialisers),
        opset_imports=[helper.make_opsetid("", _OPSET), helper.make_opsetid("com.microsoft", 1)],
        ir_version=9,
    )
