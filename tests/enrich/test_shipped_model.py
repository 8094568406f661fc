"""What the shipped weights must get right, on synthetic posts."""

import pytest

from stream_app.enrich import Model
from tests.enrich.scoring import enrich, item, stances
from trainers.evaluate import REACH, reached, served
from trainers.probes import score_probes


def test_the_contracts_example():
    (post,) = enrich(item("The new iPhone's battery is awful", "iPhone"), tokens=True)
    assert post["sentiment"]["label"] == "negative"
    assert post["vad"]["valence"] < 2.8
    assert post["targets"][0]["stance"]["label"] == "against"
    (aspect,) = post["aspects"]
    assert (aspect["term"], aspect["start"], aspect["sentiment"]["label"]) == ("battery", 17, "negative")
    assert aspect["evidence"][0]["text"] == "awful"
    assert aspect["evidence"][0]["score"] < 0
    assert [token["text"] for token in post["tokens"]] == ["The", "new", "iPhone", "'s", "battery", "is", "awful"]
    assert post["tokens"][0] == {"text": "The", "start": 0, "end": 3, "pos": "DET", "head": 3}


@pytest.mark.parametrize(
    ("text", "label"),
    [("我今天很高兴", "positive"), ("我今天不高兴", "negative"), ("😍😍", "positive"), ("😡🤬", "negative")],
)
def test_negation_and_emoji(text, label):
    assert enrich(item(text))[0]["sentiment"]["label"] == label


@pytest.mark.parametrize(
    ("text", "target", "label"),
    [
        ("@Norvik my parcel has been sitting at your depot for two weeks", "Norvik", "against"),
        ("@Norvik do you open on Sundays?", "Norvik", "none"),
        ("@诺维快递 我的包裹在仓库停了十天，电话也没人接", "诺维快递", "against"),
        ("楼下大妈的音响天天吵到半夜，孩子根本没法写作业", "广场舞", "against"),
    ],
)
def test_a_complaint_needs_no_opinion_word(text, target, label):
    assert enrich(item(text, target=target))[0]["targets"][0]["stance"]["label"] == label


def test_a_long_post_is_scored_where_it_names_the_target():
    text = "We had a lovely picnic in the park and the weather was wonderful. " * 40 + "Norvik is a disgrace."
    assert stances(text, "Norvik") == {"Norvik": "against"}


def test_traditional_and_simplified_score_alike():
    simplified, traditional = enrich(item("这个电池续航太差了"), item("這個電池續航太差了"))
    assert simplified["sentiment"] == traditional["sentiment"]
    assert traditional["aspects"][0]["term"].startswith("電池")


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_it_reads_the_post_and_not_the_name(lang):
    found = score_probes(lang, served(Model.load()))
    assert {m: found[m] for m, reach in REACH[f"probes_{lang}"].items() if not reached(m, found[m], reach)} == {}


def test_it_ships_its_error_rates():
    assert {"stance", "sentiment", "target_sentiment"} <= Model.load().error_rates.keys()
