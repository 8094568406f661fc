import re
from dataclasses import astuple, replace
from importlib.resources import files

import pytest

from trainers.examples import CON, NEITHER, Label, TargetLabel
from trainers.probes import PEOPLE, THINGS, entries, score_probes
from trainers.synthetic import generate


def answering(stance_of):
    def predict(posts):
        return [replace(post, targets=[TargetLabel(t.name, stance_of(t)) for t in post.targets]) for post in posts]

    return predict


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_reader_of_the_post_passes_and_a_constant_fails(lang):
    perfect = {"plain": 100, "negated": 100, "news": 100, "two_targets": 100, "name_gap": 0}
    assert score_probes(lang, answering(lambda target: target.stance)) == perfect
    constant = score_probes(lang, answering(lambda target: Label(CON)))
    assert constant == {"plain": 50, "negated": 50, "news": 0, "two_targets": 0, "name_gap": 0}


def test_a_bias_against_one_name_shows():
    biased = answering(lambda target: Label(CON if target.name == "Hillary Clinton" else NEITHER))
    assert score_probes("en", biased)["name_gap"] == 1


def plain(text):
    return re.sub(r"[^\w\n{}]", "", text.casefold())


@pytest.fixture(scope="module")
def training_posts():
    return "\n".join(post.text for post in generate(30_000, seed=0))


def test_no_probe_frame_is_a_training_frame(training_posts):
    trained = plain(training_posts)
    frames = [frame for wording in PEOPLE + THINGS for listed in astuple(wording)[2:] for frame in entries(listed)]

    def is_trained(frame):
        parts = list(filter(None, re.split(r"\{[xy]\}", plain(frame))))
        return all(part in trained for part in parts) and re.search(".{1,40}".join(parts), trained)

    assert list(filter(is_trained, frames)) == []


def test_no_invented_probe_name_is_a_training_name(training_posts):
    wordings = files("trainers.synthetic") / "data"
    trained = plain(training_posts + "".join(path.read_text("utf-8") for path in wordings.rglob("*.toml")))
    names = [name for wording in PEOPLE + THINGS for name in entries(wording.names)]
    parts = [part for name in names for part in name.split() if not part.islower()]
    assert [part for part in parts if plain(part) in trained] == []
