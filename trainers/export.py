"""Write a network as a model folder, and read it back: the served graphs are the only copy of the weights."""

import hashlib
import warnings
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import onnx
import orjson
import torch
from onnx import numpy_helper
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel

from stream_app.enrich.graphs import GRAPHS, graph_path
from stream_app.enrich.model import FORMAT, Model
from stream_app.enrich.scores import CALIBRATED
from stream_app.errors import UsageError
from trainers.batches import Collator
from trainers.encoder_graph import encoder_graph, is_bert_shaped
from trainers.networks.network import Network, Tensors
from trainers.networks.tagger import aspect_slots, number_aspects
from trainers.quantise import set_rounding
from trainers.recipe import Parts

_EVIDENCE_PIECES = 3
_FREE_AXES = {  # those after the batch
    **dict.fromkeys(("pieces", "mask", "states", "word_starts", "pos", "aspect_numbers", "word_scores"), ("length",)),
    **dict.fromkeys(("target_vectors", "stance", "target_sentiment", "stance_features"), ("targets",)),
    **dict.fromkeys(("aspect_sentiment", "evidence_positions", "evidence_weights"), ("aspects",)),
    "arcs": ("length", "length"),
    "mentions": ("targets", "length"),
    "given_aspects": ("given", "length"),
}


def _encoder(network: Network, t: Tensors) -> Tensors:
    return {"states": network.encode(t["pieces"], t["mask"])}


def _tagger(network: Network, t: Tensors) -> Tensors:
    tags = network.tagger(t["states"], t["mask"])._asdict()
    return {"aspect_numbers": number_aspects(tags.pop("aspect_tags"), t["mask"])} | tags


def _stance(network: Network, t: Tensors) -> Tensors:
    return network.stance(t["states"], t["mask"], t["pieces"], t["target_vectors"], t["mentions"])._asdict()


def _vad(network: Network, t: Tensors) -> Tensors:
    return {"vad": network.vad(t["states"], t["mask"]).vad}


def _absa(network: Network, t: Tensors) -> Tensors:
    """Scores the extracted aspects, then the given ones."""
    extracted = (t["aspect_numbers"][:, None] == aspect_slots(t["mask"]).long()[:, None]).float()
    aspects = torch.cat([extracted, t["given_aspects"]], 1)
    scores = network.absa(t["states"], t["mask"], t["pos"], t["arcs"], aspects)._asdict()
    weights, positions = scores.pop("attention").topk(_EVIDENCE_PIECES)
    return scores | {"evidence_positions": positions, "evidence_weights": weights}


class _Traced(nn.Module):
    """One graph. Its initialisers keep the names that they have in the network."""

    def __init__(self, network: Network, part: str, run: Callable[[Network, Tensors], Tensors], names: Sequence[str]):
        super().__init__()
        self.add_module(part, getattr(network, part))
        self.run = lambda tensors: run(network, dict(zip(names, tensors, strict=True)))

    def forward(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.run(tensors).values())


@torch.no_grad()
def export(network: Network, collator: Collator, out: Path) -> None:
    """The probabilities are not yet calibrated: see `trainers.calibrate`."""
    set_rounding(network.cpu().eval(), False)  # the graph does its own
    width = network.encoder.config.hidden_size
    tensors = {
        "pieces": torch.zeros(2, 11, dtype=torch.long),
        "mask": (torch.arange(11) < torch.tensor([[11], [8]])).float(),
        "target_vectors": torch.randn(2, 5, collator.phrase_count, width),
        "mentions": torch.zeros(2, 5, 11),
        "given_aspects": torch.zeros(2, 7, 11),
    }
    for name, run in zip(GRAPHS, (_encoder, _tagger, _stance, _vad, _absa), strict=True):
        path, outputs = graph_path(out, name), run(network, tensors)
        path.parent.mkdir(parents=True, exist_ok=True)
        if name == "encoder" and is_bert_shaped(network.encoder):
            onnx.save(encoder_graph(network.encoder), path)
        else:
            _trace(_Traced(network, name, run, list(tensors)).eval(), tensors, outputs, path)
            if name == "encoder":
                quantize_dynamic(path, path, per_channel=True, reduce_range=True)
        tensors |= outputs

    collator.reader.tokenizer.save(str(out / "tokenizer.json"), pretty=False)
    files = [out / "tokenizer.json", *(graph_path(out, name) for name in GRAPHS)]
    card = {
        "format": FORMAT,
        "version": hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12],
        "width": width,
        "padding_id": collator.reader.padding_id,
        "phrase_count": collator.phrase_count,
        "phrases": collator.phrases,
        "parts": asdict(network.parts),
        "encoder": network.encoder.config.to_diff_dict(),
        "temperatures": dict.fromkeys(CALIBRATED, 1.0),
        "error_rates": {},
    }
    write_card(out, card)


def write_card(out: Path, card: dict[str, Any]) -> None:
    (out / "model.json").write_bytes(orjson.dumps(card, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def _trace(module: nn.Module, inputs: Tensors, outputs: Tensors, path: Path) -> None:
    tensors = inputs | outputs
    axes = {name: dict(enumerate(("batch", *_FREE_AXES.get(name, ())))) for name in tensors}
    with warnings.catch_warnings(action="ignore"):  # tracing warns of each Python value, and all are settings
        torch.onnx.export(
            module,
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes,
            do_constant_folding=False,
            opset_version=20,
            dynamo=False,
        )
    graph = onnx.load(path)
    for node in graph.graph.node:
        node.doc_string = ""  # stack traces, with local paths
    for output in graph.graph.output:  # Triton's configuration needs the fixed sizes, which tracing loses
        for axis, dimension in enumerate(output.type.tensor_type.shape.dim):
            if axis not in axes[output.name]:
                dimension.dim_value = tensors[output.name].shape[axis]
    onnx.save(graph, path)


def restore(model: Model) -> tuple[Network, Collator]:
    """The network behind a model folder, to train on from."""
    encoder = AutoModel.from_config(AutoConfig.for_model(**model.card["encoder"]))
    if not is_bert_shaped(encoder):
        raise UsageError(f"only a BERT-shaped encoder can be read back from {model.path}: resume its checkpoint")
    network = Network(encoder, model.reader.tokenizer, Parts(**model.card["parts"]))
    stored = {
        weight.name: torch.tensor(numpy_helper.to_array(weight))
        for name in GRAPHS
        for weight in onnx.load(graph_path(model.path, name)).graph.initializer
    }
    for name in [name for name in stored if f"{name}_scale" in stored]:
        scale = stored[f"{name}_scale"]
        stored[name] = stored[name] * scale if scale.ndim == 2 else (stored[name] * scale).T
    network.load_state_dict(stored, strict=False)
    return network, Collator(model.reader, model.card["phrase_count"], model.card["phrases"])
