"""Whole runs on a tiny encoder and synthetic posts."""

import re
from dataclasses import replace

import numpy as np
import pytest
import torch

from stream_app.enrich import Model
from stream_app.errors import UsageError
from stream_app.tokens import Word
from tests.embedded.runs import stancewatch
from tests.trainers.tiny import TRAIN, tiny_recipe
from trainers import fit
from trainers.calibrate import SETS
from trainers.corpora import Pool
from trainers.evaluate import served
from trainers.examples import NEITHER, PRO, Example, TargetLabel
from trainers.export import export, restore
from trainers.lessons import Lessons
from trainers.losses import _three_way
from trainers.networks.vad import Critic
from trainers.predict import classify, measure
from trainers.recipe import Parts
from trainers.synthetic import generate
from trainers.train import new_network, train

DEV = generate(100, seed=2)
POOL = Pool(TRAIN, {name: DEV for names in SETS.values() for name in names}, {}, [Example("no label", "en", "made")])
EVERY_PART = Parts(condition="dot", vad_lstm=True, vad_critic="VAD", absa_pos="self_attention", absa_gcn=True)


def shares(examples):
    labels = [x for e in examples for x in (*(t.stance for t in e.targets), *(a.sentiment for a in e.aspects))]
    return np.array([label.shares for label in labels] + [example.vad for example in examples])


@pytest.mark.parametrize(
    ("kind", "parts"),
    [
        ("bert", Parts()),
        ("roberta", EVERY_PART),
        ("bert", Parts(condition="euclidean", absa_pos="embedding", absa_word_scores=False)),
        ("electra", Parts(condition="concatenation")),
    ],
)
def test_the_served_graph_answers_as_the_network_does(tmp_path, kind, parts):
    recipe = tiny_recipe(tmp_path / "encoder", kind, parts=parts)
    network, collator = new_network(recipe, TRAIN)
    fit.fit(network, Lessons(TRAIN, collator, recipe), recipe)
    export(network, collator, tmp_path / "model")
    examples = [replace(e, targets=[TargetLabel("Zed")]) for e in DEV if e.aspects]
    expected = shares(classify(network, collator, examples))
    assert shares(served(Model.load(tmp_path / "model"))(examples)) == pytest.approx(expected, abs=0.03)


def test_a_run_with_a_teacher_gives_a_calibrated_model_that_training_goes_on_from(tmp_path):
    recipe = tiny_recipe(tmp_path / "encoder")
    train(POOL, replace(recipe, teachers={"en": recipe.encoder}), tmp_path / "first")
    first = Model.load(tmp_path / "first")
    assert first.card["temperatures"]["stance"] != 1
    assert np.array(first.error_rates["stance"]["confusion"]).sum(1) == pytest.approx(1, abs=0.01)

    export(*restore(first), tmp_path / "copy")
    copy = Model.load(tmp_path / "copy")
    copied, original = (shares(served(model)(DEV)) for model in (copy, replace(first, card=copy.card)))
    assert copied == pytest.approx(original, abs=0.003)
    train(POOL, recipe, tmp_path / "second", start=first)
    assert Model.load(tmp_path / "second").version != first.version
    with pytest.raises(UsageError, match="other settings"):
        train(POOL, recipe, tmp_path / "first")


def test_an_interrupted_run_ends_with_the_same_weights(tmp_path, monkeypatch):
    recipe = tiny_recipe(tmp_path / "encoder")
    train(POOL, recipe, tmp_path / "whole")
    real_step, steps = fit._step, []

    def failing_once(*arguments):
        steps.append(None)
        if len(steps) == 8:
            raise KeyboardInterrupt
        return real_step(*arguments)

    monkeypatch.setattr(fit, "_CHECKPOINT_EVERY_S", -1)
    monkeypatch.setattr(fit, "_step", failing_once)
    with pytest.raises(KeyboardInterrupt):
        train(POOL, recipe, tmp_path / "broken")
    train(POOL, recipe, tmp_path / "broken")
    assert len(steps) == 9
    assert Model.load(tmp_path / "broken").version == Model.load(tmp_path / "whole").version


def test_the_tagger_learns_words_tags_and_arcs(tmp_path):
    def parsed(text):
        spans = [word.span() for word in re.finditer(r"\S+", text)]
        words = [Word(*span, "NOUN" if n else "VERB", 1 if n else 0) for n, span in enumerate(spans)]
        return Example(text, "en", "made", words=words)

    examples = [parsed(text) for text in ("the phone is great", "I love this", "never again Norvikos")] * 4
    recipe = tiny_recipe(tmp_path, steps=60, synthetic_posts=0, encoder_rate=5e-3, head_rate=1e-2, languages=("en",))
    network, collator = new_network(recipe, examples)
    fit.fit(network, Lessons(examples, collator, recipe), recipe)
    assert measure(network, collator, {"tweebank": examples})["tweebank"] == {"upos": 100, "uas": 100, "words": 100}


def test_a_polar_label_says_nothing_of_the_third_class():
    logits = torch.zeros(2, 3, requires_grad=True)
    _three_way(logits, torch.tensor([[*PRO, 1, True], [*NEITHER, 1, False]]), exclusion=0).backward()
    assert logits.grad[0, 2] == pytest.approx(0, abs=1e-6)
    assert logits.grad[0, 0] < 0
    assert logits.grad[1, 2] < 0


def test_the_critic_is_clipped_and_finds_a_difference():
    critic, features = Critic("VA"), torch.tensor([1.0, -1, 0])[None, :, None].expand(4, 3, 64)
    distances = [critic.fooling_loss(features) for _ in range(5)]
    assert distances[-1] > 1
    assert critic.weights.abs().max() <= critic.clip


def test_a_bad_recipe_names_its_key(tmp_path, capsys):
    (tmp_path / "recipe.yaml").write_text("parts: {conditon: dot}")
    assert stancewatch("train", "--data", tmp_path, "--out", tmp_path, "--recipe", tmp_path / "recipe.yaml") == 2
    assert "parts.conditon" in capsys.readouterr().err
