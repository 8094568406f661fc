"""What Stancewatch is measured against: a transformer pass for emotion, extraction, each target and each aspect.

Each function takes those passes as (text, second text or None) and returns the seconds they took.
"""

import os
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from transformers import AutoModel, AutoTokenizer

from stream_app.enrich.graph_model import open_graph
from stream_app.enrich.graphs import graph_path

CORES = len(os.sched_getaffinity(0))
BATCH = 16


def passes_for(posts):
    return [
        (post["text"], second)
        for post in posts
        for second in (None, None, *(t["target"] for t in post["targets"]), *(a["term"] for a in post["aspects"]))
    ]


def timed(run):
    started = time.perf_counter()
    run()
    return time.perf_counter() - started


def sorted_batches(rows, padding_id):
    rows = sorted(rows, key=len)
    for at in range(0, len(rows), BATCH):
        batch = rows[at : at + BATCH]
        lengths = np.array([len(row) for row in batch])
        ids = np.array([row + [padding_id] * (lengths.max() - len(row)) for row in batch])
        yield ids, np.arange(lengths.max()) < lengths[:, None]


class BaseSize:
    def __init__(self, name):
        torch.set_num_threads(CORES)
        self.tokenizer, self.model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()

    def _timed(self, passes, infer):
        def run(passes):
            rows = [self.tokenizer(*texts, truncation=True)["input_ids"] for texts in passes]
            for ids, mask in sorted_batches(rows, self.tokenizer.pad_token_id):
                infer(ids, mask.astype(np.int64))

        run(passes[:BATCH])
        return timed(lambda: run(passes))

    @torch.inference_mode()
    def pytorch(self, passes):
        return self._timed(passes, lambda ids, mask: self.model(torch.from_numpy(ids), torch.from_numpy(mask)))

    def onnx_int8(self, passes, folder):
        model, path = self.model, folder / "base.onnx"

        class States(torch.nn.Module):
            def __init__(self):
                super().__init__()
                self.model = model

            def forward(self, ids, mask):
                return self.model(ids, mask).last_hidden_state

        example = torch.ones(2, 8, dtype=torch.long), (torch.arange(8) < torch.tensor([[8], [5]])).long()
        axes = {name: {0: "batch", 1: "length"} for name in ("ids", "mask")}
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(States().eval(), example, path, input_names=list(axes), dynamic_axes=axes, dynamo=False)
        quantize_dynamic(path, path)
        session = open_graph(path, CORES)  # with the same session settings as ours
        return self._timed(passes, lambda ids, mask: session.run(None, {"ids": ids, "mask": mask}))


def own_encoder(model, passes):
    session, reader = open_graph(graph_path(model.path, "encoder"), 1), model.reader

    def infer(batch):
        session.run(None, {"pieces": batch[0], "mask": batch[1].astype(np.float32)})

    def run():
        rows = [reader.row(reader.read(" ".join(filter(None, texts))).ids[:254], 0) for texts in passes]
        with ThreadPoolExecutor(CORES) as pool:
            list(pool.map(infer, sorted_batches(rows, reader.padding_id)))

    return timed(run)


def bare_products(model, texts):
    """Only the encoder's int8 matrix products, for as many pieces as these texts have."""
    config, rows = model.card["encoder"], 512
    width, inner = config["hidden_size"], config["intermediate_size"]
    shapes = ([(width, width)] * 4 + [(width, inner), (inner, width)]) * config["num_hidden_layers"]
    rng = np.random.default_rng(0)
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", [f"x{k}", f"w{n}"], [f"y{n}"]) for n, (k, _) in enumerate(shapes)],
        "products",
        [helper.make_tensor_value_info(f"x{k}", TensorProto.UINT8, [rows, k]) for k in (width, inner)],
        [helper.make_tensor_value_info(f"y{len(shapes) - 1}", TensorProto.INT32, None)],
        [numpy_helper.from_array(rng.integers(-63, 64, shape, np.int8), f"w{n}") for n, shape in enumerate(shapes)],
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # keeps the unread products
    proto = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    session = onnxruntime.InferenceSession(proto.SerializeToString(), options)
    inputs = {f"x{k}": rng.integers(0, 256, (rows, k), np.uint8) for k in (width, inner)}
    pieces = sum(len(model.reader.read(text).ids) + 2 for text in texts)
    with ThreadPoolExecutor(CORES) as pool:
        return timed(lambda: list(pool.map(lambda _: session.run(None, inputs), range(pieces // rows))))
