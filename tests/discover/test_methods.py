from datetime import UTC, datetime
from random import Random

import numpy as np
import pytest

from stream_app.discover.autoencoder import Autoencoder
from stream_app.discover.embeddings import subwords, word_network
from stream_app.discover.phrases import topic_phrases
from stream_app.discover.sample import Sample
from stream_app.discover.terms import as_terms, candidate_terms
from stream_app.discover.wesm import wesm
from stream_app.records import Post


def test_phrases_are_recurring_runs_of_content_words():
    texts = [f"Norvik Phone {n}: the battery life, and all of the 充電速度" for n in range(5)] + ["rare pair"] * 5
    assert set(topic_phrases(texts, known=["Norvik phone"])) == {"battery life", "充电速度"}
    assert topic_phrases([]) == topic_phrases(["!", "the"]) == []


def test_the_network_links_words_within_a_window_of_one_document():
    network = word_network([[0, 1, 2], [3, 3], [1, 0]], size=4, window=2)
    assert network.tolist() == [[0, 2, 0, 0], [2, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]]


def test_chinese_words_are_spelt_in_strokes():
    assert subwords("大人") == ["134", "343", "434", "1343", "3434", "13434"]
    assert "<bag" in set(subwords("bag")) & set(subwords("baggage"))


def test_the_autoencoder_has_the_gradients_of_its_loss():
    rng = np.random.default_rng(0)
    model = Autoencoder(rng.normal(size=(3, 5)) / 3)
    present = np.arange(4) < np.array([[4], [2], [1]])
    batch = rng.normal(size=(3, 4, 5)) * present[..., None], present, rng.normal(size=(6, 5))
    before, gradients = model.loss(*batch)
    for values, gradient in zip(model.parameters, gradients, strict=True):
        nudge = 1e-7 * rng.normal(size=values.shape)
        values += nudge
        assert model.loss(*batch)[0] - before == pytest.approx(np.sum(gradient * nudge), rel=1e-3)
        values -= nudge


@pytest.mark.parametrize("count", [3, 6])
def test_wesm_finds_how_many_groups_were_planted(count):
    rng = Random(count)
    planted = [["".join(rng.choices("abcdefghijklmnop", k=6)) for _ in range(6)] for _ in range(count)]
    documents = [[*rng.sample(rng.choice(planted), 3), rng.choice(["nice", "awful"])] for _ in range(600)]
    groups = wesm(documents, {word for group in planted for word in group})
    assert sorted(map(sorted, groups)) == sorted(map(sorted, planted))


def test_meanings_part_terms_that_keep_the_same_company():
    rng, kinds = Random(0), [[letter * size for size in range(3, 7)] for letter in "abcd"]
    documents = [rng.sample(rng.choice([kinds[0] + kinds[1], kinds[2] + kinds[3]]), 3) for _ in range(600)]
    terms = {word for kind in kinds for word in kind}

    def grouped(meanings):
        return sorted(map(sorted, wesm(documents, terms, meanings, subwords=False)))

    assert grouped(None) != kinds
    assert grouped(lambda words: np.eye(20)[["abcd".index(word[0]) for word in words]]) == kinds


def test_wesm_needs_enough_candidates_but_not_their_company():
    assert wesm([], set()) == wesm([["one", "two"]] * 9, {"one", "two"}) == []
    lonely = list("天地玄黄宇宙洪荒")
    assert {word for group in wesm([[word] for word in lonely] * 3, set(lonely)) for word in group} == set(lonely)


def tagged(text, nouns):
    tokens = [
        {"start": (start := text.index(word)), "end": start + len(word), "pos": "NOUN" if word in nouns else "X"}
        for word in text.split()
    ]
    return {"text": text, "tokens": tokens, "aspects": []}


def test_candidates_are_mostly_nouns_and_their_fixed_runs():
    posts = [tagged("rude customer service", {"customer", "service"})] * 3
    posts += [tagged("a book", {"book"}), *[tagged("please book", set())] * 2]
    candidates = candidate_terms(posts)
    assert candidates == {("customer",), ("service",), ("customer", "service")}
    assert as_terms("The customer service, a rude customer", candidates) == ["customer service", "rude", "customer"]


def test_a_sample_is_bounded_ignores_order_and_copies_and_knows_its_scale():
    posts = [Post(id="", source="plain", lang="en", created_at=datetime.now(UTC), text=f"n{n}") for n in range(4000)]
    forward, backward = Sample(400), Sample(400)
    for post in posts:
        forward.add(post)
    for post in posts[::-1] * 2:
        backward.add(post)
    assert forward.posts() == backward.posts()
    assert len(forward.posts()) == 400
    assert backward.scale() == pytest.approx(10, rel=0.2)
