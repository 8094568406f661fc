import asyncio
import json

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream_app.enrich import Enricher, Model
from stream_app.enrich.batching import Passage, group, tensors
from stream_app.enrich.cache import Cache
from stream_app.enrich.fp16 import to_fp16
from stream_app.enrich.graph_model import open_graph
from stream_app.enrich.graphs import graph_path
from stream_app.errors import UsageError
from stream_app.records import Span
from tests.enrich.scoring import enrich, item, shipped_backend
from trainers.synthetic import generate


class Counting:
    def __init__(self):
        self.shapes = []

    def infer(self, batches, outputs):
        self.shapes += [batch["pieces"].shape for batch in batches]
        return shipped_backend().infer(batches, outputs)


def made_up(count):
    return [item(example.text, *{t.name for t in example.targets[:1]}) for example in generate(count, seed=9)]


def shares(post):
    return [one[key] for one in (t["stance"] for t in post["targets"]) for key in ("favor", "against")]


def test_neighbours_do_not_change_a_post():
    items = made_up(120)
    together = enrich(*items)
    enricher = Enricher(Model.load())
    for one, expected in zip(items, together, strict=True):
        (alone,) = enricher.enrich([one], shipped_backend())
        assert shares(alone) == pytest.approx(shares(expected), abs=2e-4)
        assert [a["term"] for a in alone["aspects"]] == [a["term"] for a in expected["aspects"]]


def test_each_text_and_target_is_encoded_once():
    enricher, backend = Enricher(Model.load()), Counting()
    items = [item("Ana beats Bo, and Cy agrees", "Ana", "Bo", "Cy", id=str(n)) for n in range(5)]
    first = enricher.enrich(items, backend)
    first[0]["sentiment"]["label"] = "changed by the caller"
    again = enricher.enrich(items, backend)
    assert sum(rows for rows, _ in backend.shapes) == 3 + 1
    assert enricher.cache_hits == 9
    assert again[0]["sentiment"] == first[1]["sentiment"]
    assert [post["id"] for post in again] == list("01234")


def test_both_ways_of_running_agree():
    class Awaited:
        async def infer(self, batches, outputs):
            return shipped_backend().infer(batches, outputs)

    items = made_up(20)
    assert asyncio.run(Enricher(Model.load()).enrich_async(items, Awaited())) == enrich(*items)


def test_a_huge_post_does_not_widen_its_batch():
    backend = Counting()
    Enricher(Model.load()).enrich([item("word " * 4000), *made_up(50)], backend)
    assert max(rows * length for rows, length in backend.shapes) <= 512


def test_given_aspects_replace_the_extracted_ones_even_far_into_a_post():
    text = "We met on Monday to talk. " * 60 + "The screen is great but the battery is terrible."
    spans = [Span(start=text.index(term), end=text.index(term) + len(term)) for term in ("battery", "screen")]
    given_, none = enrich(item(text, aspects=spans), item(text, aspects=[]))
    assert [(a["term"], a["sentiment"]["label"]) for a in given_["aspects"]] == [
        ("battery", "negative"),
        ("screen", "positive"),
    ]
    assert none["aspects"] == []


def test_an_unknown_language_gets_no_opinion():
    (post,) = enrich(item("Odio a Norvik con toda mi alma", "Norvik", lang="es"))
    assert not post["supported"]
    assert post["targets"][0]["stance"] == {"label": "none", "favor": 0.3333, "against": 0.3333, "none": 0.3333}


def test_a_repost_chain_is_not_the_authors_own():
    own, chained = enrich(item("诺维克真棒", "诺维克"), item("诺维克真棒//@甲:诺维克是垃圾，坚决抵制", "诺维克"))
    assert chained["targets"] == own["targets"]


@settings(max_examples=60)
@given(st.text(max_size=80) | st.text("a 的😀.#@'n t\n", max_size=700))
def test_any_text_gets_a_well_formed_record(text):
    (post,) = enrich(item(text, target="Norvik"), tokens=True)
    assert post["text"] == text
    assert sum(post["targets"][0]["stance"][key] for key in ("favor", "against", "none")) == pytest.approx(1, abs=1e-3)
    assert all(1 <= value <= 5 for value in post["vad"].values())
    assert all(aspect["term"] == text[aspect["start"] : aspect["end"]] for aspect in post["aspects"])
    assert all(t["start"] < t["end"] and 0 <= t["head"] <= len(post["tokens"]) for t in post["tokens"])


def test_the_cache_drops_the_least_recently_used():
    cache = Cache(limit_bytes=2500)
    for key in "ab":
        cache.put(key, bytes(1000))
    cache.get("a")
    cache.put("c", bytes(1000))
    assert [cache.get(key) is not None for key in "abc"] == [True, False, True]


def test_the_gpu_encoder_gives_the_same_states(tmp_path):
    model = Model.load()
    path = graph_path(model.path, "encoder")
    onnx.save(to_fp16(onnx.load(path)), tmp_path / "fp16.onnx")
    passages = [Passage(model.reader.read(post.text)) for post, _ in made_up(40)]
    int8, fp16 = open_graph(path, 1), open_graph(tmp_path / "fp16.onnx", 1)
    for batch in group(passages):
        feeds = tensors(batch, model.reader, {}, (1, 1))
        feeds = {name: feeds[name] for name in ("pieces", "mask")}
        ours, theirs = (session.run(None, feeds)[0][feeds["mask"] > 0] for session in (int8, fp16))
        assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.97


def test_a_wrong_or_newer_model_is_refused(tmp_path):
    with pytest.raises(UsageError, match="is not a model"):
        Model.load(tmp_path)
    (tmp_path / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(UsageError, match="upgrade"):
        Model.load(tmp_path)
