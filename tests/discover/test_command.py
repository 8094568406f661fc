import json
from random import Random

import pytest

from stream_app.cli import main
from stream_app.config import load_settings

BAGGAGE = ["bag", "suitcase", "luggage", "carousel", "bags"]
MEALS = ["meal", "coffee", "sandwich", "snack", "drink"]


@pytest.fixture
def discover(tmp_path, capsys):
    def run(texts, *flags):
        rows = [text if isinstance(text, dict) else {"text": text} for text in texts]
        (tmp_path / "posts.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        status = main(["discover", str(tmp_path / "posts.jsonl"), *flags])
        printed = capsys.readouterr()
        (tmp_path / "found.yaml").write_text(printed.out, "utf-8")
        return status, load_settings(tmp_path / "found.yaml"), printed.err

    return run


def complaints(opening, count=80):
    rng = Random(0)
    frame = "{} the {} and the {} and my {} were bad on day {}"
    return [frame.format(opening, *rng.sample(rng.choice([BAGGAGE, MEALS]), 3), n) for n in range(count)]


def test_the_output_is_a_configuration_that_groups_related_nouns(discover):
    status, found, _ = discover(complaints("Poor customer service:"))
    assert status == 0
    assert any("customer service" in target.name for target in found.targets)
    groups = [set(terms) for terms in found.categories.values()]
    assert any(group >= {"bag", "bags", "suitcase"} and group.isdisjoint(MEALS) for group in groups)


def test_a_target_keeps_its_settings_and_gains_only_terms_of_its_own(discover, tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text("targets: [{name: Norvik, match: ['@norvikair']}, Silent]\ncategories: {food: [meal]}")
    texts = complaints("Norvik, sky lounge, ticket desk, #FlyNorth:", 30) + complaints("Others, ticket desk:")
    _, found, _ = discover(texts, "--config", str(config))
    norvik, silent = found.targets
    assert norvik.match[0] == "@norvikair"
    assert {"sky lounge", "#flynorth"} <= set(norvik.match)
    assert "ticket desk" not in norvik.match
    assert (silent.name, silent.match) == ("Silent", ())
    assert [name for name, terms in found.categories.items() if "meal" in terms] == ["food"]


def test_a_few_posts_give_an_empty_configuration_and_a_bad_one_is_reported(discover):
    status, found, errors = discover(["Hello there", None, "你好"])
    assert (status, found.targets, found.categories) == (0, (), {})
    assert "posts.jsonl:2" in errors
    assert "too few" in errors


def test_given_targets_are_listed_once_whatever_their_case(discover):
    _, found, _ = discover([{"text": "Hello", "target": name} for name in ("Tea", "TEA", "???", "no")])
    assert [target.name for target in found.targets] == ["Tea", "no"]


def test_input_that_matches_nothing_is_an_error(discover):
    status, _, errors = discover(["Hello there"], "--target", "Norvik")
    assert (status, errors) == (1, "stancewatch: no post matches a target\n")


def test_a_live_source_is_refused():
    assert main(["discover", "bluesky:"]) == 2
